"""What the assembly groups: the rows of each part, by the task that they name."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..arrow import Indexes, pc
from ..parts import Part
from ..rows import family

_DATA_SETS = ("dataset", "dataset_name")


@dataclass(eq=False)
class Piece:
    """The rows that one part gives to one benchmark."""

    part: Part
    root: Path
    task: str | None
    rows: Indexes | None = None  # their places in the part; None for all
    tables: list["Piece"] = field(default_factory=list)

    @functools.cached_property
    def narrow(self) -> pa.Table:
        return self.part.narrow if self.rows is None else self.part.narrow.take(self.rows)

    @functools.cached_property
    def ids(self) -> pa.Array:
        return pc.unique(self.narrow["item"])

    @functools.cached_property
    def id_set(self) -> frozenset[str]:
        return frozenset(self.ids.to_pylist())

    @functools.cached_property
    def data_set(self) -> str | None:
        """That which all its rows name."""
        names = (name for name, key in family(self.narrow.column_names, "field") if key[0] in _DATA_SETS)
        values = pc.unique(self.narrow[name]).drop_null() if (name := next(names, None)) else []
        return str(values[0]) if len(values) == 1 else None


@dataclass(eq=False)
class Group:
    """One benchmark."""

    name: str
    pieces: list[Piece]

    @property
    def tables(self) -> list[Piece]:
        return list(dict.fromkeys(table for piece in self.pieces for table in piece.tables))


def pieces_of(part: Part, root: Path) -> Iterator[Piece]:
    tasks = [run.benchmark for run in part.about.runs]
    if len(set(tasks)) == 1:
        yield Piece(part, root, tasks[0])
        return
    runs = np.asarray(pc.fill_null(part.narrow["run"], -1))
    for task in dict.fromkeys(tasks):
        yield Piece(
            part, root, task, np.flatnonzero(np.isin(runs, [i for i, each in enumerate(tasks) if each == task]))
        )
