"""Corrections for multiple tests."""

import numpy as np
from numpy.typing import ArrayLike

from ..data.selection import Correction
from .intervals import Floats, floats

NAMES: dict[Correction, str] = {
    "holm": "Holm's correction",
    "bonferroni": "Bonferroni's correction",
    "bh": "The Benjamini-Hochberg correction",
    "none": "no correction",
}


def adjust(p_values: ArrayLike, method: Correction) -> Floats:
    """Adjusted p values for one family. An undefined p stays undefined, and is no member of the family."""
    p = floats(p_values)
    size = int(np.count_nonzero(~np.isnan(p)))
    order = np.argsort(p)[:size]
    ranks = np.arange(1, size + 1)
    adjusted = p.copy()
    if method == "bonferroni":
        adjusted *= size
    elif method == "holm":
        adjusted[order] = np.maximum.accumulate(p[order] * (size + 1 - ranks))
    elif method == "bh":
        adjusted[order] = np.minimum.accumulate((p[order] * size / ranks)[::-1])[::-1]
    return np.minimum(adjusted, 1)
