"""Items on which weak runs do better than strong ones."""

import numpy as np
from numpy.typing import NDArray

from .intervals import Floats, ratio

LEVEL = 0.005
LEAST_LEAD = 0.5  # the share of weak runs that are right, less that of strong runs

Whole = NDArray[np.int64]


def reversals(strong_right: Whole, strong: Whole, weak_right: Whole, weak: Whole) -> tuple[NDArray[np.bool_], float]:
    """Which items are reversed, and how many would be by chance. Each argument counts runs, for every item.

    Given how many runs solve an item, the strong ones among them follow Fisher's noncentral hypergeometric law,
    however hard the item is. Its odds ratio is Mantel and Haenszel's over all items, and at least 1.
    """
    from scipy.special import comb

    runs = np.maximum(strong + weak, 1)
    ahead, behind = strong_right * (weak - weak_right) / runs, weak_right * (strong - strong_right) / runs
    odds = max((ahead.sum() + 0.5) / (behind.sum() + 0.5), 1)
    margins, which = np.unique(np.stack([strong, weak, strong_right + weak_right]), axis=1, return_inverse=True)
    s, w, right = margins[..., None]
    k = np.arange(strong.max(initial=0) + 1)
    with np.errstate(divide="ignore"):
        logs = np.log(comb(s, k) * comb(w, right - k)) + k * np.log(odds)
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    chance: Floats = weights / weights.sum(axis=1, keepdims=True)
    flagged = (chance.cumsum(axis=1) <= LEVEL) & (ratio(right - k, w) - ratio(k, s) >= LEAST_LEAD)
    return flagged[which, strong_right], float((chance * flagged).sum(axis=1)[which].sum())
