"""A part is what one source parsed to, checked and stored as one file.

That is a Parquet file, which DuckDB reads replies from. But Parquet costs milliseconds a file, so many small parts are
each stored in Arrow's own format, and a study gathers their replies in one Parquet file.
"""

import dataclasses
import functools
import os
import time
import uuid
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..data.schema import PART_SHIFT, REPLY_COLUMNS
from .arrow import Cells, from_stream, to_stream
from .checks import FLAGS, About, checked
from .rows import FIXED, family
from .source import Parsed

PARQUET, SMALL = ".parquet", ".small"  # the suffix of a part's file

_ROW_GROUP = 2048  # rows; showing one reply reads one group
_GATHERED = 128  # parts at a time
_LONG = ("reply", "answer", "error", "steps", "question", "reference", "options")
# Not compressed: that would take longer than parsing did.
_PLAIN: Any = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    file: Path
    about: About
    narrow: pa.Table  # without the long texts

    @functools.cached_property
    def source(self) -> Path:
        return Path(self.about.reports[0].path)

    @functools.cached_property
    def embedded(self) -> dict[str, str]:
        """The real path of each picture that the source held, by its name in the rows."""
        folder = self.about.embedded and _picture_folder(self.file).resolve()
        return {name: f"{folder}{os.sep}{name}" for name in self.about.embedded}

    @property
    def small(self) -> bool:
        return self.file.name.endswith(SMALL)

    def read(self, name: str) -> Cells:
        """A column of long texts."""
        if self.small:
            return from_stream(_sections(self.file)[2])[name]
        with pq.ParquetFile(self.file) as file:
            return file.read([name])[name]


def write_part(parsed: Parsed, file: Path, suffix: str) -> None:
    rows, about = checked(parsed)
    _write_pictures(parsed.embedded, _picture_folder(file))
    (_write_small if suffix == SMALL else _write_parquet)(rows, about, file)


def read_part(file: Path) -> Part:
    """Raises if it is damaged."""
    about, narrow = (_read_small if file.name.endswith(SMALL) else _read_parquet)(file)
    if about.embedded and not {each.name for each in os.scandir(_picture_folder(file))}.issuperset(about.embedded):
        raise FileNotFoundError("its pictures were deleted")
    return Part(file, about, narrow)


def _long_names(about: About) -> list[str]:
    return [*_LONG, *(name for name, _ in family(about.filled, "detail"))]


def _narrow_names(names: Sequence[str], about: About) -> list[str]:
    wanted = {*about.filled, "run", "item", "repeat", "rater", *FLAGS}.difference(_long_names(about))
    return [name for name in names if name in wanted]


def _write_parquet(rows: pa.Table, about: About, file: Path) -> None:
    written = time.time_ns() // 1000 * 1000
    with pq.ParquetWriter(file, rows.schema, write_page_checksum=True, **_PLAIN) as writer:
        writer.write_table(rows, row_group_size=_ROW_GROUP)
        writer.add_key_value_metadata({"evalsight": (text := msgspec.json.encode(about)), "seal": _seal(text, written)})
    os.utime(file, ns=(written, written))


def _seal(about: bytes, written: int) -> bytes:
    return f"{zlib.crc32(about)} {written}".encode()


def _read_parquet(file: Path) -> tuple[About, pa.Table]:
    """The long texts are checked only if the file was touched after it was written."""
    with pq.ParquetFile(file, page_checksum_verification=True) as stored:
        text, seal = (stored.metadata.metadata[key] for key in (b"evalsight", b"seal"))
        if seal != _seal(text, file.stat().st_mtime_ns):
            if seal != _seal(text, int(seal.partition(b" ")[2])):
                raise ValueError("its description is damaged")
            stored.scan_contents()
        about = msgspec.json.decode(text, type=About)
        return about, stored.read(_narrow_names(stored.schema_arrow.names, about), use_threads=False).combine_chunks()


def _write_small(rows: pa.Table, about: About, file: Path) -> None:
    tables = rows.select(_narrow_names(rows.column_names, about)), rows.select(_long_names(about))
    content = msgspec.msgpack.encode([msgspec.json.encode(about), *(memoryview(to_stream(each)) for each in tables)])
    file.write_bytes(zlib.crc32(content).to_bytes(4) + content)


def _sections(file: Path) -> list[bytes]:
    """Of a small part: its About, its narrow table and its long texts."""
    content = memoryview(file.read_bytes())
    if zlib.crc32(content[4:]).to_bytes(4) != content[:4]:
        raise OSError("a cached part is damaged")
    return msgspec.msgpack.decode(content[4:])


def _read_small(file: Path) -> tuple[About, pa.Table]:
    about, narrow, _ = _sections(file)
    return msgspec.json.decode(about, type=About), from_stream(narrow)


def gather_replies(parts: Mapping[int, Part], file: Path) -> None:
    """Write the replies of small parts, which are given by their numbers, one above the other."""
    schema = pa.schema({name: FIXED[name] for name in (*REPLY_COLUMNS, "run")} | {"response": pa.int64()})
    numbers = list(parts)
    with pq.ParquetWriter(file, schema, **_PLAIN) as writer:
        for start in range(0, len(numbers), _GATHERED):
            some = {number: parts[number] for number in numbers[start : start + _GATHERED]}
            texts = pa.concat_tables(
                from_stream(_sections(part.file)[2]).select(REPLY_COLUMNS) for part in some.values()
            )
            runs = pa.chunked_array(part.narrow["run"] for part in some.values())
            responses = [(number << PART_SHIFT) + np.arange(part.narrow.num_rows) for number, part in some.items()]
            table = pa.table([*texts.columns, runs, np.concatenate(responses)], schema=schema)
            writer.write_table(table.combine_chunks(), row_group_size=_ROW_GROUP)


def _picture_folder(part: Path) -> Path:
    """One for all parts: pictures are named by their content, and the runs of a benchmark hold the same ones."""
    return part.parents[1] / "pictures"


def _write_pictures(pictures: Mapping[str, bytes], folder: Path) -> None:
    if pictures:
        folder.mkdir(exist_ok=True, mode=0o700)
    for name, content in pictures.items():
        if not (folder / name).exists():
            draft = folder / f"draft-{uuid.uuid4().hex}"
            draft.write_bytes(content)
            draft.replace(folder / name)
