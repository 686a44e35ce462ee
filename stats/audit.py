"""An accuracy corrected by a person's labels on a random sample of the judged replies."""

import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats, Z, floats, ratio, wilson

_HALVINGS = 50


def tango(up: ArrayLike, down: ArrayLike, n: ArrayLike) -> tuple[Floats, Floats]:
    """Tango's (1998) score interval for (up - down) / n, from the counts of the two kinds of discordant pair."""
    up, down, n = np.broadcast_arrays(floats(up), floats(down), floats(n))

    def rejected(shift: Floats) -> np.ndarray:
        linear = (2 * n - up + down) * shift - up - down
        root = np.sqrt(np.maximum(linear**2 + 8 * n * down * shift * (1 - shift), 0))
        falling = ratio(root - linear, 4 * n)  # the likeliest share of `down`, given this shift
        return (up - down - n * shift) ** 2 > Z**2 * n * (2 * falling + shift * (1 - shift))

    def limit(end: float) -> Floats:
        inside, outside = ratio(up - down, n), np.full(n.shape, end)
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            out = rejected(middle)
            inside, outside = np.where(out, inside, middle), np.where(out, middle, outside)
        return inside

    return limit(-1.0), limit(1.0)


def corrected(
    judged: ArrayLike, size: ArrayLike, effective: ArrayLike, up: ArrayLike, down: ArrayLike, n: ArrayLike
) -> tuple[Floats, Floats, Floats]:
    """The prediction-powered estimate (Angelopoulos and others, 2023) and its 95% interval.

    The judge's accuracy is `judged` on `size` replies, worth `effective` independent ones. Of these `n` are labelled:
    the labels raise the scores by `up` in all, and lower them by `down`. The paper has a normal interval and a sample
    apart from the judged replies. Here the variance is that of two-phase sampling,
    var(label) / size + (1 / n - 1 / size) var(label - score),
    and its parts are Wilson's and Tango's half-widths, squared and added as Newcombe does.
    """
    shift = ratio(floats(up) - floats(down), n)
    estimate = np.clip(floats(judged) + shift, 0, 1)
    unlabelled = np.maximum(1 - ratio(n, size), 0)
    below, above = (
        np.sqrt((whole - estimate) ** 2 + unlabelled * (sampled - shift) ** 2)
        for whole, sampled in zip(wilson(estimate, effective), tango(up, down, n), strict=True)
    )
    return estimate, np.clip(estimate - below, 0, 1), np.clip(estimate + above, 0, 1)
