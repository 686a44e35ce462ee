"""Do two runs differ on the same items? Everything here takes many pairs of runs at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import Z_POWER, Floats, Raters, Z, design_size, floats, ratio
from .tails import sign_flip_p


def mcnemar_mid_p(only_a: ArrayLike, only_b: ArrayLike) -> Floats:
    """McNemar's test, two-sided, counting half of the observed table (Fagerland, Lydersen and Laake, 2013)."""
    from scipy.special import betainc

    least, most = np.minimum(floats(only_a), floats(only_b)), np.maximum(floats(only_a), floats(only_b))
    at_most = betainc(np.maximum(most, 1), least + 1, 0.5)
    under = np.where(least > 0, betainc(most + 1, np.maximum(least, 1), 0.5), 0)
    return np.where(least == most, 1.0, np.minimum(at_most + under, 1))


@dataclass(frozen=True)
class Differences:
    """The items' differences in score, a minus b, summed up."""

    difference: Floats  # their mean
    mean_square: Floats  # of right-or-wrong items, the share on which the runs disagree
    effective_n: Floats  # how many independent items they are worth
    step: Floats  # the size of a typical difference that is not zero; 1 for right-or-wrong items

    @classmethod
    def of_counts(cls, only_a: ArrayLike, only_b: ArrayLike, n: ArrayLike) -> "Differences":
        only_a, only_b, n = floats(only_a), floats(only_b), floats(n)
        return cls(ratio(only_a - only_b, n), ratio(only_a + only_b, n), n, np.ones_like(n))

    def _shrunk(self) -> tuple[Floats, Floats]:
        """The mean and its standard error, after one step in favour of each run is added."""
        size = self.effective_n + 2
        centre = self.difference * self.effective_n / size
        square = (self.mean_square * self.effective_n + 2 * self.step**2) / size
        return centre, np.sqrt((square - centre**2) / size)

    def interval(self, bound: float = 1) -> tuple[Floats, Floats]:
        """Bonett and Price's (2012) interval, at the effective sample size. No difference exceeds `bound`."""
        centre, error = self._shrunk()
        return np.clip(centre - Z * error, -bound, self.difference), np.clip(centre + Z * error, self.difference, bound)

    def equivalence_p(self, margin: float) -> Floats:
        """Two one-sided t tests: a small p shows a gap smaller than the margin.

        The variance is the interval's, but not its centre or its two added items, which would favour equivalence.
        """
        from scipy.special import stdtr

        beyond, n = np.abs(self.difference) - margin, self.effective_n
        error = self._shrunk()[1] * np.sqrt(ratio(n + 2, n))
        return np.where(beyond >= 0, 1, stdtr(np.maximum(n - 1, 1), beyond / error))

    def detectable(self) -> Floats:
        """The gap that one uncorrected test finds 80% of the time. Runs that far apart disagree at least that often."""
        unit = ratio((Z + Z_POWER) ** 2, self.effective_n)
        return np.minimum(np.maximum(np.sqrt(unit * self.mean_square), unit * self.step), 1)

    def needed(self, gap: float, n: ArrayLike) -> Floats:
        """How many items like these `n` would make `gap` detectable."""
        independent = (Z + Z_POWER) ** 2 * np.maximum(self.mean_square, gap * self.step) / gap**2
        return np.ceil(independent * ratio(n, self.effective_n))


def by_cluster(
    differences: Floats, starts: NDArray[np.intp], raters: Raters, unlike: NDArray[np.bool_]
) -> tuple[Differences, Floats]:
    """The summary and the p value, from a row of items' differences for each pair; NaN where an item is not shared.

    A cluster's items are adjacent, and begin at `starts`. In an `unlike` pair only one run scores each item 0 or 1.
    Its rare whole steps may not have shown up against the other's fractions, so the test too adds one each way.
    """
    shared = ~np.isnan(differences)
    values = np.where(shared, differences, 0)
    values[np.abs(values) < 1e-12] = 0  # rounding error, not a difference
    sums, sizes = values, shared
    if len(starts) < values.shape[1]:
        sums, sizes = np.add.reduceat(values, starts, axis=1), np.add.reduceat(shared, starts, axis=1, dtype=np.int32)
    n = floats(shared.sum(axis=1))
    clusters = n if sizes is shared else ratio(n**2, _squares(floats(sizes)))  # Kish's count
    mean, square = ratio(values.sum(axis=1), n), ratio(_squares(values), n)
    spread = square - mean**2
    variance = ratio(_squares(sums - mean[:, None] * sizes), n**2) * ratio(clusters, clusters - 1)
    size = design_size(spread, np.maximum(variance, spread / n), clusters, raters.excess())
    step = np.where((square > 0) & ~unlike, ratio(square * n, np.abs(values).sum(axis=1)), 1)
    p = sign_flip_p(sums, Raters(raters.variance * n**2, raters.overlap * n**2, raters.count), 2 * unlike)
    return Differences(mean, square, size, step), np.where(n > 0, p, np.nan)


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)
