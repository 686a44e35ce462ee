"""Means of a measure, and the share of one excess that another keeps."""

import numpy as np
from numpy.typing import ArrayLike

from .intervals import ALPHA, Floats, Z, floats, ratio


def t_summary(mean: ArrayLike, error: ArrayLike, units: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The 95% interval of a mean of independent units, and the p value against 0. Undefined without variance."""
    from scipy.special import stdtr, stdtrit

    mean, df = floats(mean), np.maximum(floats(units) - 1, 1)
    error = np.where((floats(units) > 1) & (floats(error) > 0), floats(error), np.nan)
    half = stdtrit(df, 1 - ALPHA / 2) * error
    return mean - half, mean + half, 2 * stdtr(df, -np.abs(mean / error))


def fieller(top: Floats, bottom: Floats, var_top: Floats, var_bottom: Floats, cov: Floats) -> tuple[Floats, Floats]:
    """Fieller's (1954) 95% interval for top / bottom; undefined where the bottom may be 0."""
    a, b, c = bottom**2 - Z**2 * var_bottom, top * bottom - Z**2 * cov, top**2 - Z**2 * var_top
    a = np.where(a > 0, a, np.nan)
    root = np.sqrt(np.maximum(b**2 - a * c, 0))
    return ratio(b - root, a), ratio(b + root, a)
