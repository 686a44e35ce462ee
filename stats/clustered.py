"""Do groups differ, when responses come in clusters (repeats, shared pictures, raters) or carry partial credit?

Sums end in one or two axes of groups. Axes before those hold separate problems, such as all pairs of groups.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .contingency import Test
from .intervals import Floats, Moments, Raters, Z, clustered_size, floats, newcombe, ratio, unseen
from .tails import two_source_p

Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class Products:
    """Groups x groups sums over clusters or raters, each with `n` responses and total score `s` in a group."""

    ss: Floats
    sn: Floats
    nn: Floats
    count: Floats  # of the units in each group
    in_all: float = math.inf  # units

    @classmethod
    def of(cls, unit: Indexes, group: Indexes, score: Floats, groups: int) -> "Products":
        from scipy.sparse import csr_array

        shape = (int(unit.max(initial=0)) + 1, groups)
        s, n = (csr_array((values, (unit, group)), shape=shape) for values in (score, np.ones(len(score))))
        ss, sn, nn = ((a.T @ b).toarray() for a, b in ((s, s), (s, n), (n, n)))
        return cls(ss, sn, nn, floats(np.bincount(n.indices)), float(np.count_nonzero(np.diff(n.indptr))))

    def merged(self, shares: Floats) -> "Products":
        """`shares` says which groups make up each new one. A new group's count of units is an upper bound."""
        ss, sn, nn = (shares @ each @ shares.swapaxes(-1, -2) for each in (self.ss, self.sn, self.nn))
        return Products(ss, sn, nn, np.minimum(shares @ self.count, self.in_all))

    def among(self, members: Indexes) -> "Products":
        block = (members[..., :, None], members[..., None, :])
        return Products(self.ss[block], self.sn[block], self.nn[block], self.count[members])

    def around(self, means: Floats) -> Floats:
        """The products of the units' residuals."""
        mixed = self.sn * means[..., None, :]
        return self.ss - mixed - mixed.swapaxes(-1, -2) + self.nn * _outer(means)

    def units(self, n: Floats) -> Floats:
        """Kish's count for each group: that many units of equal size would weigh the same."""
        return ratio(n**2, _diagonal(self.nn))

    def covariance(self, means: Floats, n: Floats) -> Floats:
        """The sandwich covariance of the groups' means. A group of one unit shows no variance."""
        units = self.units(n)
        scale = np.where(units > 1 + 1e-9, np.sqrt(np.abs(ratio(units, units - 1))) / n, 0)
        return self.around(means) * _outer(scale)


@dataclass(frozen=True)
class GroupSums:
    """All that the tests need to know of one run's responses."""

    n: Floats
    total: Floats
    squares: Floats
    by_cluster: Products
    by_rater: Products | None = None
    by_both: Products | None = None  # a unit is one rater's responses in one cluster

    @classmethod
    def of(cls, group: ArrayLike, cluster: ArrayLike, score: ArrayLike, rater: ArrayLike | None = None) -> "GroupSums":
        """From one entry for each response. Groups stand in sorted order; clusters and raters are numbers from 0."""
        labels, groups = np.unique(np.asarray(group), return_inverse=True)
        score, units = floats(score), [np.asarray(cluster, dtype=np.intp)]
        if rater is not None:
            raters = np.asarray(rater, dtype=np.intp)
            units += [raters, np.unique(units[0] * (raters.max() + 1) + raters, return_inverse=True)[1]]
        n, total, squares = (floats(np.bincount(groups, each)) for each in (None, score, score**2))
        return cls(n, total, squares, *(Products.of(unit, groups, score, len(labels)) for unit in units))

    def among(self, members: Indexes) -> "GroupSums":
        """A problem for each row of `members`, which holds positions of groups."""
        rated = (each and each.among(members) for each in (self.by_rater, self.by_both))
        return GroupSums(
            self.n[members], self.total[members], self.squares[members], self.by_cluster.among(members), *rated
        )

    def against_rest(self) -> "GroupSums":
        """A problem for each group: itself, and all others together."""
        own = np.eye(len(self.n))
        shares = np.stack([own, 1 - own], axis=1)
        rated = (each and each.merged(shares) for each in (self.by_rater, self.by_both))
        return GroupSums(
            shares @ self.n, shares @ self.total, shares @ self.squares, self.by_cluster.merged(shares), *rated
        )

    @property
    def means(self) -> Floats:
        return self.total / self.n

    def raters(self, weights: Floats) -> Raters:
        """Their part in some contrasts: each covariance matrix of the means is summed with these weights."""
        if self.by_rater is None or self.by_both is None:
            return Raters.none()
        variance, overlap = (
            (weights * each.covariance(self.means, self.n)).sum(axis=(-1, -2)) for each in (self.by_rater, self.by_both)
        )
        count, groups = self.n.sum(axis=-1) ** 2 / self.by_rater.nn.sum(axis=(-1, -2)), self.n.shape[-1]
        # Degrees of freedom: if every rater sees every group, and if each sees one.
        crossed, nested = self.by_rater.units(self.n).sum(axis=-1) - groups - (count - 1), count - groups
        return Raters(variance, overlap, np.maximum(crossed, nested) + 1)


def cluster_p(sums: GroupSums) -> Floats:
    """A chi-square test of equal means, after Rao and Scott (1981). It is NaN if all scores are the same.

    Along every contrast the variance is the larger of two: the one pooled over groups as if they were alike, and each
    group's own sandwich. The first alone fails if groups are unlike; the second, if a group has few clusters or hits.
    """
    pooled, spread = _pooled_covariance(sums)
    root = np.sqrt(sums.n)
    contrasts = np.eye(root.shape[-1]) - _outer(root) / sums.n.sum(axis=-1)[..., None, None]

    def of_contrasts(covariance: Floats) -> Floats:
        return contrasts @ (covariance * _outer(root)) @ contrasts

    unanimous = np.eye(root.shape[-1]) * _unanimous_variance(sums, spread)[..., None]
    pooled, own = of_contrasts(pooled), of_contrasts(sums.by_cluster.covariance(sums.means, sums.n) + unanimous)
    excess, axes = np.linalg.eigh(own - pooled)
    variances, axes = np.linalg.eigh(pooled + (axes * np.maximum(excess, 0)[..., None, :]) @ axes.swapaxes(-1, -2))
    weights = np.where(variances > 1e-9 * spread[..., None], ratio(1, variances), 0)
    inverse = (axes * weights[..., None, :]) @ axes.swapaxes(-1, -2)
    deviations = root * (sums.means - (sums.total.sum(axis=-1) / sums.n.sum(axis=-1))[..., None])
    statistic = np.einsum("...i,...ij,...j->...", deviations, inverse, deviations)
    size = root.shape[-1] - 1
    return np.where(spread > 1e-12, two_source_p(statistic, size, sums.raters(inverse * _outer(root) / size)), np.nan)


def cluster_residuals(sums: GroupSums) -> Floats:
    """The signed z of each group's test against the rest, which for independent items is its adjusted residual."""
    from scipy.special import ndtri

    pairs = sums.against_rest()
    return np.copysign(ndtri(np.maximum(cluster_p(pairs), 1e-300) / 2), pairs.means[:, 0] - pairs.means[:, 1])


def clustered_test(p: float) -> Test:
    return Test(p, "undefined: every answer has the same score" if math.isnan(p) else "cluster-robust chi-square")


def _unanimous_variance(sums: GroupSums, spread: Floats) -> Floats:
    """For the mean of a group whose scores are all one rare score, which the normal limit would make far too sure.

    Cantelli's inequality bounds the chance of that score, and for right or wrong gives its share exactly. With this
    variance, the group's z is that of all its clusters having the score by chance.
    """
    from scipy.special import ndtri_exp

    squared = (sums.means - (sums.total.sum(axis=-1) / sums.n.sum(axis=-1))[..., None]) ** 2
    rare = (sums.squares / sums.n - sums.means**2 < 1e-12) & (squared > spread[..., None]) & (spread[..., None] > 0)
    chance = np.where(rare, ratio(spread[..., None], spread[..., None] + squared), 0.5)
    return rare * squared / ndtri_exp(sums.by_cluster.count * np.log(chance) - math.log(2)) ** 2


def _pooled_covariance(sums: GroupSums) -> tuple[Floats, Floats]:
    """Of the means, if all groups shared one mean and one pattern of correlation; and the variance of one score."""
    n, nn = sums.n, sums.by_cluster.nn
    responses = n.sum(axis=-1)
    mean = sums.total.sum(axis=-1) / responses
    spread = np.maximum(sums.squares.sum(axis=-1) / responses - mean**2, 0)
    products = sums.by_cluster.around(np.broadcast_to(mean[..., None], n.shape))
    same, same_pairs = _diagonal(products).sum(axis=-1), _diagonal(nn).sum(axis=-1)
    every, every_pair = products.sum(axis=(-1, -2)), nn.sum(axis=(-1, -2))
    # The covariance of two scores of one cluster: in the same group, and in different groups.
    within = np.maximum(np.fmin(ratio(same - responses * spread, same_pairs - responses), spread), 0)
    across = np.clip(np.nan_to_num(ratio(every - same, every_pair - same_pairs)), -spread, within)
    # A test's level has less room than an interval's coverage, so it takes the evidence at half its weight.
    doubt = np.sqrt(unseen(mean, responses, sums.by_cluster.count.sum(axis=-1), same_pairs))
    within = within + doubt * (spread - within)
    diagonal = spread[..., None] * n + within[..., None] * (_diagonal(nn) - n)
    covariance = np.where(np.eye(n.shape[-1], dtype=bool), diagonal[..., None], across[..., None, None] * nn)
    # Residuals around an estimated mean are too small, the more so the fewer the clusters.
    scale = np.nan_to_num(ratio(responses**2, responses**2 - every_pair), nan=1)
    return covariance * scale[..., None, None] / _outer(n), spread


def cluster_interval(sums: GroupSums) -> tuple[Floats, Floats]:
    """For the first of two groups' means minus the second: Newcombe's (1998) interval at their effective sizes.

    It allows for the correlation that shared clusters bring, and for what raters add.
    """
    means, n, products = sums.means, sums.n, sums.by_cluster
    moments = Moments(products.count, _diagonal(products.ss), _diagonal(products.sn), _diagonal(products.nn))
    size = clustered_size(means, n, sums.squares, moments)
    covariance = products.covariance(means, n)
    scale = _diagonal(covariance).prod(axis=-1)
    correlation = np.clip(np.where(scale > 1e-24, ratio(covariance[..., 0, 1], np.sqrt(np.abs(scale))), 0), -1, 1)
    # A positive correlation narrows the interval, so it is trusted only as far as there are clusters to show it.
    clusters = products.units(n).min(axis=-1)
    correlation = np.minimum(correlation, correlation * np.maximum(1 - 3 / clusters, 0))
    low, high = newcombe(means[..., 0], size[..., 0], means[..., 1], size[..., 1], correlation)
    margin = Z * np.sqrt(sums.raters(np.array([[1.0, -1], [-1, 1]])).excess())
    gap = means[..., 0] - means[..., 1]
    return np.maximum(gap - np.hypot(gap - low, margin), -1), np.minimum(gap + np.hypot(high - gap, margin), 1)


def _diagonal(matrices: Floats) -> Floats:
    return np.diagonal(matrices, axis1=-2, axis2=-1)


def _outer(vectors: Floats) -> Floats:
    return vectors[..., :, None] * vectors[..., None, :]
