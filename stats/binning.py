"""Bins of about equal size that never split a tie."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import floats


def tied_bins(sizes: ArrayLike, bins: int) -> NDArray[np.int64]:
    """The bin, from 0, of each distinct value in rising order, given how often each occurs. Ties can leave fewer."""
    sizes = floats(sizes)
    middles = (np.cumsum(sizes) - sizes / 2) / max(sizes.sum(), 1)
    return np.unique(np.floor(middles * bins), return_inverse=True)[1].astype(np.int64)
