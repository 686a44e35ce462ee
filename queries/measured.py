"""A number of each response, such as a margin or a rank: its mean in each run, and its shift from the clean run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.result import Counts
from ..data.study import Derived
from ..data.wording import count
from ..stats.means import t_summary
from .interventions import adjusted_by_model, by_run_order, clean_pairs
from .outcomes import outcomes
from .picking import as_grouped
from .reviews.counts import plus_reviews
from .scope import Scope
from .tallies import CELL
from .total_counts import Stated

MEAN_INTERVALS = "Intervals are 95% t intervals over pictures."
MEAN_DETAILS = (
    "Errors are cluster-robust, repeats of an item are averaged, and a run is paired with the same model's clean run "
    "by item id."
)


def item_values(scope: Scope, query: str, **parameters: Any) -> Derived:
    """The rows of a query over `{outcomes}`, kept for every filter and grouping.

    It gives one row for each run and item, with cluster and a value that is not NULL.
    """
    query = query.replace("{outcomes}", (table := outcomes(scope.study, scope.selection)).name)
    return scope.study.derive((query, *parameters.items()), query, held=table, **parameters)


def with_shifts(scope: Scope, values: Derived, more: str, changes: str, carried: Sequence[str] = ()) -> pd.DataFrame:
    """For each cell, in the order of the runs, the mean of `item_values` and its shift: clean minus this run.

    n, mean, low, high and the aggregates in `more` are of the values. shared, shift, shift_low, shift_high, p and
    the aggregates in `changes` are of the shifts; these can read own_X and clean_X for each X that is `carried`.
    """
    both = "".join(f", own.{name} AS own_{name}, clean.{name} AS clean_{name}" for name in carried)
    paired = f"""(
        SELECT own.run, own.panel, own.grp, own.cluster, clean.value - own.value AS value {both}
        FROM {as_grouped(values)} own
        JOIN (SELECT unnest($treated::INTEGER[]) AS run, unnest($clean::INTEGER[]) AS clean_run) USING (run)
        JOIN {values.name} clean ON clean.run = clean_run AND clean.item = own.item)"""
    pairs = clean_pairs(scope)
    numbers = {"treated": [run.run for run, _ in pairs], "clean": [clean.run for _, clean in pairs]}
    names = {"n": "shared", "mean": "shift", "low": "shift_low", "high": "shift_high"}
    shifts = _summarised(scope, paired, changes, **numbers).rename(columns=names)
    cells = _summarised(scope, as_grouped(values), more).drop(columns="p").merge(shifts, how="left", on=list(CELL))
    return adjusted_by_model(scope, by_run_order(scope, cells))


def _summarised(scope: Scope, rows: str, more: str, **parameters: Any) -> pd.DataFrame:
    frame = scope.sql(
        f"""
        WITH valued AS MATERIALIZED (FROM {rows}),
        cells AS (
            SELECT run, panel, grp, count(*) AS n, avg(value) AS mean, {more} FROM valued GROUP BY run, panel, grp
        ),
        residuals AS (
            SELECT run, panel, grp, sum(value - mean) AS residual
            FROM valued JOIN cells USING (run, panel, grp)
            GROUP BY run, panel, grp, cluster
        )
        FROM cells JOIN (
            SELECT run, panel, grp, count(*) AS clusters,
                   sqrt(fsum(residual * residual) * clusters / nullif(clusters - 1, 0)) AS error
            FROM residuals
            GROUP BY run, panel, grp
        ) USING (run, panel, grp)
        """,
        **parameters,
    )
    error = frame.pop("error").astype(float) / frame["n"]
    low, high, p = t_summary(frame["mean"], np.where(error > 1e-12, error, 0), frame.pop("clusters"))
    return frame.assign(low=low, high=high, p=p)


def measured_counts(scope: Scope, cells: pd.DataFrame, values: Derived, noun: str) -> Counts:
    """An item counts once, even if it stands in several groups."""
    query = f"SELECT count(*) FROM {values.name} SEMI JOIN picked_items USING (item) WHERE list_contains($runs, run)"
    runs, size = cells["run"].nunique(), int(scope.sql(query).to_numpy().item()) if len(cells) else 0
    excluded = plus_reviews(scope, Counts()).excluded
    text = f"{count(size, noun)} of {count(runs, 'run')}, one for each item"
    text += f"; {count(excluded, 'item')} excluded by review" * bool(excluded)
    return Stated(runs, scored=size, excluded=excluded, text=f"{text}.")
