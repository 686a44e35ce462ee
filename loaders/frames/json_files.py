"""JSON and JSON Lines. The content tells them apart, since either is often given the other's suffix."""

import itertools
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.json

from ...data.wording import count, listing
from ..arrow import names_in
from ..finding import head
from ..source import BadFile
from .documents import Records, one_per_response, records_in
from .frame import MOST_DEPTH, MOST_KEYS, Frame, from_arrow, from_records
from .packed import contents, plain_name

_SAMPLE_BYTES = 1 << 18
_BLOCK = 1 << 22
_MOST_SURPRISES = 4
_DECODER = msgspec.json.Decoder()


def decode(text: str) -> Any:
    """JSON as Python writes it: NaN is allowed, and half a surrogate pair becomes a question mark."""
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(json.dumps(json.loads(text, strict=False), ensure_ascii=False).encode(errors="replace"))


def load(path: Path) -> tuple[Any, list[str]]:
    """The document in a file, where JSON Lines is a list; and the problems met."""
    data, problems = contents(path)
    try:
        documents = _DECODER.decode_lines(data)  # all the values in it, however they are spread over lines
    except (ValueError, RecursionError):
        documents = []
    if len(documents) > 1 and set(map(type, documents)) == {dict}:
        return documents, problems
    if len(documents) > 1 and set(map(type, documents)) == {list}:  # batches
        return list(itertools.chain.from_iterable(documents)), problems
    if len(documents) == 1:
        return _listed(path, documents[0]), problems
    return _load_text(path, data.decode(json.detect_encoding(data), "replace"), problems)


def _listed(path: Path, document: Any) -> Any:
    one_line = plain_name(path).suffix.lower() != ".json" and isinstance(document, dict)
    return [document] if one_line else document


def _load_text(path: Path, text: str, problems: list[str]) -> tuple[Any, list[str]]:
    """What is not strict JSON in UTF-8."""
    if not text or text.isspace():
        raise BadFile(path, "The file is empty.")
    try:
        return _listed(path, decode(text)), problems
    except RecursionError:
        records, bad = _decode_lines(lines := text.split("\n"))
        if not records or text.lstrip().startswith("["):
            raise
        return records, _line_problems(bad, len(lines))
    except json.JSONDecodeError as error:
        lines = text.split("\n" if "\n" in text else "\r")
        records, bad = _decode_lines(lines)
        if bad and error.msg == "Extra data" and (joined := _end_to_end(text)) and len(joined[0]) > len(records):
            return joined[0], joined[1] or problems
        # In a cut document that was indented or bracketed, some lines may happen to be objects.
        if len(records) < len(bad) or re.match(r"\s*(\[|\{\s*\n|\{[^\n]*[\[{]\s*\n\s*\{)", text):
            cut = _is_cut(error, text)
            cause = "the file ends before the JSON does; it may still be being written" if cut else _mistake(error)
            raise BadFile(path, f"Line {error.lineno}, column {error.colno}: {cause}.") from error
        return records, _line_problems(bad, len(lines)) or problems


def _end_to_end(text: str) -> tuple[Records, list[str]] | None:
    """Objects one after another that do not keep to a line each, as a loop over `json.dump` writes them."""
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"[\s,]*")
    records: Records = []
    place = 0
    while (place := gap.match(text, place).end()) < len(text):  # pyright: ignore[reportOptionalMemberAccess]
        try:
            _, end = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            line = text.count("\n", 0, place) + 1
            return (records, _line_problems({line: error.msg}, line)) if _is_cut(error, text) else None
        except RecursionError:
            return None
        if not isinstance(record := decode(text[place:end]), dict):
            return None
        records.append(record)
        place = end
    return records, []


def _mistake(error: json.JSONDecodeError) -> str:
    found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    advice = ". JSON allows no comma before a closing bracket" if found[:1] in "]}" else ""
    return f"not valid JSON at {found!r} ({error.msg.removesuffix(' at')}){advice}"


def _is_cut(error: json.JSONDecodeError, text: str) -> bool:
    """Whether the text stops in mid-value, as in `"correct": tr`, rather than holding a mistake."""
    return error.msg.startswith("Unterminated") or (
        error.msg != "Extra data" and bool(re.compile(r"[\w.+\\-]{0,6}\s*").fullmatch(text, error.pos))
    )


def _decode_lines(lines: Sequence[str]) -> tuple[Records, dict[int, str]]:
    records: Records = []
    bad: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            continue
        try:
            record = decode(line.removeprefix("\ufeff").rstrip().removesuffix(","))
        except json.JSONDecodeError as error:
            bad[number] = error.msg.removesuffix(" at")
            continue
        except RecursionError:
            bad[number] = "Nested too deeply"
            continue
        if isinstance(record, dict):
            records.append(record)
        else:
            bad[number] = "Not an object"
    return records, bad


def _line_problems(bad: dict[int, str], last: int) -> list[str]:
    if list(bad) == [last]:
        return [f"line {last}, the last, is cut short and was left out; the file may still be being written"]
    lines = listing(f"line {number} ({cause})" for number, cause in bad.items())
    return [f"{count(len(bad), 'line')} with no whole JSON object left out: {lines}"] if bad else []


def load_records(path: Path) -> tuple[Records, list[str]]:
    """The records of a list, of an object keyed by id, or of either under keys. An id key is the field RECORD_KEY."""
    document, problems = load(path)
    records, unread = records_in(document)
    return records, [*problems, *unread]


def read_json(path: Path) -> Frame:
    if frame := _regular_lines(path):
        return frame
    records, problems = load_records(path)
    return from_records(one_per_response(records), problems)


def _regular_lines(path: Path) -> Frame | None:
    """A large JSONL file whose fields each keep to one type, read by Arrow without Python objects.

    Arrow is given the types and refuses any surprise, so this is only ever a faster way to the same Frame. The types
    are those of the first lines, and then also of each block that was refused, as for a rare field `error`.
    """
    if path.stat().st_size <= _SAMPLE_BYTES or head(path, 1) != b"{":
        return None
    seen: Records = []
    kind, start, size = None, 0, _SAMPLE_BYTES
    for _ in range(_MOST_SURPRISES):
        sample, bad = _decode_lines(_lines_ending_in(path, start, size))
        seen += sample
        before, kind = kind, _arrow_type(seen, 0)
        if bad or not sample or kind is None or kind == before:
            return None
        batches: list[pa.RecordBatch] = []
        parsing = pyarrow.json.ParseOptions(explicit_schema=pa.schema(kind), unexpected_field_behavior="error")
        try:
            with pa.OSFile(str(path)) as file:
                for batch in pyarrow.json.open_json(file, pyarrow.json.ReadOptions(block_size=_BLOCK), parsing):
                    batch.validate(full=True)
                    batches.append(batch)
        except pa.ArrowException:
            start, size = len(batches) * _BLOCK, _BLOCK
            continue
        return from_arrow(pa.Table.from_batches(batches))
    return None


def _lines_ending_in(path: Path, start: int, size: int) -> list[str]:
    with path.open("rb") as file:
        file.seek(max(start - _BLOCK, 0))
        begun = file.read(start - file.tell()).rpartition(b"\n")[2]
        data = begun + file.read(size)
        return (data.rpartition(b"\n")[0] if file.read(1) else data).decode(errors="replace").split("\n")


def _arrow_type(values: list[Any], depth: int) -> pa.DataType | None:
    values = [value for value in values if value is not None]
    kinds = frozenset(map(type, values))
    if kinds == {list}:
        return pa.list_(pa.string()) if all(type(each) is str for value in values for each in value) else None
    if kinds == {dict}:
        names = names_in(values)
        if depth >= MOST_DEPTH or (depth and len(names) > MOST_KEYS):
            return None
        fields = {name: _arrow_type([value.get(name) for value in values], depth + 1) for name in names}
        return None if any(kind is None for kind in fields.values()) else pa.struct(fields)
    simple = (({str}, pa.string()), ({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64()))
    return next((kind for allowed, kind in simple if kinds <= allowed), None)
