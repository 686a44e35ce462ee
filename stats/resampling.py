"""Seeded resampling."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats, floats, ratio

DRAWS = 9_999
_CELLS = 2_000_000  # of one batch, which bounds memory
_ENUMERATED = 12  # clusters, up to which every pattern of signs is tried


def generator() -> np.random.Generator:
    """The same stream for every test, so that a p value does not depend on what else was computed."""
    return np.random.default_rng(20_260_101)


def resampled_p(observed: float, draw: Callable[[np.random.Generator, int], Floats], width: int) -> float:
    """The share of draws at least as large as observed, itself counted. One draw fills `width` cells."""
    rng, batch = generator(), max(_CELLS // width, 1)
    threshold = observed - 1e-9 * max(abs(observed), 1)
    sizes = [min(batch, DRAWS - done) for done in range(0, DRAWS, batch)]
    return (1 + sum(int(np.count_nonzero(draw(rng, size) >= threshold)) for size in sizes)) / (DRAWS + 1)


def sign_flip_p(sums: Floats, rater_variance: ArrayLike = 0, raters: ArrayLike = 0) -> Floats:
    """For each row of clusters' sums: how often random signs would give a total as far from zero.

    Exact where few sums are not zero, and by the normal limit elsewhere. Variance that raters add to the total can
    only raise p.
    """
    from scipy.special import ndtr

    total, variance = np.abs(sums.sum(axis=1)), np.einsum("ij,ij->i", sums, sums)
    p = np.where(variance > 0, 2 * ndtr(-ratio(total, np.sqrt(variance))), 1.0)
    few = np.flatnonzero(np.count_nonzero(sums, axis=1) <= _ENUMERATED)
    if len(few):
        largest = np.sort(np.abs(sums[few]), axis=1)[:, -_ENUMERATED:]
        width = largest.shape[1]
        signs = (np.arange(2 ** (width - 1)) >> np.arange(width)[:, None] & 1) * 2.0 - 1
        p[few] = (np.abs(largest @ signs) >= total[few, None] - 1e-9).mean(axis=1)
    added, raters = np.broadcast_to(floats(rater_variance), p.shape), np.broadcast_to(floats(raters), p.shape)
    rated = added > 0
    p[rated] = np.maximum(p[rated], _two_source_p(total[rated], variance[rated], added[rated], raters[rated] - 1))
    return p


def _two_source_p(total: Floats, known: Floats, estimated: Floats, df: Floats) -> Floats:
    """Banerjee's (1961) test: the level at which total² = z² known + t² estimated. It holds even with two raters."""
    from scipy.special import ndtri, stdtr

    low, high = np.zeros_like(total), total / np.sqrt(estimated)
    for _ in range(50 if len(total) else 0):
        t = (low + high) / 2
        beyond = ndtri(stdtr(df, -t)) ** 2 * known + t**2 * estimated > total**2
        low, high = np.where(beyond, low, t), np.where(beyond, t, high)
    return 2 * stdtr(df, -low)
