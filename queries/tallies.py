"""Accuracy with its interval, for every run and group. The design of the data picks the interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.result import Column, interval
from ..stats.intervals import Floats, Moments, clustered_size, floats, ratio, wilson
from .picking import among
from .scope import Scope
from .total_counts import total_counts

CELL = ("run", "panel", "grp")
NOTHING_SCORED = "No response in this selection has a score."
ACCURACY_COLUMNS = (
    Column("accuracy", "Accuracy", "rate"),
    interval("rate"),
    Column("correct", "Right", "count"),
    Column("n", "n", "count"),
    Column("items", "Items", "count"),
    Column("unscored", "Unscored", "count"),
)


def tallies(scope: Scope, keys: Sequence[str] = CELL, rows: str = "grouped", **values: Any) -> pd.DataFrame:
    """One row for each value of `keys`: n, items, correct, accuracy, low, high, unscored, effective_n, independent.

    `rows` is a relation, or a query in brackets, with the columns of `picked` and the keys; `values` are its
    parameters. The keys include `run`, as runs are never pooled. Runs of totals have only the default cells.
    """
    cells = _of_rows(scope, keys, rows, **values)
    plain = (tuple(keys), rows) == (CELL, "grouped") and not scope.is_regrouped
    return beside_totals(cells, total_counts(scope)) if plain and any(r.totals.tallies for r in scope.runs) else cells


def beside_totals(cells: pd.DataFrame, counted: pd.DataFrame) -> pd.DataFrame:
    """Tallies, with more for the cells of `total_counts`, whose items are taken to be independent."""
    n, rate = counted["n"], ratio(counted["correct"], counted["n"])
    low, high = wilson(rate, n)
    more = counted.assign(items=n, accuracy=rate, low=low, high=high, effective_n=n, independent=True)
    more = more[list(cells.columns)].astype(cells.dtypes.to_dict())
    return pd.concat([cells, more], ignore_index=True).sort_values(list(CELL), ignore_index=True)


def _of_rows(scope: Scope, keys: Sequence[str], rows: str, **values: Any) -> pd.DataFrame:
    cell = ", ".join(keys)
    cells = scope.sql(
        f"""
        SELECT {cell}, count(score) AS n, coalesce(fsum(score), 0) AS correct, count(*) - count(score) AS unscored,
               coalesce(fsum(score * score), 0) AS squares, count(*) FILTER (score NOT IN (0, 1)) AS partial
        FROM {rows}
        GROUP BY ALL
        ORDER BY {cell}
        """,
        **values,
    )
    n, rate = floats(cells["n"]), ratio(cells["correct"], cells["n"])
    single = Moments(n, floats(cells["squares"]), floats(cells["correct"]), n)

    def clustered_by(unit: str, runs: list[int]) -> tuple[Moments, Floats]:
        """The moments of every cell, and its number of items. In other runs each response is its own cluster."""
        if not runs:
            return single, n
        sums = scope.sql(
            f"""
            SELECT {cell}, count(*) AS clusters, fsum(s * s) AS ss, fsum(s * n) AS sn, sum(n * n) AS nn,
                   sum(items) AS items
            FROM (
                SELECT {cell}, {unit}, fsum(score) AS s, count(*) AS n, count(DISTINCT item) AS items
                FROM {rows}
                WHERE score IS NOT NULL AND {unit} IS NOT NULL AND {among(runs)}
                GROUP BY ALL
            )
            GROUP BY ALL
            """,
            **values,
        )
        found = cells[list(keys)].merge(sums, how="left")
        known = found["clusters"].notna()
        moments = (np.where(known, floats(found[name]), own) for name, own in vars(single).items())
        return Moments(*moments), np.where(known, floats(found["items"]), n)

    by_picture, items = clustered_by("cluster", [run.run for run in scope.runs if run.clustered])
    by_rater, _ = clustered_by("rater", [run.run for run in scope.runs if run.human])
    rated = (by_rater.clusters > 1) & (by_rater.clusters < n)
    binary = cells["partial"].to_numpy() == 0
    independent = binary & (by_picture.clusters == n) & ~rated
    size = n
    if not independent.all():
        size = np.where(independent, n, clustered_size(rate, n, single.ss, by_picture, by_rater))
    low, high = wilson(rate, size)
    return cells[[*keys, "n"]].assign(
        items=items.astype(np.int64),
        correct=cells["correct"],
        accuracy=rate,
        low=low,
        high=high,
        unscored=cells["unscored"],
        effective_n=size,
        independent=independent,
    )


def interval_method(cells: pd.DataFrame) -> str:
    """The sentence that names the intervals of these tallies."""
    adjusted = ", at the Korn-Graubard effective sample size for clustered or graded scores"
    return f"Intervals are 95% Wilson intervals{adjusted * (not cells['independent'].all())}."
