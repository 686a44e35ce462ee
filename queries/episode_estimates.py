"""Many ratios of sums over episodes, each with its interval, from one pass over the rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..stats.intervals import Floats, Moments, clustered_size, floats, ratio, two_way_variance, wilson
from ..stats.ratios import ratio_interval
from .scope import Scope
from .tallies import CELL

_CELL = ", ".join(CELL)


@dataclass(frozen=True)
class Quantity:
    """The sum of `top` over the sum of `bottom`, two SQL expressions, in the episodes that define both.

    A score is one value from 0 to 1 an episode; steps are `top` of an episode's `bottom` steps; a ratio has no limit.
    """

    top: str
    bottom: str = "1"
    kind: Literal["score", "steps", "ratio"] = "score"


def estimates(scope: Scope, rows: str, quantities: Mapping[str, Quantity]) -> pd.DataFrame:
    """For each cell and `name`: episodes, undefined, top, bottom, value, low, high, independent.

    `rows` has the columns of `grouped`. Shares get the intervals that `tallies` would give them.
    """
    terms = [
        f"if(({each.bottom}) IS NULL, NULL, {each.top})::DOUBLE AS s{place}, "
        f"if(({each.top}) IS NULL, NULL, {each.bottom})::DOUBLE AS n{place}"
        for place, each in enumerate(quantities.values())
    ]
    episodes = f"(SELECT {_CELL}, cluster, rater, {', '.join(terms)} FROM {rows})"
    places = range(len(quantities))

    def summed(relation: str, **more: str) -> pd.DataFrame:
        sums = {"clusters": "count(s#)", "ss": "fsum(s# * s#)", "sn": "fsum(s# * n#)", "nn": "fsum(n# * n#)"} | more
        lists = (
            f"unnest([{', '.join(f'coalesce({each}, 0)'.replace('#', str(place)) for place in places)}]) AS {name}"
            for name, each in sums.items()
        )
        inner = f"SELECT {_CELL}, unnest(range({len(places)})) AS place, {', '.join(lists)} FROM {relation}"
        return scope.sql(f"FROM ({inner} GROUP BY {_CELL}) ORDER BY {_CELL}, place")

    def by(unit: str) -> Moments:
        sums = ", ".join(f"sum(s{place}) AS s{place}, sum(n{place}) AS n{place}" for place in places)
        return _moments(summed(f"(SELECT {_CELL}, {sums} FROM {episodes} GROUP BY {_CELL}, {unit})"))

    sums = {"top": "fsum(s#)", "bottom": "fsum(n#)", "undefined": "count(*) - count(s#)"}
    if all(each.bottom == "1" for each in quantities.values()):  # DuckDB computes equal sums once
        sums |= {"sn": "fsum(s#)", "nn": "count(s#)", "bottom": "count(s#)"}
    cells = summed(episodes, **sums)
    chosen = cells["place"].to_numpy(np.intp)
    kinds = np.array([each.kind for each in quantities.values()])[chosen]
    return _with_intervals(scope, cells, kinds, by).assign(name=np.array(list(quantities))[chosen])


def shares_up_to(scope: Scope, rows: str, level: str, levels: int) -> pd.DataFrame:
    """`estimates` of `level <= place`, for each `place` under `levels`, from one histogram and not a sum for each.

    `level` is an SQL expression: a whole number from 0 to `levels`, or NULL.
    """
    columns = f"{_CELL}, cluster, coalesce(rater, -1) AS rater, coalesce({level}, -1) AS level"
    found = scope.sql(f"SELECT {columns} FROM {rows}")
    by_cell = found.groupby(list(CELL))
    keys, known = by_cell.size(), found.assign(cell=by_cell.ngroup())[found["level"] >= 0]

    def up_to(units: ArrayLike, size: int) -> tuple[Floats, Floats]:
        """For each unit: its episodes up to each place, and all of them."""
        bins = np.bincount(np.asarray(units) * (levels + 1) + known["level"].to_numpy(), minlength=size * (levels + 1))
        running = bins.reshape(size, levels + 1).cumsum(axis=1, dtype=float)
        return running[:, :-1], running[:, -1:]

    def by(unit: str) -> Moments:
        units = known.groupby(["cell", *unit.split(", ")])
        s, n = up_to(units.ngroup(), units.ngroups)
        owners = units["cell"].first().to_numpy()
        sums = (pd.DataFrame(each).groupby(owners).sum() for each in (n > 0, s * s, s * n, n * n))
        whole = (each.reindex(range(len(keys)), fill_value=0).to_numpy(float) for each in sums)
        return Moments(*(np.broadcast_to(each, (len(keys), levels)).ravel() for each in whole))

    top, n = up_to(known["cell"], len(keys))
    top, n = top.ravel(), n.repeat(levels)
    cells = keys.index.repeat(levels).to_frame(index=False)
    cells = cells.assign(clusters=n, ss=top, sn=top, nn=n, top=top, bottom=n)
    cells["undefined"] = keys.to_numpy().repeat(levels) - n.astype(np.int64)
    estimated = _with_intervals(scope, cells, np.full(len(cells), "score"), by)
    return estimated.assign(place=np.tile(np.arange(levels), len(keys)))


def _with_intervals(scope: Scope, cells: pd.DataFrame, kinds: NDArray, by: Callable[[str], Moments]) -> pd.DataFrame:
    """`cells` has the sums over episodes, and `by` gives the moments of the same rows over larger units."""
    top, bottom = floats(cells["top"]), floats(cells["bottom"])
    value, people = ratio(top, bottom), any(run.human for run in scope.runs)
    by_episode = _moments(cells)
    by_cluster = by("cluster") if people or any(run.clustered for run in scope.runs) else by_episode

    squares = np.where(kinds == "steps", top, by_episode.ss)
    by_rater, crossed = Moments(bottom, squares, top, bottom), np.zeros(len(cells), bool)
    variance, clusters = by_cluster.variance(value, bottom), by_cluster.clusters
    if people:
        raters = by("rater")
        crossed = raters.clusters > 1
        by_rater = Moments(*(np.where(crossed, vars(raters)[key], own) for key, own in vars(by_rater).items()))
        both = two_way_variance(variance, raters.variance(value, bottom), by("cluster, rater").variance(value, bottom))
        variance, clusters = np.where(crossed, both, variance), np.minimum(clusters, by_rater.clusters.clip(min=1))
        clusters = np.where(crossed, clusters, by_cluster.clusters)

    # Only scores of 0 and 1 have squares that add up to their sum.
    independent = (squares == top) & (by_cluster.clusters == bottom) & ~(crossed & (by_rater.clusters < bottom))
    share: Floats = np.where(kinds == "ratio", np.nan, value)
    size = np.where(independent, bottom, clustered_size(share, bottom, squares, by_cluster, by_rater))
    low, high = np.where(kinds == "ratio", ratio_interval(value, variance, clusters), wilson(share, size))
    return cells[[*CELL, "undefined", "top", "bottom"]].assign(
        episodes=cells["clusters"].astype(np.int64),
        value=value,
        low=low,
        high=high,
        independent=independent,
    )


def _moments(sums: pd.DataFrame) -> Moments:
    return Moments(*(floats(sums[name]) for name in ("clusters", "ss", "sn", "nn")))
