"""95% intervals for accuracies and their differences."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

ALPHA = 0.05
Z = 1.959963984540054
Z_POWER = 0.8416212335729143  # 80% power


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def ratio(top: ArrayLike, bottom: ArrayLike) -> Floats:
    """Division that is undefined, not infinite, at zero."""
    bottom = floats(bottom)
    return floats(top) / np.where(bottom == 0, np.nan, bottom)


def wilson(rate: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's (1927) score interval; `n` may be an effective sample size."""
    rate, weight = floats(rate), ratio(Z**2, n)
    centre = (rate + weight / 2) / (1 + weight)
    half = np.sqrt(weight * rate * (1 - rate) + weight**2 / 4) / (1 + weight)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)


@dataclass(frozen=True)
class Moments:
    """Sums over clusters, where a cluster has `n` responses whose scores add up to `s`."""

    clusters: Floats
    ss: Floats
    sn: Floats
    nn: Floats

    def variance(self, rate: Floats, n: Floats) -> Floats:
        """The cluster-robust variance of the mean score."""
        spread = self.ss - 2 * rate * self.sn + rate**2 * self.nn
        spread = np.where(spread < 1e-12 * self.nn, 0, spread)  # rounding error, not variance
        return ratio(self.clusters, self.clusters - 1) * ratio(spread, n**2)


def two_way_variance(first: Floats, second: Floats, both: Floats) -> Floats:
    """Cameron, Gelbach and Miller (2011) for crossed clusters, but never less than either one-way variance."""
    return np.fmax(first + second - both, np.fmax(first, second))


def small_sample(clusters: ArrayLike) -> Floats:
    """(t/z)² with clusters - 1 degrees of freedom: what a variance must grow by, if estimated from so few."""
    from scipy.special import stdtrit

    return (stdtrit(np.maximum(floats(clusters) - 1, 1), 1 - ALPHA / 2) / Z) ** 2


def rater_excess(rater: ArrayLike, cluster: ArrayLike, influence: ArrayLike) -> tuple[float, int]:
    """What raters add to a cluster-robust variance, and how many they are (Cameron, Gelbach and Miller, 2011).

    `influence` is each response's part in the estimate's error.
    """
    raters = np.unique(np.asarray(rater), return_inverse=True)[1]
    count = int(raters.max(initial=-1)) + 1
    if count < 2:
        return 0.0, count
    cells = np.unique(np.asarray(cluster, dtype=np.int64) * count + raters, return_inverse=True)[1]
    by_rater, by_cell = ((np.bincount(codes, floats(influence)) ** 2).sum() for codes in (raters, cells))
    return max(float(by_rater * count / (count - 1) - by_cell * (cells.max() + 1) / cells.max()), 0.0), count


def effective_n(rate: ArrayLike, variance: ArrayLike, clusters: ArrayLike, most: ArrayLike = np.inf) -> Floats:
    """Korn and Graubard's (1998) effective sample size, scaled by (z/t)² with clusters - 1 degrees of freedom.

    Where the variance is zero or undefined, it is the number of clusters. `most` caps it before the scaling.
    """
    from scipy.special import stdtrit

    rate, variance, clusters = floats(rate), floats(variance), floats(clusters)
    t = stdtrit(np.maximum(clusters - 1, 1), 1 - ALPHA / 2)
    scaled = np.minimum(ratio(rate * (1 - rate), variance), most) * (Z / t) ** 2
    return np.where(variance > 0, scaled, clusters)


def newcombe(rate_a: ArrayLike, n_a: ArrayLike, rate_b: ArrayLike, n_b: ArrayLike) -> tuple[Floats, Floats]:
    """Newcombe's (1998) hybrid score interval for a - b, in independent groups."""
    a, b = floats(rate_a), floats(rate_b)
    (low_a, high_a), (low_b, high_b) = wilson(a, n_a), wilson(b, n_b)
    return a - b - np.hypot(a - low_a, high_b - b), a - b + np.hypot(high_a - a, b - low_b)


def detectable_gap(rate: ArrayLike, n_a: ArrayLike, n_b: ArrayLike) -> Floats:
    """The smallest gap around `rate` that one uncorrected test finds 80% of the time, by Cohen's arcsine h."""
    half = np.minimum((Z + Z_POWER) * np.sqrt(ratio(1, n_a) + ratio(1, n_b)) / 4, np.pi / 4)
    centre = np.clip(np.arcsin(np.sqrt(floats(rate))), half, np.pi / 2 - half)
    return np.sin(centre + half) ** 2 - np.sin(centre - half) ** 2
