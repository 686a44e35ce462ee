"""Agreement beyond chance between two judges. Counts are ordered: both accept, only a, only b, neither."""

import numpy as np
from numpy.typing import ArrayLike

from .intervals import ALPHA, Floats, floats, ratio
from .resampling import DRAWS, generator


def _chance(counts: Floats) -> tuple[Floats, Floats, Floats]:
    """Each judge's rate of acceptance, and how often they would disagree by chance."""
    shares = ratio(counts, counts.sum(axis=-1, keepdims=True))
    a, b = shares[..., 0] + shares[..., 1], shares[..., 0] + shares[..., 2]
    return a, b, a * (1 - b) + b * (1 - a)


def kappa(counts: ArrayLike) -> Floats:
    """Cohen's (1960) kappa; undefined if both judges always give the same one verdict."""
    counts = floats(counts)
    return 1 - ratio(ratio(counts[..., 1] + counts[..., 2], counts.sum(axis=-1)), _chance(counts)[2])


def influences(counts: ArrayLike) -> Floats:
    """Of a reply in each of the four cells: kappa varies as the mean of these does (the delta method)."""
    a, b, chance = (each[..., None] for each in _chance(floats(counts)))
    by_a, by_b = np.array([1, 1, 0, 0]), np.array([1, 0, 1, 0])
    on_chance = by_a * (1 - 2 * b) + by_b * (1 - 2 * a)
    return ratio((1 - kappa(counts))[..., None] * on_chance - (by_a != by_b), chance)


def kappa_variance(counts: ArrayLike) -> Floats:
    """For independent replies (Fleiss, Cohen and Everitt, 1969)."""
    counts, values = floats(counts), influences(counts)
    n = counts.sum(axis=-1)
    mean = ratio((counts * values).sum(axis=-1), n)
    return ratio((counts * (values - mean[..., None]) ** 2).sum(axis=-1), n**2)


def scaled_influences(counts: ArrayLike) -> tuple[Floats, Floats]:
    """The influences scaled to lie from 0 to 1, so that they can be tallied like scores; and their former span."""
    values = np.nan_to_num(influences(counts))
    span = np.ptp(values, axis=-1)
    return np.nan_to_num(ratio(values - values.min(axis=-1, keepdims=True), span[..., None])), span


def kappa_size(counts: ArrayLike, mean: Floats, effective_n: Floats, otherwise: Floats) -> Floats:
    """The effective sample size of kappa, from the mean and effective size of its replies' scaled influences."""
    n, independent = floats(counts).sum(axis=-1), kappa_variance(counts)
    clustered = scaled_influences(counts)[1] ** 2 * ratio(mean * (1 - mean), effective_n)
    return np.where(independent > 1e-15, np.fmin(n * ratio(independent, clustered), n), otherwise)


def kappa_interval(counts: ArrayLike, effective_n: ArrayLike) -> tuple[Floats, Floats]:
    """Jeffreys' interval for each row of counts, scaled to its effective size and stretched to hold the estimate.

    Unlike Wald's, it keeps its width when a cell is empty, as when the judges always agree.
    """
    counts, value = floats(counts), kappa(counts)
    scaled = counts * ratio(effective_n, counts.sum(axis=-1))[..., None]
    draws = (kappa(generator().dirichlet(row + 0.5, DRAWS)) for row in scaled)
    low, high = floats([np.quantile(each, [ALPHA / 2, 1 - ALPHA / 2]) for each in draws]).reshape(-1, 2).T
    return np.minimum(low, value), np.maximum(high, value)
