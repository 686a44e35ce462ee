"""Seeded resampling."""

from collections.abc import Callable

import numpy as np

from .intervals import Floats

DRAWS = 9_999
_CELLS = 2_000_000  # of one batch, which bounds memory


def generator() -> np.random.Generator:
    """The same stream for every test, so that a p value does not depend on what else was computed."""
    return np.random.default_rng(20_260_101)


def resampled_p(observed: float, draw: Callable[[np.random.Generator, int], Floats], width: int) -> float:
    """The share of draws at least as large as observed, itself counted. One draw fills `width` cells."""
    rng, batch = generator(), max(_CELLS // width, 1)
    threshold = observed - 1e-9 * max(abs(observed), 1)
    sizes = [min(batch, DRAWS - done) for done in range(0, DRAWS, batch)]
    return (1 + sum(int(np.count_nonzero(draw(rng, size) >= threshold)) for size in sizes)) / (DRAWS + 1)
