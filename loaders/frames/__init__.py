"""Files of rows (JSON, JSONL, CSV, TSV, Parquet, workbooks) as typed columns, with no meaning attached yet."""

from collections.abc import Callable
from pathlib import Path

from .frame import Frame
from .grids import read_delimited, read_workbook
from .json_files import read_json
from .parquet import read_parquet

READERS: dict[str, Callable[[Path], Frame]] = {
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".parquet": read_parquet,
    ".xlsx": read_workbook,
    ".xls": read_workbook,
    ".ods": read_workbook,
}


def read_frame(path: Path) -> Frame:
    return READERS[path.suffix.lower()](path)
