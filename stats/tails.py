"""P values for statistics that are sums over clusters."""

import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats, Raters, floats, ratio

_ENUMERATED = 12  # clusters, up to which every pattern of signs is tried


def two_source_p(statistic: Floats, size: int, raters: Raters) -> Floats:
    """The tail of a chi-square `statistic` on `size` degrees of freedom, whose variance left out raters.

    Their variances are given as shares of that one. As in Banerjee's (1961) test, p is the level at which each source's
    share of its own critical value adds up to the statistic; that holds with two raters, unlike Satterthwaite's rule.
    """
    from scipy.special import chdtrc, chdtri, fdtrc

    statistic, share, overlap, count = np.broadcast_arrays(statistic, raters.variance, raters.overlap, raters.count)
    p = np.array(chdtrc(size, np.maximum(statistic, 0)))
    if (rated := share > 1e-12).any():
        statistic, share, df = statistic[rated], share[rated] * size, np.maximum(count[rated] - 1, 1)
        rest = np.maximum(1 - overlap[rated], 1e-12)
        low, high = np.zeros_like(statistic), statistic / share
        for _ in range(50):
            f = (low + high) / 2
            beyond = rest * chdtri(size, fdtrc(size, df, f)) + share * f > statistic
            low, high = np.where(beyond, low, f), np.where(beyond, f, high)
        p[rated] = np.maximum(p[rated], fdtrc(size, df, low))
    return p


def sign_flip_p(sums: Floats, raters: Raters, padding: ArrayLike = 0) -> Floats:
    """For each row of clusters' sums: how often random signs would give a total as far from zero.

    Exact where few sums are not zero, and by the normal limit elsewhere. `padding` and the raters' variances add to
    the variance of the total, and can only raise p.
    """
    total, variance = np.abs(sums.sum(axis=1)), np.einsum("ij,ij->i", sums, sums) + floats(padding)
    statistic, share, overlap = (
        np.nan_to_num(ratio(each, variance)) for each in (total**2, raters.variance, raters.overlap)
    )
    p = two_source_p(statistic, 1, Raters(share, overlap, raters.count))
    few = np.flatnonzero(np.count_nonzero(sums, axis=1) <= _ENUMERATED)
    if len(few):
        largest = np.sort(np.abs(sums[few]), axis=1)[:, -_ENUMERATED:]
        width = largest.shape[1]
        signs = (np.arange(2 ** (width - 1)) >> np.arange(width)[:, None] & 1) * 2.0 - 1
        exact = (np.abs(largest @ signs) >= total[few, None] - 1e-9).mean(axis=1)
        p[few] = np.where((share + floats(padding))[few] > 0, np.maximum(exact, p[few]), exact)
    return p
