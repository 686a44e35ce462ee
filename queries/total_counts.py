"""The counts of runs that are totals only, under a selection."""

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from msgspec.structs import astuple

from ..data.catalog import Run
from ..data.result import Counts
from ..data.totals import Tally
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


def whole_run_notes(scope: "Scope") -> list[str]:
    note = "These figures are of whole runs: filters and groups of items do not change them."
    return [note] * bool(_facets(scope))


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


def _facets(scope: "Scope") -> set[str]:
    return {*scope.where, *(each.facet for each in (scope.by, scope.within) if each)}


def beyond_totals(scope: "Scope", run: Run) -> str | None:
    """What the selection asks that this run's totals cannot tell. They know one score, and at most the category."""
    if not run.totals.tallies:
        return None
    if scope.selection.metric is not None:
        return f"the metric {scope.selection.metric}"
    categories = {each.category for each in run.totals.tallies if each.category}
    groupings = [each for each in (scope.by, scope.within) if each]
    fits = categories and all(categories <= set(each.values) for each in groupings)
    unknown = _facets(scope) - ({"category"} if fits else set())
    return f"each item's {min(unknown)}" if unknown else None


def _selected(scope: "Scope", run: Run) -> Iterator[tuple[int, int, Tally]]:
    if not run.totals.tallies or beyond_totals(scope, run):
        return
    facets = _facets(scope)

    def code(grouping: Grouping | None, category: str) -> int:
        return grouping.codes[grouping.values.index(category)] if grouping else 0

    for each in run.totals.tallies:
        if each.category is None and not facets:
            yield 0, 0, each
        elif each.category and facets and each.category in scope.where.get("category", [each.category]):
            yield code(scope.within, each.category), code(scope.by, each.category), each


def plus_totals(scope: "Scope", counts: Counts) -> Counts:
    if not any(run.totals.tallies for run in scope.runs) or (counted := total_counts(scope)).empty:
        return counts
    runs = counted.groupby("run")[["n", "unscored"]].sum()
    items = runs.sum(axis=1).groupby([scope.study.runs[run].benchmark for run in runs.index]).max()
    scored, unscored = counts.scored + int(runs["n"].sum()), counts.unscored + int(runs["unscored"].sum())
    return dataclasses.replace(counts, items=counts.items + int(items.sum()), scored=scored, unscored=unscored)
