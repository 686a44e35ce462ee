"""CSV and TSV, with any usual separator and encoding."""

import codecs
import csv
import functools
import io
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import AnyStr

import charset_normalizer
import pyarrow as pa
import pyarrow.csv

from ...data.wording import listing
from ..arrow import Cells, pc
from ..source import BadFile
from ..values import is_blank, without_empty
from .frame import Frame
from .grids import HEADER_WITHIN, column_keys, from_grid, header_fit, header_row, heading
from .packed import contents

_DELIMITERS = ",\t;|"
_HEAD = 1 << 16
_LARGE = 1 << 18  # bytes


def read_delimited(path: Path) -> Frame:
    csv.field_size_limit(2**31 - 1)
    data, problems = contents(path)
    if not data or data.isspace():
        raise BadFile(path, "The file is empty.")
    if len(data) > _LARGE and not problems and (frame := _regular(data.removeprefix(codecs.BOM_UTF8))):
        return frame
    encodings = ["utf_16_le", "utf_16_be"] if 0 in data[:2] else ["utf_8", "utf_16", "cp1252"]
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=10)
    # Bytes that are valid UTF-8 are that, however odd its symbols look beside the letters of another encoding.
    match = next((each for each in matches if "utf_8" in each.could_be_from_charset), matches.best())
    if match is None:
        raise BadFile(path, "This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = str(match)
    delimiter = _delimiter(text[:_HEAD])
    rows, lines = _rows(path, text, delimiter)
    start = header_row(rows)
    width = len(rows[start])
    for row, line in zip(rows[start:], lines[start:], strict=False):
        if len(row) > width and any(row[width:]) and header_fit(rows[start])[1] > 1:
            cells = f"{len(row)} cells where the header has {width}"
            raise BadFile(path, f"Line {line}: {cells}. A cell that holds {delimiter!r} needs quotation marks.")
    problems += _broken_rows(rows[start:], lines[start:])
    if _swallows_lines(io.StringIO(text, newline=""), delimiter, len(rows)):
        line = next(line for line, following in itertools.pairwise(lines) if following > line + 1)
        problems.append(f"line {line}: a quoted cell runs over lines that look like rows; if they are, mend its quotes")
    whole = len(rows) > start + 2 and all(len(row) >= width for row in rows[start:-1] if row)
    if whole and len(rows[-1]) < width and any(rows[-1]) and not text.endswith(("\n", "\r")):
        rows.pop()
        problems.append(
            f"line {lines[len(rows)]}, the last, is cut short and was left out; it may still be being written"
        )
    return from_grid(rows, problems, start)


def _first_rows(head: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True)
    return list(itertools.islice(reader, 2 * HEADER_WITHIN))


def _delimiter(head: str) -> str:
    """The one that gives a header most usual names; failing any, the one that gives most rows the header's width."""

    def fit(delimiter: str) -> tuple[int, int, int]:
        if not (rows := _first_rows(head, delimiter)):
            return 0, 0, 0
        header = rows[header_row(rows)]
        even = sum(len(row) == len(header) for row in rows) if len(header) > 1 else 0
        return header_fit(header)[0], even, len(header)

    return max(_DELIMITERS, key=fit)


def _rows(path: Path, text: str, delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: list[list[str]] = []
    lines = [1]
    try:
        for row in reader:
            rows.append([cell.lstrip(" ") for cell in row])
            lines.append(reader.line_num + 1)
        if delimiter != "\t" or not _swallows_lines(io.StringIO(text, newline=""), delimiter, len(rows)):
            return rows, lines
    except csv.Error as error:
        if delimiter != "\t":
            cut = "; the file may still be being written" if "end of data" in str(error) else " or not doubled"
            raise BadFile(path, f"Line {lines[-1]}: a quotation mark is not closed{cut}.") from error
    # Plain TSV has no quoting, so a cell may start with a quotation mark.
    rows = [line.removesuffix("\r").split("\t") for line in text.split("\n")]
    return rows, list(range(1, len(rows) + 2))


def _swallows_lines(lines: Iterable[AnyStr], delimiter: AnyStr, rows: int) -> bool:
    """Whether every line has as many cells as the first, though quotation marks made fewer `rows` of them."""
    widths = itertools.groupby(line.count(delimiter) for line in lines if line.strip())
    width, alike = next(widths)
    return width > 0 and sum(1 for _ in alike) > rows and next(widths, None) is None


def _broken_rows(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> list[str]:
    """Short rows that together have the header's cells may be one row, with a line break that was not quoted."""
    width, broken = len(rows[0]), []
    for short, places in itertools.groupby(range(len(rows)), lambda place: len(rows[place]) < width):
        pieces = [place for place in places if rows[place]] if short else []
        if len(pieces) > 1 and sum(len(rows[place]) - 1 for place in pieces) == width - 1:
            broken.append(f"line {lines[pieces[0]]}")
    advice = "a row seems to be broken over lines. A cell with a line break needs quotation marks"
    return [f"{listing(broken)}: {advice}"] if broken else []


def _regular(data: bytes) -> Frame | None:
    """A large, well-formed UTF-8 file whose first row is its header, read by Arrow: a faster way to the same Frame."""
    head = data[:_HEAD].decode(errors="replace")
    delimiter = _delimiter(head)
    rows = _first_rows(head, delimiter)
    if "\0" in head or header_row(rows) or len(header := rows[0]) < 2:
        return None
    # Arrow lets a stray quotation mark swallow the rows after it.
    cell = rf'(?:"(?:[^"]|"")*"| *(?:[^" {delimiter}\r\n][^{delimiter}\r\n]*)?)'
    whole = rf"\A{cell}(?:[{delimiter}\r\n]{cell})*\z"
    if b'"' in data and not _any(pc.match_substring_regex(pa.array([data], pa.large_binary()), whole)):
        return None
    numbered = [str(index) for index in range(len(header))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=numbered, block_size=1 << 24),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(numbered, pa.string())),
        )
    except pa.ArrowException:
        return None
    if data.count(b"\n") > table.num_rows and _swallows_lines(io.BytesIO(data), delimiter.encode(), table.num_rows):
        return None
    cells = [pc.utf8_ltrim(each, " ") if _any(pc.starts_with(each, " ")) else each for each in table.columns]
    again = functools.reduce(pc.and_, (pc.equal(each, each[0]) for each in cells))
    names = list(map(heading, header))
    lead = next((each for each, name in zip(cells, names, strict=True) if name), cells[0])
    headings = pc.utf8_lower(pc.utf8_trim(pc.utf8_slice_codeunits(lead, 0, 80), '\ufeff" '))
    if _any(pc.and_not(pc.is_in(headings, pa.array(filter(None, names), pa.string())), again)):
        return None  # the header comes again, in another form
    blank = functools.reduce(pc.and_, map(is_blank, cells))
    kept = pc.invert(pc.or_(again, blank))[1:]
    places, problems = column_keys(rows, 0)
    body = {key: cells[index][1:] for key, index in places.items()}
    body = body if pc.all(kept).as_py() else {key: each.filter(kept) for key, each in body.items()}
    return Frame({key: without_empty(each) for key, each in body.items()}, pc.sum(kept).as_py() or 0, problems)


def _any(flags: Cells) -> bool:
    return bool(pc.any(flags).as_py())
