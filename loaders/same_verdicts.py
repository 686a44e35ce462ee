"""A column `correct` that is the same in runs whose replies differ holds the references, and no verdicts."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from .arrow import Indexes, mask, pc
from .parts import Part
from .rows import column

_CORRECT = column("score", "correct", "")
_FEWEST_OF_EACH = 8  # of ones and of zeros; with fewer, two runs can agree by chance
_DIFFERING = 0.1  # of the replies


def with_same_verdicts(parts: Sequence[Part]) -> set[Part]:
    """Those that name no reference, and hold a run whose `correct` equals that of another run."""
    alike: dict[tuple[int, float], list[tuple[Part, Indexes]]] = defaultdict(list)
    for part in parts:
        if part.about.runs and {_CORRECT, "reply"} <= set(part.about.filled) and "reference" not in part.about.filled:
            runs = np.asarray(pc.fill_null(part.narrow["run"], -1))
            ones = mask(pc.equal(part.narrow[_CORRECT], 1))
            for run in range(len(part.about.runs)):
                rows = np.flatnonzero(runs == run)
                if _FEWEST_OF_EACH <= (right := int(ones[rows].sum())) <= len(rows) - _FEWEST_OF_EACH:
                    alike[len(rows), right].append((part, rows))
    return {
        part
        for first, *others in alike.values()
        for other in others
        if _differ_only_in_replies(first, other)
        for part, _ in (first, other)
    }


def _differ_only_in_replies(*pair: tuple[Part, Indexes]) -> bool:
    ordered = [(part, rows[np.asarray(pc.sort_indices(part.narrow["item"].take(rows)))]) for part, rows in pair]
    for name in ("item", _CORRECT):
        one, other = (part.narrow[name].take(rows) for part, rows in ordered)
        if not one.equals(other):
            return False
    return bool(mask(pc.not_equal(*(part.read("reply").take(rows) for part, rows in ordered))).mean() > _DIFFERING)
