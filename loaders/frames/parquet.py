"""Parquet files."""

import base64
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits
from ..arrow import Cells
from ..source import BadFile
from .frame import Frame, from_arrow

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")


def read_parquet(path: Path) -> Frame:
    try:
        with pq.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
            limits.check_expansion(path, path.stat().st_size, sum(group.total_byte_size for group in groups))
            table = file.read()
        return from_arrow(pa.table([_as_base64(cells) for cells in table.columns], names=table.column_names))
    except pa.ArrowException as error:
        raise BadFile(path, f"Not a whole Parquet file: {error} It may still be being written.") from error


def _as_base64(cells: Cells) -> Cells:
    """Pictures, bare or as Hugging Face's {bytes, path}, in the form that text files hold them. Other cells stay."""
    several = pa.types.is_list(cells.type)
    kind = cells.type.value_type if several else cells.type
    wrapped = pa.types.is_struct(kind) and {member.name for member in kind} == {"bytes", "path"}
    if not wrapped and not pa.types.is_binary(kind) and not pa.types.is_large_binary(kind):
        return cells

    def text(cell: Any) -> str | None:
        content, path = (cell["bytes"], cell["path"]) if wrapped and cell else (cell, None)
        if not isinstance(content, bytes) or not content.startswith(_SIGNATURES):
            return path
        return base64.b64encode(content).decode()

    if not several:
        return pa.array(map(text, cells.to_pylist()), pa.string())
    return pa.array([list(filter(None, map(text, row or ()))) for row in cells.to_pylist()], pa.list_(pa.string()))
