"""Do groups differ, when responses come in clusters (repeats, shared pictures, raters) or carry partial credit?"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .contingency import Test, chi2_tail
from .intervals import Floats, floats
from .resampling import resampled_p

# With this many clusters in every group, the resampling distribution is as good as its chi-square limit.
_LARGE_GROUP = 200


def cluster_test(group: ArrayLike, cluster: ArrayLike, total: ArrayLike, n: ArrayLike) -> Test:
    """One entry for each cluster in each group: its number of responses, and the sum of their scores."""
    groups = np.unique(np.asarray(group), return_inverse=True)[1]
    clusters = np.unique(np.asarray(cluster), return_inverse=True)[1]
    if groups.max() == 0:
        return Test(math.nan, "undefined: one group")
    total, n = floats(total), floats(n)
    residuals = total - n * total.sum() / n.sum()
    if np.abs(residuals).max() < 1e-9:
        return Test(math.nan, "undefined: every cluster has the same mean score")
    large = bool(np.bincount(groups).min() >= _LARGE_GROUP)
    if clusters.max() + 1 == len(clusters) and not large:
        return Test(_permute(groups, residuals), "cluster permutation")

    # Each cluster's contribution to each group's excess of score, allowing for the estimated common mean.
    table = np.zeros((clusters.max() + 1, groups.max() + 1))
    table[clusters, groups] = residuals
    table -= np.outer(table.sum(axis=1), np.bincount(groups, n) / n.sum())
    basis, lengths, _ = np.linalg.svd(table, full_matrices=False)
    basis = basis[:, lengths > 1e-9 * lengths[0]]
    observed = float((basis.sum(axis=0) ** 2).sum())
    if large:
        return Test(chi2_tail(observed, basis.shape[1]), "cluster score")

    def flip(rng: np.random.Generator, size: int) -> Floats:
        signs = rng.integers(0, 2, (size, len(basis)), dtype=np.int8) * 2.0 - 1
        return ((signs @ basis) ** 2).sum(axis=1)

    return Test(resampled_p(observed, flip, len(basis)), "cluster sign-flip")


def _permute(groups: NDArray[np.intp], residuals: Floats) -> float:
    """Each cluster lies in one group: shuffle whole clusters among the groups."""
    sizes = np.bincount(groups)
    starts = np.cumsum(sizes) - sizes

    def shuffle(rng: np.random.Generator, size: int) -> Floats:
        shuffled = rng.permuted(np.broadcast_to(residuals, (size, len(residuals))), axis=1)
        return (np.add.reduceat(shuffled, starts, axis=1) ** 2 / sizes).sum(axis=1)

    return resampled_p(float((np.bincount(groups, residuals) ** 2 / sizes).sum()), shuffle, len(residuals))
