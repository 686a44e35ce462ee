"""All the rows of one benchmark, one above the other, with their items numbered."""

import numpy as np
import pyarrow as pa

from ..arrow import Cells, Indexes, first_rows, pc, present, take
from ..rows import concatenated
from .pieces import Group, Piece


class Stack:
    """Item tables come first, so their texts outrank those in a run's file. Items are those that some run has."""

    def __init__(self, group: Group) -> None:
        self.pieces: list[Piece] = [*group.tables, *group.pieces]
        whole = concatenated([piece.narrow for piece in self.pieces])
        sizes = [piece.narrow.num_rows for piece in self.pieces]
        is_response = present(whole["run"])
        self.ids: pa.Array = pc.unique(whole["item"].filter(is_response))
        item = np.asarray(pc.fill_null(pc.index_in(whole["item"], self.ids), -1), dtype=np.int64)
        places = [
            np.arange(size) if piece.rows is None else piece.rows
            for piece, size in zip(self.pieces, sizes, strict=True)
        ]
        kept = item >= 0
        self.table: pa.Table = whole if kept.all() else whole.filter(kept)
        self.item: Indexes = item[kept]
        self.is_response = is_response[kept]
        self.piece: Indexes = np.repeat(np.arange(len(sizes)), sizes)[kept]
        self.place: Indexes = np.concatenate(places)[kept]  # each row's place in its part
        self.size = len(self.ids)

    def first(self, name: str) -> Indexes:
        """For each item, the first row that fills this column."""
        return first_rows(self.item, present(self.table[name]), self.size)

    def per_item(self, name: str) -> Cells:
        return take(self.table[name], self.first(name))

    def long_text(self, name: str, kind: pa.DataType) -> Cells:
        """`per_item` for a column that stays on disk. A part is read only if it has an item that is still blank."""
        values = pa.nulls(self.size, kind)
        blank = np.ones(self.size, bool)
        bounds = np.searchsorted(self.piece, np.arange(len(self.pieces) + 1))
        for piece, start, end in zip(self.pieces, bounds, bounds[1:], strict=False):
            items = self.item[start:end]
            if name in piece.part.about.filled and blank[items].any():
                cells = piece.part.read(name).take(self.place[start:end]).cast(kind)
                values = pc.coalesce(values, take(cells, first_rows(items, present(cells), self.size)))
                blank = ~present(values)
        return values
