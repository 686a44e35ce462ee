"""Parquet files."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .. import limits
from ..arrow import Cells, pc
from ..embedded import Embedded
from ..source import BadFile
from .frame import Frame, from_arrow

_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
_LEAST_BYTES = 4  # of a value in memory


def read_parquet(path: Path) -> Frame:
    embedded = Embedded()
    try:
        with pq.ParquetFile(path) as file:
            _check_size(path, file.metadata)
            table = file.read()
        table = pa.table([_with_names(cells, embedded) for cells in table.columns], names=table.column_names)
        return dataclasses.replace(from_arrow(table), pictures=embedded.pictures)
    except pa.ArrowException as error:
        raise BadFile(path, f"Not a whole Parquet file: {error} It may still be being written.") from error


def _check_size(path: Path, about: pq.FileMetaData) -> None:
    """A text that many rows have is stored once, so only the rows' numbers into its dictionary show the real size."""
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    limits.check_expansion(path, path.stat().st_size, sum(group.total_byte_size for group in groups))
    chunks = [
        (number, group.column(place)) for number, group in enumerate(groups) for place in range(group.num_columns)
    ]
    limits.check_text(path, size := _LEAST_BYTES * sum(chunk.num_values for _, chunk in chunks))
    coded = [
        (number, each) for number, each in chunks if each.has_dictionary_page and each.physical_type == "BYTE_ARRAY"
    ]
    names = list({each.path_in_schema for _, each in coded})
    with pq.ParquetFile(path, read_dictionary=names, pre_buffer=False, buffer_size=1 << 16) as file:
        # Counting is slow. The first row, unless it is null, brings the whole dictionary and so a bound.
        most = size
        for number, chunk in coded:
            longest = (pc.max(pc.binary_length(each.dictionary)).as_py() for each in _coded(file, number, chunk, 1))
            most += chunk.num_values * max(filter(None, longest), default=chunk.total_uncompressed_size)
        for number, chunk in coded if most > limits.LARGEST_TEXT else ():
            for each in _coded(file, number, chunk, groups[number].num_rows):
                size += pc.sum(pc.binary_length(each.dictionary).take(each.indices)).as_py() or 0
            limits.check_text(path, size)


def _coded(file: pq.ParquetFile, group: int, chunk: pq.ColumnChunkMetaData, rows: int) -> Iterator[Cells]:
    """The first rows of a column of a row group, as Arrow's dictionaries."""
    first = itertools.islice(file.iter_batches(rows, [group], [chunk.path_in_schema], use_threads=False), 1)
    return (each for batch in first for cells in batch.columns for each in _dictionaries(cells))


def _dictionaries(cells: Cells) -> Iterator[Cells]:
    if pa.types.is_dictionary(cells.type):
        yield cells
    elif pa.types.is_nested(cells.type):
        for member in cells.flatten() if pa.types.is_struct(cells.type) else [cells.values]:
            yield from _dictionaries(member)


def _with_names(cells: Cells, embedded: Embedded) -> Cells:
    """Pictures, bare or as Hugging Face's {bytes, path}, give way to their names. Other cells stay."""
    several = pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type)
    kind = cells.type.value_type if several else cells.type
    wrapped = pa.types.is_struct(kind) and {member.name for member in kind} == {"bytes", "path"}
    if not wrapped and not pa.types.is_binary(kind) and not pa.types.is_large_binary(kind):
        return cells

    def name(cell: Any) -> str | None:
        content, path = (cell["bytes"], cell["path"]) if wrapped and cell else (cell, None)
        return embedded.add_bytes(content) if content and content.startswith(_SIGNATURES) else path

    if not several:
        return pa.array(map(name, cells.to_pylist()), pa.string())
    return pa.array([list(filter(None, map(name, row or ()))) for row in cells.to_pylist()], pa.list_(pa.string()))
