"""Parquet files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..source import BadFile
from .frame import Frame, from_arrow


def read_parquet(path: Path) -> Frame:
    try:
        with pq.ParquetFile(path) as file:
            return from_arrow(file.read())
    except pa.ArrowException as error:
        raise BadFile(path, f"Not a whole Parquet file: {error} It may still be being written.") from error
