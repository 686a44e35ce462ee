"""Does the chance of a right answer change with a number, such as a reply's length or a trial's place?"""

import math

import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats, floats
from .sandwich import Estimate, Spread, crossed, effective_df, one_way

_MOST_STEPS = 100


def odds_ratio(
    x: ArrayLike, total: ArrayLike, n: ArrayLike, picture: ArrayLike | None = None, rater: ArrayLike | None = None
) -> Estimate:
    """Per unit of x, by logistic regression. An entry is `n` responses at one x whose scores add up to `total`.

    Without `picture`, responses are independent and right or wrong. With it, the errors are cluster-robust, and grow
    with each picture's leverage as in a jackknife; for whole scores they are never smaller than without it.
    """
    x, total, n = floats(x), floats(total), floats(n)
    if why := _why_undefined(x, total, n):
        return Estimate(why=why)
    scale = math.sqrt(np.average((x - np.average(x, weights=n)) ** 2, weights=n))
    design = np.column_stack([np.ones(len(x)), (x - np.average(x, weights=n)) / scale])
    if (fit := _fit(design, total, n)) is None:
        return Estimate(why="the fit does not settle")
    slope, chance, covariance = fit
    spread = Spread(covariance[1, 1])
    if picture is not None:
        pull, codes = design @ covariance[1], np.asarray(picture, dtype=np.int64)
        leverage = np.bincount(codes, n * chance * (1 - chance) * pull**2) / covariance[1, 1]
        influence = (total - n * chance) * pull / np.maximum(1 - leverage, 0.01)[codes]
        robust = crossed(influence, picture, rater)
        floor = spread.variance if (total % 1 == 0).all() else 0
        spread = Spread(max(robust.variance, floor), min(robust.df, effective_df(influence, picture)))
    found = spread.around(slope)
    with np.errstate(over="ignore"):
        value, low, high = np.exp(np.array([found.value, found.low, found.high]) / scale).tolist()
    return Estimate(value, low, high, found.p, found.why)


def _why_undefined(x: Floats, total: Floats, n: Floats) -> str:
    right, wrong = x[total > 0], x[total < n]
    if not len(x):
        return "nothing is scored"
    if x.min() == x.max():
        return "it never varies"
    if not len(right) or not len(wrong):
        return "every answer has the same score"
    return "right and wrong do not overlap" if right.min() >= wrong.max() or wrong.min() >= right.max() else ""


def _fit(design: Floats, total: Floats, n: Floats) -> tuple[float, Floats, Floats] | None:
    """Newton's method, with steps halved while they lower the likelihood: slope, fitted chances and covariance."""

    def likelihood(weights: Floats) -> float:
        logits = design @ weights
        return float(total @ logits - n @ np.logaddexp(0, logits))

    weights = np.array([math.log(total.sum() / (n - total).sum()), 0])
    for _ in range(_MOST_STEPS):
        chance = (1 + np.tanh(design @ weights / 2)) / 2
        covariance = np.linalg.pinv((design.T * (n * chance * (1 - chance))) @ design)
        step = covariance @ design.T @ (total - n * chance)
        if np.abs(step).max() < 1e-9:
            return float(weights[1]), chance, floats(covariance)
        while np.abs(step).max() > 1e-3 and likelihood(weights + step) < likelihood(weights):
            step /= 2
        weights = weights + step
    return None


def trend_test(x: ArrayLike, score: ArrayLike) -> Estimate:
    """Cochran and Armitage's z, with x as the scores and no continuity correction. It assumes independence."""
    x, score = floats(x), floats(score)
    if not len(x) or np.ptp(x) == 0 or np.ptp(score) == 0:
        return Estimate(why="nothing varies")
    return Spread(1).around(float(np.corrcoef(x, score)[0, 1]) * math.sqrt(len(x)))


def within_slope(products: ArrayLike, squares: ArrayLike, picture: ArrayLike) -> Estimate:
    """The least-squares slope with an intercept for each item, from each item's centred sums of xy and x².

    Only items whose score varies with x carry evidence, so they set the degrees of freedom.
    """
    products, squares, codes = floats(products), floats(squares), np.asarray(picture)
    if squares.sum() < 1e-12:
        return Estimate(why="no item has repeats that differ in length")
    slope = float(products.sum() / squares.sum())
    spread = one_way((products - slope * squares) / squares.sum(), codes)
    return Spread(spread.variance, len(np.unique(codes[np.abs(products) > 1e-12])) - 1).around(slope)
