"""A number of each response, such as a margin or a rank: its mean in each run, and its shift from the clean run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.result import Counts
from ..data.wording import count, p_clause
from ..stats.intervals import ALPHA
from ..stats.means import t_summary
from .interventions import clean_pairs
from .reviews.counts import plus_reviews
from .scope import Scope
from .tallies import CELL
from .total_counts import Stated

MEAN_METHOD = (
    "Intervals and tests are Student's t over pictures, with a cluster-robust error; repeats of an item are averaged, "
    "and a run is paired with the same model's clean run by item id."
)


def summarised(scope: Scope, values: str, more: str, **parameters: Any) -> pd.DataFrame:
    """n, mean, low, high and p for each cell, and the aggregates in `more`.

    `values` is a query for run, panel, grp, item, cluster and value, which is not NULL.
    """
    frame = scope.sql(
        f"""
        WITH valued AS MATERIALIZED ({values}),
        cells AS (
            SELECT run, panel, grp, count(*) AS n, avg(value) AS mean, {more} FROM valued GROUP BY run, panel, grp
        ),
        residuals AS (
            SELECT run, panel, grp, fsum(value - mean) / any_value(n) AS residual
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
    error = frame.pop("error").astype(float)
    low, high, p = t_summary(frame["mean"], np.where(error > 1e-12, error, 0), frame.pop("clusters"))
    return frame.assign(low=low, high=high, p=p)


def shifted(scope: Scope, values: str, more: str, carried: Sequence[str] = (), **parameters: Any) -> pd.DataFrame:
    """`summarised` for the clean run's value minus each other run's. `more` can read own_X and clean_X of `carried`."""
    pairs = clean_pairs(scope)
    both = "".join(f", own.{name} AS own_{name}, clean.{name} AS clean_{name}" for name in carried)
    query = f"""
        WITH each_run AS MATERIALIZED ({values})
        SELECT own.run, own.panel, own.grp, own.item, own.cluster, clean.value - own.value AS value {both}
        FROM (SELECT unnest($treated::INTEGER[]) AS run, unnest($clean::INTEGER[]) AS clean_run) pairs
        JOIN each_run own USING (run)
        JOIN each_run clean
          ON (clean.run, clean.item, clean.panel, clean.grp) = (pairs.clean_run, own.item, own.panel, own.grp)"""
    numbers = {"treated": [run.run for run, _ in pairs], "clean": [clean.run for _, clean in pairs]}
    frame = summarised(scope, query, more, **numbers, **parameters)
    return frame.rename(columns={"n": "shared", "mean": "shift", "low": "shift_low", "high": "shift_high"})


def measured_counts(scope: Scope, cells: pd.DataFrame, noun: str) -> Counts:
    runs, values = cells["run"].nunique(), int(cells["n"].sum())
    excluded = plus_reviews(scope, Counts()).excluded
    text = f"{count(values, noun)} of {count(runs, 'run')}, one for each item"
    text += f"; {count(excluded, 'item')} excluded by review" * bool(excluded)
    return Stated(runs, scored=values, excluded=excluded, text=f"{text}.")


def significance(adjusted: float) -> str:
    return p_clause(adjusted, "adjusted p") + ", not significant" * bool(adjusted >= ALPHA)


def beside(cells: pd.DataFrame, shifts: pd.DataFrame) -> pd.DataFrame:
    return cells.drop(columns="p").merge(shifts, how="left", on=list(CELL))
