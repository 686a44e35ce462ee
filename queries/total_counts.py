"""The counts of runs that are totals only, under a selection."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from msgspec.structs import astuple

from ..data.catalog import Run
from ..data.result import Counts
from ..data.totals import Tally, Totals
from .grouping import Grouping

if TYPE_CHECKING:
    from .scope import Scope

CONFUSION = ("tp", "fp", "tn", "fn")
_CELL = ("run", "panel", "grp")


@dataclasses.dataclass(frozen=True)
class Stated(Counts):
    """For figures that files state, which no responses stand behind."""

    text: str = ""

    def __str__(self) -> str:
        return self.text


def totals_of(run: Run) -> Totals:
    return getattr(run, "totals", None) or Totals()


def total_counts(scope: "Scope") -> pd.DataFrame:
    """n, correct, unscored and the confusion counts (NaN where unknown) of each run, panel and grp."""
    sums = ["n", "correct", "unscored", *CONFUSION]
    rows = [
        (run.run, panel, group, each.n, each.correct, each.unscored)
        + (astuple(each.confusion) if each.confusion else (np.nan,) * 4)
        for run in scope.runs
        for panel, group, each in _selected(scope, run)
    ]
    frame = (
        pd.DataFrame(rows, columns=[*_CELL, *sums]).astype(float).astype(dict.fromkeys([*_CELL, *sums[:3]], np.int64))
    )
    return frame.groupby(list(_CELL), as_index=False)[sums].sum(min_count=1)


def _selected(scope: "Scope", run: Run) -> Iterator[tuple[int, int, Tally]]:
    """Totals know no facet but the category."""
    facets = {*scope.where, *(each.facet for each in (scope.by, scope.within) if each)}

    def code(grouping: Grouping | None, category: str) -> int:
        return grouping.codes[grouping.values.index(category)] if grouping else 0

    for each in totals_of(run).tallies:
        if each.category is None and not facets:
            yield 0, 0, each
        elif each.category and facets == {"category"} and each.category in scope.where.get("category", [each.category]):
            yield code(scope.within, each.category), code(scope.by, each.category), each


def plus_totals(scope: "Scope", counts: Counts) -> Counts:
    if not any(totals_of(run).tallies for run in scope.runs) or (counted := total_counts(scope)).empty:
        return counts
    runs = counted.groupby("run")[["n", "unscored"]].sum()
    items = runs.sum(axis=1).groupby([scope.study.runs[run].benchmark for run in runs.index]).max()
    scored, unscored = counts.scored + int(runs["n"].sum()), counts.unscored + int(runs["unscored"].sum())
    return dataclasses.replace(counts, items=counts.items + int(items.sum()), scored=scored, unscored=unscored)
