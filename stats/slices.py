"""Is a run weak on a slice of the items, and do two runs change places there?

A search makes thousands of tests, so what matters is the far tail, where normal approximations are too bold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .intervals import Floats, Raters, floats, ratio, small_sample, unseen
from .paired import Differences, by_cluster, mcnemar_mid_p

Indexes = NDArray[np.intp]

LEAST_ITEMS = 30  # in a slice, and outside it
LEAST_CLUSTERS = 10  # likewise
_CELLS = 500_000  # of one batch of slices, which bounds memory
_AS_CLUSTERS = [0, 1, 2, 3, 0, 4, 5, 3]  # `_sums` from `_terms`, where each item is a cluster
_SCREEN = 6  # a swap whose z² is less on either side could pass no correction, and gets p = 1


def fisher_less(hits: ArrayLike, n: ArrayLike, other_hits: ArrayLike, other_n: ArrayLike) -> Floats:
    """Fisher's exact test that the first rate is the lower; 1 where it is not. Fractional counts round against it."""
    from scipy.special import gammaln

    def choose(n: Floats, k: Floats) -> Floats:
        return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)

    size, other_size = np.floor(floats(n) + 1e-9), np.floor(floats(other_n) + 1e-9)
    a, c = np.ceil(ratio(hits, n) * size - 1e-6), np.floor(ratio(other_hits, other_n) * other_size + 1e-6)
    p, lower = np.ones(a.shape), a * other_size < c * size
    a, b, c, d = (each[lower] for each in (a, size - a, c, other_size - c))
    first = np.exp(choose(a + b, a) + choose(c + d, c) - choose(a + b + c + d, a + c))
    term, total, step = np.ones(len(a)), np.ones(len(a)), 0
    while (term > 1e-13).any():
        term = term * (a - step) * (d - step) / ((b + step + 1) * (c + step + 1))
        total, step = total + term, step + 1
    p[lower] = np.minimum(first * total, 1)
    return p


@dataclass(frozen=True)
class Split:
    """Each array is 2 x slices x runs: in the slice, and on the rest."""

    items: Floats
    rate: Floats
    effective_n: Floats
    testable: NDArray[np.bool_]  # slices x runs


@dataclass(frozen=True)
class Swap:
    winner: int  # on the slice; the loser leads on the rest
    loser: int
    p: float
    items: int
    rates: tuple[float, float, float, float]  # the winner's and the loser's on the slice, then on the rest
    lead: Differences


@dataclass(frozen=True)
class Marks:
    """Items x runs. The items of a cluster are adjacent, and clusters are numbered from 0 in that order."""

    total: Floats  # the sum of a run's scores on an item
    n: Floats  # their number
    squares: Floats  # by run: the sum of all squared scores
    cluster: Indexes

    @cached_property
    def has(self) -> Floats:
        return floats(self.n > 0)

    @cached_property
    def means(self) -> Floats:
        """0 where there is no score."""
        return self.total / np.maximum(self.n, 1)

    def with_mean(self) -> "Marks":
        """With a last column for all runs, as repeats of one, on the items that every run has a score for."""
        shared = self.has.all(axis=1)
        total, n = self.means.sum(axis=1) * shared, self.n.shape[1] * shared
        squares = np.append(self.squares, np.einsum("ij,ij->i", self.means, self.means) @ shared)
        return Marks(np.column_stack([self.total, total]), np.column_stack([self.n, n]), squares, self.cluster)

    def _starts(self, members: Indexes) -> Indexes:
        return np.flatnonzero(np.diff(self.cluster[members], prepend=-1))

    @cached_property
    def _unshared(self) -> bool:
        """Every item is a cluster of its own."""
        return bool(np.diff(self.cluster).all())

    @cached_property
    def _clusters(self) -> tuple[Floats, Floats]:
        starts = self._starts(np.arange(len(self.cluster)))
        return np.add.reduceat(self.total, starts), np.add.reduceat(self.n, starts)

    @cached_property
    def _terms(self) -> tuple[Floats, ...]:
        """Of each item: 1 if it is scored, total, n and n²; then total² and total · n."""
        return self.has, self.total, self.n, self.n**2, self.total**2, self.total * self.n

    @cached_property
    def _of_items(self) -> Floats:
        return np.stack([each.sum(axis=0) for each in self._terms])

    @cached_property
    def _sums(self) -> Floats:
        """By run: items, total, n and the items' squared n; then the clusters' number and products."""
        if self._unshared:
            return self._of_items[_AS_CLUSTERS]
        return np.vstack([self._of_items[:4], *(each.sum(axis=0) for each in _products(*self._clusters))])

    @cached_property
    def _correlations(self) -> tuple[Floats, Floats]:
        """Of two scores of one item, and of two items of one cluster; each allows for what few clusters could hide."""
        _, total, n, item_nn, clusters, ss, sn, nn = self._sums
        rate = ratio(total, n)
        spread, single = rate * (1 - rate), self.squares - n * rate**2
        item_ss, item_sn = self._of_items[4:]
        of_items = item_ss - 2 * rate * item_sn + rate**2 * item_nn
        of_clusters = ss - 2 * rate * sn + rate**2 * nn
        of_clusters = of_clusters * small_sample(ratio(n**2, nn))
        same = np.nan_to_num(ratio(of_items - single, (item_nn - n) * spread)).clip(0, 1)
        other = np.nan_to_num(ratio(of_clusters - of_items, (nn - item_nn) * spread)).clip(0, 1)
        doubt = np.sqrt(unseen(np.nan_to_num(rate), n, clusters, nn))
        return same + doubt * (1 - same), other + doubt * (1 - other)

    def _by_slice(self, slices: Sequence[Indexes]) -> Floats:
        """`_sums` for each slice and for its rest; then the products of a cluster's sums on the two sides."""
        from scipy.sparse import csr_array

        def adding(members: Indexes, starts: Indexes, size: int) -> csr_array:
            ends = np.append(starts, len(members))
            return csr_array((np.ones(len(members)), members, ends), shape=(len(starts), size))

        members, firsts = np.concatenate(slices), np.cumsum([0, *map(len, slices[:-1])])
        size, sums = len(self.cluster), self._sums[:, None]
        over_items = adding(members, firsts, size)
        items = np.stack([over_items @ each for each in self._terms[: 6 if self._unshared else 4]])
        if self._unshared:
            return np.concatenate([items[_AS_CLUSTERS], sums - items[_AS_CLUSTERS], np.zeros_like(items[:4])])
        new = np.diff(self.cluster[members], prepend=-1) != 0
        new[firsts] = True
        starts = np.flatnonzero(new)
        s, n = (adding(members, starts, size) @ each for each in (self.total, self.n))
        # A cluster that the slice touches keeps its other items outside it.
        whole_s, whole_n = (each[self.cluster[members[starts]]] for each in self._clusters)
        rest_s, rest_n = whole_s - s, whole_n - n
        of_slices = adding(np.arange(len(starts)), np.searchsorted(starts, firsts), len(starts))
        inside, lost, across = (
            np.stack([of_slices @ each for each in terms])
            for terms in (
                _products(s, n),
                map(np.subtract, _products(whole_s, whole_n), _products(rest_s, rest_n)),
                (s * rest_s, s * rest_n, n * rest_s, n * rest_n),
            )
        )
        return np.concatenate([items, inside, sums[:4] - items, sums[4:] - lost, across])

    def split(self, slices: Sequence[Indexes]) -> Split:
        """Effective sizes take the larger of two design effects: the run's pooled one, and that side's own."""
        batch = np.cumsum([len(each) for each in slices]) * self.n.shape[1] // _CELLS
        batches = np.split(np.arange(len(slices)), np.flatnonzero(np.diff(batch)) + 1)
        sums = np.concatenate([self._by_slice(slices[each[0] : each[-1] + 1]) for each in batches], axis=1)
        items, hits, size, item_nn, clusters, ss, sn, nn = np.stack([sums[:8], sums[8:16]], axis=1)
        rate, (same, other) = ratio(hits, size), self._correlations
        pooled = 1 + ratio(same * (item_nn - size) + other * (nn - item_nn), size)
        own = ratio(ss - 2 * rate * sn + rate**2 * nn, size * rate * (1 - rate)) * (nn > size)
        effect = np.fmax(pooled, own)
        # Where a cluster that does well on one side does badly on the other, the gap varies more than its sides.
        across = sums[16] - rate[1] * sums[17] - rate[0] * sums[18] + rate.prod(axis=0) * sums[19]
        opposed = -2 * ratio(across, size.prod(axis=0))
        variance = ratio(effect * rate * (1 - rate), size).sum(axis=0)
        effect = effect * np.fmax(1 + ratio(opposed, variance), 1)
        testable = ((items >= LEAST_ITEMS) & (clusters >= LEAST_CLUSTERS)).all(axis=0)
        return Split(items, rate, ratio(size, effect), testable)

    def _pairs(self, members: Indexes | slice) -> Floats:
        """Runs x runs, on the items that a pair shares: their number, the first's total, the squared differences."""
        means = self.means[members]
        products = means.T @ means
        if self._complete:
            ones = np.ones_like(products)
            n, totals, squares = len(means) * ones, means.sum(axis=0)[:, None] * ones, products.diagonal() * ones
        else:
            has = self.has[members]
            n, totals, squares = np.split(np.hstack([has, means, means * means]).T @ has, 3)
        return np.stack([n, totals, squares + squares.T - 2 * products])

    @cached_property
    def _complete(self) -> bool:
        return bool(self.has.all())

    @cached_property
    def _all_pairs(self) -> Floats:
        return self._pairs(slice(None))

    def swaps(self, members: Indexes) -> tuple[int, list[Swap]]:
        """How many pairs can be tested, and those that may have swapped. Both leads must hold: p is the larger one."""
        inside = self._pairs(members)
        n, totals, squares = np.stack([inside, self._all_pairs - inside], axis=1)
        leads, testable = totals - totals.swapaxes(1, 2), (n >= LEAST_ITEMS).all(axis=0)
        likely = testable & (leads[0] > 1e-9) & (leads[1] < -1e-9) & (leads**2 >= _SCREEN * squares).all(axis=0)
        found: list[Swap] = []
        if likely.any():
            a, b = np.nonzero(likely)
            rest = np.delete(np.arange(len(self.cluster)), members)
            for winner, loser in zip(a.tolist(), b.tolist(), strict=True):
                (lead, p), (_, rest_p) = (self._paired(each, winner, loser) for each in (members, rest))
                (w, rest_w), (x, rest_x) = (totals[:, i, j] / n[:, i, j] for i, j in ((winner, loser), (loser, winner)))
                shared = int(n[0, winner, loser])
                found.append(Swap(winner, loser, max(p, rest_p), shared, (w, x, rest_w, rest_x), lead))
        return int(np.triu(testable, 1).sum()), found

    def _paired(self, members: Indexes, a: int, b: int) -> tuple[Differences, float]:
        members = members[self.has[members, a] * self.has[members, b] > 0]
        gaps, starts = self.means[members, a] - self.means[members, b], self._starts(members)
        if len(starts) == len(members) and (gaps == np.rint(gaps)).all():
            only_a, only_b = [(gaps > 0).sum()], [(gaps < 0).sum()]
            return Differences.of_counts(only_a, only_b, [len(gaps)]), mcnemar_mid_p(only_a, only_b).item()
        summary, p = by_cluster(gaps[None], starts, Raters.none(1), np.zeros(1, bool))
        return summary, p.item() if len(starts) >= LEAST_CLUSTERS else 1.0


def _products(s: Floats, n: Floats) -> tuple[Floats, ...]:
    return floats(n > 0), s * s, s * n, n * n
