"""95% intervals for accuracies and their differences."""

from collections.abc import Sequence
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

    return floats((stdtrit(np.maximum(floats(clusters) - 1, 1), 1 - ALPHA / 2) / Z) ** 2)


@dataclass(frozen=True)
class Raters:
    """Raters cross the clusters, so they are a second source of variance (Cameron, Gelbach and Miller, 2011)."""

    variance: Floats  # of an estimate, clustered by rater
    overlap: Floats  # the part of it that the variance by cluster already holds
    count: Floats

    @classmethod
    def none(cls, size: int | tuple[int, ...] = ()) -> "Raters":
        return cls(np.zeros(size), np.zeros(size), np.zeros(size))

    @classmethod
    def of(cls, rater: ArrayLike, cluster: ArrayLike, influence: ArrayLike) -> "Raters":
        """`influence` is each response's part in the estimate's error. One rater, or one a response, adds none."""
        raters, influence = np.unique(np.asarray(rater), return_inverse=True)[1], floats(influence)
        sizes = np.bincount(raters)
        if not 1 < len(sizes) < len(raters):
            return cls.none()
        cells = np.unique(np.asarray(cluster, dtype=np.int64) * len(sizes) + raters, return_inverse=True)[1]
        by_rater, by_cell = ((np.bincount(codes, influence) ** 2).sum() for codes in (raters, cells))
        count = len(raters) ** 2 / (sizes @ sizes)
        return cls(by_rater * count / (count - 1), by_cell, count)

    @classmethod
    def stacked(cls, members: Sequence["Raters"]) -> "Raters":
        return cls(*(floats([getattr(each, name) for each in members]) for name in ("variance", "overlap", "count")))

    def excess(self) -> Floats:
        """What they add to the variance behind a 95% interval."""
        return np.fmax(self.variance * small_sample(self.count) - self.overlap, 0)


def unseen(rate: Floats, n: Floats, clusters: Floats, nn: Floats) -> Floats:
    """The chance that no cluster would show the rarer outcome, if each cluster's scores were all the same.

    To that extent the data cannot rule out perfect correlation, so a variance moves that far towards its worst case.
    """
    shared = np.nan_to_num(ratio((n - clusters) ** 2, nn - 2 * n + clusters))  # clusters of more than one response
    return np.exp(-shared * rate * (1 - rate))


def design_size(spread: Floats, variance: Floats, clusters: Floats, added: ArrayLike = 0) -> Floats:
    """How many independent scores of variance `spread` would pin their mean down as well as these do.

    Clusters are worth at least one score each, and exactly that where they show no variance. Raters' part is `added`.
    """
    known = (spread > 1e-12) & (variance > 0)
    size = np.where(known, np.maximum(ratio(spread, variance * small_sample(clusters)), clusters), clusters)
    return ratio(1, ratio(1, size) + np.nan_to_num(ratio(added, spread)))


def effective_n(rate: ArrayLike, variance: ArrayLike, clusters: ArrayLike) -> Floats:
    """The effective sample size of a rate whose variance was estimated from this many clusters."""
    return design_size(floats(rate) * (1 - floats(rate)), floats(variance), floats(clusters))


def clustered_size(
    rate: Floats, n: Floats, squares: Floats, by_cluster: Moments, by_rater: Moments | None = None
) -> Floats:
    """Korn and Graubard's (1998) effective sample size of `n` scores, whose squares add up to `squares`.

    Clusters and raters are counted as Kish does, so that a few large ones do not pass for many. Clustering never
    makes scores worth more than independent ones.
    """
    single, clusters = Moments(n, squares, rate * n, n).variance(rate, n), ratio(n**2, by_cluster.nn)
    variance = np.maximum(by_cluster.variance(rate, n), single)
    doubt = unseen(rate, n, by_cluster.clusters, by_cluster.nn)
    variance = variance + doubt * np.maximum(single * n / clusters - variance, 0)
    raters = Raters.none()
    if by_rater is not None:
        rated = np.where(by_rater.clusters < n, by_rater.variance(rate, n), 0)
        raters = Raters(rated, single, ratio(n**2, by_rater.nn))
    return design_size(rate * (1 - rate), variance, clusters, raters.excess())


def newcombe(
    rate_a: ArrayLike, n_a: ArrayLike, rate_b: ArrayLike, n_b: ArrayLike, correlation: ArrayLike = 0
) -> tuple[Floats, Floats]:
    """Newcombe's (1998) hybrid score interval for a - b."""
    a, b = floats(rate_a), floats(rate_b)
    (low_a, high_a), (low_b, high_b) = wilson(a, n_a), wilson(b, n_b)

    def margin(first: Floats, second: Floats) -> Floats:
        return np.sqrt(first**2 + second**2 - 2 * floats(correlation) * first * second)

    return a - b - margin(a - low_a, high_b - b), a - b + margin(high_a - a, b - low_b)


def detectable_gap(rate: ArrayLike, n_a: ArrayLike, n_b: ArrayLike) -> Floats:
    """The smallest gap around `rate` that one uncorrected test finds 80% of the time, by Cohen's arcsine h."""
    half = np.minimum((Z + Z_POWER) * np.sqrt(ratio(1, n_a) + ratio(1, n_b)) / 4, np.pi / 4)
    centre = np.clip(np.arcsin(np.sqrt(floats(rate))), half, np.pi / 2 - half)
    return np.sin(centre + half) ** 2 - np.sin(centre - half) ** 2
