"""A search of slices for weak runs and swaps: one error rate for all of it, and no finding twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .intervals import ALPHA, Floats, newcombe, ratio
from .slices import Indexes, Marks, Split, fisher_less

Kind = Literal["weak", "swap", "hard"]

SWAP_SHARE = 0.2  # of the error rate. Pairs outnumber runs, and would otherwise use most of it
LEAST_GAP = 0.03  # a smaller one is not worth a finding, however certain
_PAIR_WEIGHT = 0.9  # a slice of two facets needs this much more evidence to stand for a slice of one


@dataclass(frozen=True)
class Found:
    kind: Kind
    slice: int
    runs: tuple[int, ...]  # weak: the run. swap: the slice's winner and loser. hard: one past the last, for their mean
    items: int
    rates: tuple[float, float, float, float]  # of the first run and its rival on the slice, then on the rest
    difference: float  # the first run on the slice, minus: itself on the rest; in a swap, its rival on the slice
    low: float
    high: float
    p: float
    p_adjusted: float
    peers: int = 0  # the other runs that were tested there; unless in a swap, the rival is their mean
    shared: bool = False  # they fall at least half as far
    lower: int = 0  # of a hard slice's peers, which are all runs: those that score lower there than on the rest

    @property
    def assured(self) -> float:
        """The size of the gap at the near end of its interval."""
        return self.low if self.kind == "swap" else -self.high


@dataclass(frozen=True)
class Family:
    """The numbers of tests."""

    weak: int = 0
    swaps: int = 0

    def __add__(self, other: "Family") -> "Family":
        return Family(self.weak + other.weak, self.swaps + other.swaps)

    @property
    def factors(self) -> tuple[float, float]:
        """Weighted Bonferroni: what the p of a weak run, and that of a swap, are multiplied by."""
        if not (self.weak and self.swaps):
            return self.weak, self.swaps
        return self.weak / (1 - SWAP_SHARE), self.swaps / SWAP_SHARE


class Search:
    """Of runs that can be compared. A slice is the sorted positions of its items, and has a depth of 1 or 2 facets."""

    def __init__(self, marks: Marks, slices: Sequence[Indexes], depths: Sequence[int]) -> None:
        self._runs, self._slices, self._depths = marks.n.shape[1], slices, depths
        self._marks = marks.with_mean() if self._runs > 1 else marks
        self._split = self._marks.split(slices) if slices else None
        self._swaps = [marks.swaps(members) for members in slices] if self._runs > 1 else []
        weak = int(self._split.testable.sum()) if self._split else 0
        self.family = Family(weak, sum(tests for tests, _ in self._swaps))

    def significant(self, family: Family) -> list[Found]:
        """`family` holds this search's tests, and those of any made with it."""
        weak, swap = family.factors
        found = self._weak(self._split, weak) if self._split else []
        for number, (_, swaps) in enumerate(self._swaps):
            for each in (each for each in swaps if each.p * swap < ALPHA):
                gap, low, high = (value.item() for value in (each.lead.difference, *each.lead.interval()))
                runs = (each.winner, each.loser)
                found.append(Found("swap", number, runs, each.items, each.rates, gap, low, high, each.p, each.p * swap))
        return found

    def _weak(self, split: Split, factor: float) -> list[Found]:
        rate, size = split.rate, split.effective_n
        p = fisher_less(rate[0] * size[0], size[0], rate[1] * size[1], size[1])
        low, high = newcombe(rate[0], size[0], rate[1], size[1])
        found: list[Found] = []
        passed = split.testable & (p * factor < ALPHA)
        for number in np.flatnonzero(passed.any(axis=1)).tolist():
            rates, hard = rate[:, number, np.flatnonzero(split.testable[number, : self._runs])], False
            for run in np.flatnonzero(passed[number])[::-1].tolist():  # the mean comes first
                own, at, is_mean = rate[:, number, run], (number, run), run == self._runs
                # A slice is not hard on account of one run.
                without = rates[:, np.argmax(rates[1] - rates[0])] if is_mean else own
                peers = rates.shape[1] - 1
                others = ratio(rates.sum(axis=1) - without, peers).clip(0, 1)
                shared = peers > 0 and _shared(own, others)
                numbers = own[0] - own[1], low[at], high[at], p[at], p[at] * factor
                start = number, (run,), int(split.items[0][at])
                if is_mean and (hard := shared):
                    lower = int((rates[0] < rates[1]).sum())
                    found.append(Found("hard", *start, (own[0], np.nan, own[1], np.nan), *numbers, run, True, lower))
                elif not is_mean and not (hard and shared):
                    pair = own[0], others[0], own[1], others[1]
                    found.append(Found("weak", *start, pair, *numbers, peers, shared))
        return found

    def distinct(self, found: Sequence[Found], most: int) -> list[Found]:
        """Up to `most` of each kind, the best supported first, without those that an earlier one accounts for."""
        from scipy.special import ndtri

        def support(each: Found) -> tuple[float, float]:
            # Past the range of a float, p no longer tells findings apart.
            z = -ndtri(each.p) if each.p > 1e-300 else 37 + 4 * abs(each.difference) / (each.high - each.low)
            return each.kind != "hard", -z * _PAIR_WEIGHT ** (self._depths[each.slice] - 1)

        kept: list[Found] = []
        for each in sorted((each for each in found if abs(each.difference) >= LEAST_GAP), key=support):
            if sum(other.kind == each.kind for other in kept) < most and self._is_new(each, kept):
                kept.append(each)
        return kept

    def _is_new(self, found: Found, kept: Sequence[Found]) -> bool:
        """Without the items of like findings, half of the slice and half of its gap must be left."""
        members, taken = self._slices[found.slice], np.zeros(len(self._marks.cluster), bool)
        for other in kept:
            if _alike(found, other) and found.assured < 2 * abs(other.difference):
                own = self._slices[other.slice]
                taken[own] = True
                if len(own) < 2 * len(np.intersect1d(own, members, assume_unique=True)):
                    return False
        left = members[~taken[members]]
        if len(left) == len(members) or 2 * len(left) < len(members):
            return len(left) == len(members)
        taken[members] = True
        rival = (left, found.runs[1]) if found.kind == "swap" else (np.flatnonzero(~taken), found.runs[0])
        here, there = (
            ratio(self._marks.total[at].sum(), self._marks.n[at].sum()) for at in ((left, found.runs[0]), rival)
        )
        return bool((here - there) / found.difference >= 0.5)


def _shared(own: Floats, others: Floats) -> bool:
    """Do the others fall at least half as far? Points mislead where runs differ much, so other scales count too."""
    rates = np.stack([own, others])
    scales = (rates, np.log(rates + 0.01), np.log((rates + 0.01) / (1.01 - rates)))
    return any(each[1, 1] - each[1, 0] >= (each[0, 1] - each[0, 0]) / 2 for each in scales)


def _alike(found: Found, other: Found) -> bool:
    """One run that trails many others on a slice is one swap. A run's own weakness is news even on a hard slice."""
    if "swap" in (found.kind, other.kind):
        return found.kind == other.kind and any(a == b for a, b in zip(found.runs, other.runs, strict=True))
    return found.runs == other.runs or (found.shared and other.kind == "hard")
