"""A model beside people, answer by answer: do they err on the same items, and do they have the same gaps?"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .intervals import Floats, floats, ratio, two_way_variance
from .sandwich import Estimate, Spread, effective_df, one_way, two_source

Codes = NDArray[np.int64]

FEWEST_ITEMS = 30  # for a kappa of one pair of observers


def _kappa(n: Floats, a: Floats, b: Floats, both: Floats) -> Floats:
    """From the sums of two observers' scores and of their product: 1 - disagreement / disagreement by chance."""
    chance = a + b - 2 * ratio(a * b, n)
    return 1 - ratio(a + b - 2 * both, np.where(chance > 1e-9, chance, 0))


def _rare_pictures(score: Floats, picture: Codes) -> int:
    """The pictures that show the rarer of right and wrong. All evidence is in those, so they bound the df."""
    above = score > score.mean()
    return min(int(np.count_nonzero(np.bincount(picture[side]))) for side in (above, ~above))


def mean_kappa(a: Floats, b: Floats, pair: Codes, picture: Codes, raters: Sequence[Codes]) -> Estimate:
    """Error consistency (Geirhos, Meding and Wichmann 2020): Cohen's kappa on right and wrong, averaged over pairs.

    An entry is one item as one pair of observers answered it; `raters` names the one or two people in that pair.
    The interval is a linearised jackknife, clustered by picture and by rater.
    """
    terms = (np.ones(len(a)), a, b, a * b)
    sums = [floats(np.bincount(pair, term)) for term in terms]
    kappas = _kappa(*sums)
    if not (pairs := int(np.isfinite(kappas).sum())):
        return Estimate(why="every answer has the same score")
    mean, own = float(np.nanmean(kappas)), kappas[pair]
    without = _kappa(*(total[pair] - term for total, term in zip(sums, terms, strict=True)))
    influence = (np.nan_to_num(own - without) + np.nan_to_num(own - mean) / sums[0][pair]) / pairs
    df = min(effective_df(influence, picture), _rare_pictures(a, picture), _rare_pictures(b, picture))
    spread = Spread(one_way(influence, picture).variance, df)
    by_rater = one_way(np.tile(influence, len(raters)), np.concatenate(raters))
    if by_rater.df >= len(raters):
        variances = map(floats, (spread.variance, by_rater.variance, len(raters) * (influence**2).sum()))
        spread = Spread(float(two_way_variance(*variances)), min(spread.df, by_rater.df))
    found = spread.around(mean)
    low, high = np.clip([found.low, found.high], -1, 1).tolist()
    return Estimate(mean, low, high, found.p, found.why)


def gap_difference(lead: Floats, weight: Floats, first: NDArray[np.bool_], picture: Codes, rater: Codes) -> Estimate:
    """How much a model's lead over people differs between the first group of items and the others.

    An entry is one person's answer: the model's score minus theirs, with weights that add up to 1 in each item.
    The variance is never below the pooled one, as a small group can show none by chance.
    """
    groups = (first, ~first)
    sizes = [float(weight[group].sum()) for group in groups]
    means = [float(weight[group] @ lead[group]) / size for group, size in zip(groups, sizes, strict=True)]
    df = min(int(np.count_nonzero(np.bincount(picture[group]))) for group in groups) - 1
    if df < 1:
        return Estimate(means[0] - means[1], why="a group has a single picture")
    residual = weight * (lead - np.where(first, *means))
    scales = [1 / math.sqrt(size * (size - 1)) for size in sizes]
    influence = residual * np.where(first, scales[0], -scales[1])
    pooled = one_way(residual, picture).variance / (sizes[0] * sizes[1])
    pictures = Spread(max(one_way(influence, picture).variance, pooled), df)
    return two_source(means[0] - means[1], pictures, one_way(influence, rater), float((influence**2).sum()))
