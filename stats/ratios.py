"""An interval for a ratio of two sums of counts, such as view switches over goals reached."""

import numpy as np

from .intervals import Floats, Z, ratio, small_sample


def ratio_interval(estimate: Floats, variance: Floats, clusters: Floats) -> tuple[Floats, Floats]:
    """The delta method on the log scale, with Student's t. Undefined where the data shows no variance."""
    error = ratio(np.sqrt(np.where(variance > 0, variance, np.nan) * small_sample(clusters)), estimate)
    return estimate * np.exp(-Z * error), estimate * np.exp(Z * error)
