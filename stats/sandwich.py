"""Standard errors from each observation's influence on an estimate, where observations share pictures or raters."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .intervals import ALPHA, Floats, Z, floats, two_way_variance


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval and two-sided p. `why` is the reason for what is undefined."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    why: str = ""


@dataclass(frozen=True)
class Spread:
    variance: float
    df: float = math.inf

    def around(self, value: float) -> Estimate:
        """The Wald interval and test, on the t distribution."""
        from scipy.special import ndtr, stdtr, stdtrit

        if not (self.variance > 1e-20 and self.df >= 1):
            return Estimate(value, why="too little varies for an interval")
        error, normal = math.sqrt(self.variance), math.isinf(self.df)
        half = error * (Z if normal else float(stdtrit(self.df, 1 - ALPHA / 2)))
        tail = ndtr(-abs(value) / error) if normal else stdtr(self.df, -abs(value) / error)
        return Estimate(value, value - half, value + half, 2 * float(tail))


def two_source(value: float, pictures: Spread, raters: Spread, overlap: float) -> Estimate:
    """Banerjee's (1961) interval and test: each source of variance is weighed by its own t, so a few raters cost only
    as much as they vary. `overlap` is the part of the raters' variance that the pictures' already holds.
    """
    from scipy.special import stdtr, stdtrit

    alone = pictures.around(value)
    if alone.why or not raters.variance > 1e-20:
        return alone

    def half(t: float) -> float:
        own = float(stdtrit(pictures.df, max(float(stdtr(raters.df, -t)), 1e-100)))
        return math.sqrt(own**2 * max(pictures.variance - overlap, 0) + t**2 * raters.variance)

    low, high = 0.0, abs(value) / math.sqrt(raters.variance)
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (low, middle) if half(middle) > abs(value) else (middle, high)
    margin = max(half(float(stdtrit(raters.df, 1 - ALPHA / 2))), alone.high - value)
    return Estimate(value, value - margin, value + margin, max(alone.p, 2 * float(stdtr(raters.df, -low))))


def one_way(influence: Floats, cluster: ArrayLike) -> Spread:
    """The cluster-robust variance, scaled by G / (G - 1). Clusters are whole numbers from 0 up."""
    codes = np.asarray(cluster, dtype=np.int64)
    clusters = int(np.count_nonzero(np.bincount(codes)))
    if clusters < 2:
        return Spread(math.nan, 0)
    return Spread(float((np.bincount(codes, influence) ** 2).sum()) * clusters / (clusters - 1), clusters - 1)


def effective_df(influence: Floats, cluster: ArrayLike) -> float:
    """Satterthwaite's degrees of freedom for that variance: few, if a few clusters make up most of it."""
    codes = np.asarray(cluster, dtype=np.int64)
    squares = np.bincount(codes, influence)[np.bincount(codes) > 0] ** 2
    scatter = float(((squares - squares.mean()) ** 2).sum())
    return min(2 * float(squares.sum()) ** 2 / scatter if scatter else math.inf, len(squares) - 1)


def crossed(influence: Floats, picture: ArrayLike, rater: ArrayLike | None = None) -> Spread:
    """Clustered by picture and by rater at once. Of a single rater, it speaks of that person alone."""
    by_picture = one_way(influence, picture)
    if rater is None or not by_picture.df or not (by_rater := one_way(influence, rater)).df:
        return by_picture
    variances = map(floats, (by_picture.variance, by_rater.variance, (influence**2).sum()))
    return Spread(float(two_way_variance(*variances)), min(by_picture.df, by_rater.df))
