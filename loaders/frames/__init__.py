"""Files of rows (JSON, JSONL, CSV, TSV, Parquet, workbooks) as typed columns, with no meaning attached yet."""

from collections.abc import Callable
from pathlib import Path

from .delimited import read_delimited
from .frame import Frame
from .json_files import read_json
from .packed import plain_name
from .parquet import read_parquet
from .workbooks import read_workbook

_TEXT: dict[str, Callable[[Path], Frame]] = {
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".csv": read_delimited,
    ".tsv": read_delimited,
}
READERS = _TEXT | {".parquet": read_parquet, ".xlsx": read_workbook, ".xls": read_workbook, ".ods": read_workbook}


def reader_of(path: Path) -> Callable[[Path], Frame] | None:
    """Text may be gzipped."""
    return (READERS if plain_name(path) == path else _TEXT).get(plain_name(path).suffix.lower())


def read_frame(path: Path, sheet: str | None = None) -> Frame:
    """A file with another suffix is taken for delimited text."""
    reader = reader_of(path) or read_delimited
    return read_workbook(path, sheet) if reader is read_workbook else reader(path)
