"""Columns that hold something else than their names say, as only other runs' files can show."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..data.config import Columns
from .arrow import Indexes, mask, pc
from .parts import Part
from .rows import column, family
from .settings import Settings

_CORRECT = column("score", "correct", "")
_FEWEST_OF_EACH = 8  # of ones and of zeros; with fewer, two runs can agree by chance
_DIFFERING = 0.1  # of the replies
_SAME_VERDICTS = (
    "Its 'correct' is the same, item for item, in a run with other replies. If it holds the right answers and no "
    "verdicts, map it as the reference and pick a rule on the Files page; else map it as the score."
)
_OWN_ANSWERS = (
    "Its references differ from those of a run beside it only where one of the two is wrong, so they seem to be the "
    "model's answers. Map that column as the reply on the Files page, for the runs to pair."
)


def doubts(parts: Sequence[Part], settings: Settings) -> dict[Part, str]:
    """A warning for each run's file whose doubtful column the user has not mapped."""
    mapped: dict[Part, Columns] = {part: settings.of(part.source).columns for part in parts if part.about.runs}
    verdicts = _with_same_verdicts([part for part, columns in mapped.items() if columns.score is None])
    answers = _with_own_answers([part for part, columns in mapped.items() if columns.reference is None])
    return dict.fromkeys(verdicts, _SAME_VERDICTS) | dict.fromkeys(answers, _OWN_ANSWERS)


def _with_same_verdicts(parts: Sequence[Part]) -> set[Part]:
    """Those that name no reference, and hold a run whose `correct` equals that of another run."""
    alike: dict[tuple[int, float], list[tuple[Part, Indexes]]] = defaultdict(list)
    for part in parts:
        if {_CORRECT, "reply"} <= set(part.about.filled) and "reference" not in part.about.filled:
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


def _with_own_answers(parts: Sequence[Part]) -> set[Part]:
    """In `id, answer, correct`, the answer may be the model's."""
    folders: dict[Path, list[Part]] = defaultdict(list)
    for part in parts:
        filled = part.about.filled
        if len(part.about.runs) == 1 and "reference" in filled and "reply" not in filled and _default_score(part):
            folders[part.source.parent].append(part)
    pairs = (pair for members in folders.values() for pair in itertools.pairwise(members))
    return {part for pair in pairs if _agree_only_where_right(*pair) for part in pair}


def _default_score(part: Part) -> str | None:
    return next((name for name, _ in family(part.about.filled, "score")), None)


def _agree_only_where_right(one: Part, other: Part) -> bool:
    if all(other.about.sample.get(item, told) == told for item, told in one.about.sample.items()):
        return False
    rows = pc.index_in(one.narrow["item"], other.narrow["item"].combine_chunks())
    differ = mask(pc.not_equal(one.read("reference"), other.read("reference").take(rows)))
    right = mask(
        pc.equal(pc.multiply(one.narrow[_default_score(one)], other.narrow[_default_score(other)].take(rows)), 1)
    )
    return bool(right.sum() >= _FEWEST_OF_EACH and differ[right].mean() < _DIFFERING < differ.mean())
