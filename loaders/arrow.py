"""Arrow helpers for the loaders."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute
from numpy.typing import NDArray

pc: Any = pyarrow.compute  # its functions are made at import, where no type checker sees them

T = TypeVar("T")
Cells: TypeAlias = Any  # an Array or a ChunkedArray
Indexes = NDArray[np.int64]


def names_in(records: Iterable[Iterable[T]]) -> list[T]:
    """The columns that records make: every key that any has, in order of appearance."""
    return list(dict.fromkeys(itertools.chain.from_iterable(records)))


def map_distinct(cells: Cells, convert: Callable[[Any], Any], kind: pa.DataType) -> Cells:
    """Apply a Python function once to each distinct value. Nulls stay null."""
    distinct = pc.unique(cells).drop_null()
    return pa.array(map(convert, distinct.to_pylist()), kind).take(pc.index_in(cells, distinct))


def mask(cells: Cells) -> NDArray[np.bool_]:
    return np.asarray(pc.fill_null(cells, False) if cells.null_count else cells, dtype=bool)


def present(cells: Cells) -> NDArray[np.bool_]:
    if cells.null_count in (0, len(cells)):
        return np.full(len(cells), not cells.null_count)
    return mask(pc.is_valid(cells))


def codes(cells: Cells) -> Indexes:
    """Equal values get equal numbers, from 0 in order of appearance; null is a value."""
    encoded = pc.dictionary_encode(cells, null_encoding="encode")  # its chunks share one dictionary
    chunks = [chunk.indices for chunk in getattr(encoded, "chunks", [encoded])]
    return np.concatenate([np.empty(0, np.int64), *chunks], dtype=np.int64)


def joint_codes(columns: Sequence[Cells]) -> Indexes:
    """`codes` for combinations of values."""
    joint = codes(columns[0])
    for cells in columns[1:]:
        if joint.max(initial=-1) + 1 < len(joint) and (own := codes(cells)).any():  # else it tells no rows apart
            joint = codes(pa.array(joint * len(joint) + own))
    return joint


def first_rows(keys: Indexes, usable: NDArray[np.bool_], size: int) -> Indexes:
    """For each key below `size`, its first usable row; -1 if it has none."""
    rows = np.flatnonzero(usable)
    first = np.full(size, len(keys))
    np.minimum.at(first, keys[rows], rows)
    return np.where(first == len(keys), -1, first)


def last_rows(columns: Sequence[Cells]) -> Indexes:
    """The last row of each combination of values, in order."""
    keys = joint_codes(columns)
    last = np.zeros(keys.max(initial=-1) + 1, dtype=np.int64)
    np.maximum.at(last, keys, np.arange(len(keys)))
    return np.sort(last)


def take(cells: Cells, rows: Indexes) -> Cells:
    """Row -1 gives null."""
    return cells.take(pa.array(rows, mask=rows < 0))


def constant(value: str | None, size: int) -> Cells:
    """A column of one text, stored once."""
    return pa.DictionaryArray.from_arrays(
        pa.array(np.zeros(size, np.int32), mask=np.full(size, value is None)), pa.array([value or ""])
    )


def to_stream(table: pa.Table) -> Any:
    """A buffer in Arrow's own format, which needs no decoding."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def from_stream(content: Any) -> pa.Table:
    return pa.ipc.open_stream(pa.BufferReader(content)).read_all()
