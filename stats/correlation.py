"""Correlations with people's accuracy, and how high one could be."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import Floats, Z, floats, small_sample
from .resampling import generator
from .sandwich import Estimate, crossed

_MOST_SPLITS = 200
_SPLIT_CELLS = 200_000  # answers times splits; many answers need few splits


def correlation(
    x: ArrayLike, y: ArrayLike, picture: ArrayLike | None = None, rater: ArrayLike | None = None, ranked: bool = False
) -> Estimate:
    """Pearson's r with Fisher's interval, or Spearman's with Bonett and Wright's (2000); p is from t.

    Where pairs share a picture or a rater, n shrinks by the design effect of those clusters.
    """
    from scipy.special import stdtr

    x, y = (_ranks(floats(each)) if ranked else floats(each) for each in (x, y))
    if len(x) < 4:
        return Estimate(why="fewer than 4 items")
    if np.ptp(x) < 1e-12 or np.ptp(y) < 1e-12:
        return Estimate(why="every item has the same score")
    a, b = (floats((each - each.mean()) / each.std()) for each in (x, y))
    r, n = float(np.clip((a * b).mean(), -1, 1)), float(len(a))
    if 1 - abs(r) < 1e-12:
        return Estimate(r, why="a perfect correlation has no interval")
    if picture is not None and (rater is not None or len(np.unique(np.asarray(picture))) < n):
        influence = a * b - r * (a * a + b * b) / 2
        spread, single = crossed(influence, picture, rater), float((influence**2).sum())
        if not (spread.df and spread.variance > 0):
            return Estimate(r, why="too few independent items for an interval")
        sandwich = 3 + (n * (1 - r * r)) ** 2 / spread.variance  # the n at which Fisher's z has the robust variance
        n = min(n, n * single / spread.variance, sandwich) / float(small_sample(spread.df + 1))
    if n <= 3:
        return Estimate(r, why="too few independent items for an interval")
    half = Z * math.sqrt((1 + ranked * r * r / 2) / (n - 3))
    p = 2 * float(stdtr(n - 2, -abs(r) * math.sqrt((n - 2) / (1 - r * r))))
    return Estimate(r, math.tanh(math.atanh(r) - half), math.tanh(math.atanh(r) + half), p)


def _ranks(values: Floats) -> Floats:
    """Means of the same scores in another order can differ in their last bit, and are still tied."""
    _, place, ties = np.unique(values.round(12), return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - (ties - 1) / 2)[place]


def rest_means(item: NDArray[np.int64], score: Floats) -> Floats:
    """For each answer, the mean of the other answers to its item; NaN if there is none."""
    others = np.bincount(item)[item] - 1.0
    return (np.bincount(item, score)[item] - score) / np.where(others > 0, others, np.nan)


def noise_ceiling(item: ArrayLike, rater: ArrayLike, score: ArrayLike) -> float:
    """The square root of the Spearman-Brown reliability of item means, over seeded splits of each item's raters."""
    items = np.asarray(item, dtype=np.int64)
    shared = np.bincount(items)[items] > 1
    _, items, sizes = np.unique(items[shared], return_inverse=True, return_counts=True)
    raters, score = np.asarray(rater, dtype=np.int64)[shared], floats(score)[shared]
    if len(sizes) < 4:
        return math.nan
    rng, starts, totals = generator(), np.cumsum(sizes) - sizes, np.bincount(items, score)
    in_first = np.arange(len(items)) - np.repeat(starts, sizes) < np.repeat(sizes // 2, sizes)
    halves: list[float] = []
    for _ in range(min(max(_SPLIT_CELLS // len(items), 2), _MOST_SPLITS)):
        shuffled = score[np.argsort(items + rng.random(raters.max() + 1)[raters])]
        sums = np.add.reduceat(shuffled * in_first, starts)
        first, second = sums / (sizes // 2), (totals - sums) / (sizes - sizes // 2)
        if np.ptp(first) > 1e-12 and np.ptp(second) > 1e-12:
            halves.append(float(np.corrcoef(first, second)[0, 1]))
    half = float(np.mean(halves)) if halves else math.nan
    return math.sqrt(2 * half / (1 + half)) if half > 0 else math.nan
