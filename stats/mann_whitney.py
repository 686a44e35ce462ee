"""Are the values of one group larger than those of another?"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .clustered import GroupSums, cluster_p, clustered_test
from .contingency import Test
from .intervals import Floats, Z, floats

_MOST_EXACT = 8  # values in the smaller group


@dataclass(frozen=True)
class Dominance:
    u: float  # of the first group
    delta: float  # Cliff's: the share of pairs in which the first is larger, less the share in which it is smaller
    low: float
    high: float
    test: Test


def _below(values: Floats, others: Floats) -> Floats:
    """For each value, how many of the others are smaller; a tie counts half."""
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2


def dominance(values: ArrayLike, first: ArrayLike, clusters: ArrayLike | None = None) -> Dominance:
    """Mann and Whitney's test, two-sided, of the values where `first` holds against the rest.

    Where values share a cluster, the ranks get the cluster-robust test instead. The interval is Cliff's (1993)
    asymmetric one, with a variance from the placements (DeLong et al., 1988), summed within clusters.
    """
    values, first = floats(values), np.asarray(first, dtype=bool)
    a, b = values[first], values[~first]
    if not len(a) or not len(b):
        return Dominance(math.nan, math.nan, math.nan, math.nan, Test(math.nan, "undefined: one group"))
    units = np.arange(len(values)) if clusters is None else np.unique(np.asarray(clusters), return_inverse=True)[1]
    wins, losses = _below(a, b), len(a) - _below(b, a)
    u = float(wins.sum())
    share = u / (len(a) * len(b))
    influence = np.empty(len(values))
    for members, placements in ((first, wins / len(b)), (~first, losses / len(a))):
        size = len(np.unique(units[members]))
        scale = math.sqrt(size / (size - 1)) if size > 1 else math.nan
        influence[members] = 2 * (placements - share) / len(placements) * scale
    delta = 2 * share - 1
    return Dominance(
        u, delta, *_interval(delta, float((np.bincount(units, influence) ** 2).sum())), _test(values, first, units, u)
    )


def _interval(delta: float, variance: float) -> tuple[float, float]:
    if not variance > 1e-20:
        return math.nan, math.nan
    spread, rest = Z**2 * variance, 1 - delta**2
    half = math.sqrt(spread * (rest**2 + spread))
    return (delta * rest - half) / (rest + spread), (delta * rest + half) / (rest + spread)


def _test(values: Floats, first: np.ndarray, units: np.ndarray, u: float) -> Test:
    if values.min() == values.max():
        return Test(math.nan, "undefined: every value is the same")
    if units.max() + 1 == len(units):
        return Test(_independent_p(values, first, u), "Mann-Whitney")
    test = clustered_test(float(cluster_p(GroupSums.of(first, units, _below(values, values) / len(values)))))
    return Test(test.p, f"ranks, {test.name}")


def _independent_p(values: Floats, first: np.ndarray, u: float) -> float:
    """What SciPy's `mannwhitneyu` gives. That is slow to import, so it is called only for the exact test."""
    n, a, ties = len(values), int(first.sum()), floats(np.unique(values, return_counts=True)[1])
    if min(a, n - a) <= _MOST_EXACT and len(ties) == n:
        from scipy.stats import mannwhitneyu

        return float(mannwhitneyu(values[first], values[~first])[1])
    variance = a * (n - a) / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    return min(math.erfc((abs(u - a * (n - a) / 2) - 0.5) / math.sqrt(2 * variance)), 1.0)
