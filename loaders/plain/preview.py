"""A look into one file, for choosing how it is read."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ...data.catalog import Catalog
from ..arrow import pc
from ..frames import read_workbook, reader_of
from ..frames.workbooks import sheet_names
from ..readers.general import frame_of
from ..source import BadFile
from ..values import as_label, as_score, as_text
from .layout import column_name, layout_of

_ROWS = 8
_LONGEST_CELL = 300
_MOST_VALUES = 40


@dataclass(frozen=True)
class Preview:
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)  # the first few, as text
    size: int = 0
    guesses: dict[str, list[str]] = field(default_factory=dict)  # the columns that the usual names give, by role
    values: dict[str, dict[str, int]] = field(default_factory=dict)  # of the columns that have few, with counts
    unscored: frozenset[str] = frozenset()  # those of them that are not all understood as scores
    sheets: tuple[str, ...] = ()


@functools.lru_cache(16)
def preview(path: Path, stamp: object, sheet: str | None) -> Preview:
    """`stamp` changes with the file. Another suffix than ours is tried as delimited text only if it says text."""
    sheets = tuple(sheet_names(path)) if reader_of(path) is read_workbook else ()
    if not reader_of(path) and path.suffix.lower() not in (".txt", ".tab", ".dat"):
        return Preview()
    try:
        frame = frame_of(path, sheet)
    except (BadFile, OSError, ValueError, RecursionError):  # the file's report gives the cause
        return Preview(sheets=sheets)
    columns = {column_name(key): cells for key, cells in frame.columns.items()}
    first = {
        name: pc.utf8_slice_codeunits(as_text(cells.slice(0, _ROWS), ", "), 0, _LONGEST_CELL).to_pylist()
        for name, cells in columns.items()
    }
    layout = layout_of(frame)
    guesses = {"id" if role == "item" else role: [key] for role, key in layout.roles.items()}
    guesses["score"] = list(layout.scores.values())
    guesses |= {
        name: [key] for name, key in (layout.fields | layout.measures).items() if name in ("category", "tokens")
    }
    few = {
        name: labels
        for name, cells in columns.items()
        if pc.count_distinct(labels := as_label(cells)).as_py() <= _MOST_VALUES
    }
    return Preview(
        rows=pd.DataFrame(first),
        size=frame.size,
        guesses={role: [column_name(key) for key in keys] for role, keys in guesses.items()},
        values={
            name: {row["values"]: row["counts"] for row in pc.value_counts(cells.drop_null()).to_pylist()}
            for name, cells in few.items()
        },
        unscored=frozenset(name for name, cells in few.items() if as_score(cells)[1]),
        sheets=sheets,
    )


def part_number(catalog: Catalog, path: Path) -> int | None:
    """Which of the study's parts holds this file's responses, if any does."""
    return catalog.sources.index(str(path)) if str(path) in catalog.sources else None
