"""Many ratios of sums over episodes, each with its interval, from one pass over the rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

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
    kinds = np.array([each.kind for each in quantities.values()])[cells["place"].to_numpy(np.intp)]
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
        name=[list(quantities)[place] for place in cells["place"]],
        episodes=cells["clusters"].astype(np.int64),
        value=value,
        low=low,
        high=high,
        independent=independent,
    )


def _moments(sums: pd.DataFrame) -> Moments:
    return Moments(*(floats(sums[name]) for name in ("clusters", "ss", "sn", "nn")))
