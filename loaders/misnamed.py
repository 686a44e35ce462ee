"""Columns that hold something else than their names say, as only other runs' files can show."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..data.config import Columns
from .arrow import Cells, mask, pc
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


class _Run(NamedTuple):
    part: Part
    number: int

    def by_item(self, cells: Cells) -> dict[str, object]:
        items = self.part.narrow["item"]
        if len(self.part.about.runs) > 1:
            own = np.asarray(self.part.narrow["run"]) == self.number
            items, cells = items.filter(own), cells.filter(own)
        return dict(zip(items.to_pylist(), cells.to_pylist(), strict=True))


def doubts(parts: Sequence[Part], settings: Settings) -> dict[Part, str]:
    """A warning for each run's file whose doubtful column the user has not mapped."""
    mapped: dict[Part, Columns] = {part: settings.of(part.source).columns for part in parts if _is_run(part)}
    verdicts = _with_same_verdicts([part for part, columns in mapped.items() if columns.score is None])
    answers = _with_own_answers([part for part, columns in mapped.items() if columns.reference is None])
    return dict.fromkeys(verdicts, _SAME_VERDICTS) | dict.fromkeys(answers, _OWN_ANSWERS)


def _is_run(part: Part) -> bool:
    return bool(part.about.runs and part.narrow.num_rows) and not part.narrow["run"].null_count


def _with_same_verdicts(parts: Sequence[Part]) -> set[Part]:
    """Those that name no reference, and hold a run whose `correct` equals that of a run with other replies."""
    alike: dict[tuple[int, int], list[_Run]] = defaultdict(list)
    # The more runs there are, the likelier it is that some two agree by chance.
    fewest = _FEWEST_OF_EACH * math.log2(max(sum(len(part.about.runs) for part in parts), 2))
    for part in parts:
        filled = part.about.filled
        if (
            part.narrow.num_rows >= 2 * fewest
            and _CORRECT in filled
            and "reply" in filled
            and "reference" not in filled
        ):
            runs = np.asarray(part.narrow["run"], np.int64)
            rights = np.bincount(runs, np.asarray(part.narrow[_CORRECT]) == 1)
            for run, (size, right) in enumerate(zip(np.bincount(runs), rights, strict=True)):
                if fewest <= right <= size - fewest:
                    alike[size, right].append(_Run(part, run))
    found: set[Part] = set()
    for runs in (each for each in alike.values() if len(each) > 1):
        firsts: dict[int, _Run] = {}
        for run in runs:
            first = firsts.setdefault(hash(frozenset(run.by_item(run.part.narrow[_CORRECT]).items())), run)
            if first is not run:
                own, theirs = (each.by_item(each.part.read("reply")) for each in (run, first))
                if _are_binary(own.values()) and len(own.items() - theirs.items()) > _DIFFERING * len(own):
                    found |= {run.part, first.part}
    return found


def _are_binary(replies: Collection[object]) -> bool:
    """Only then can a reference be 0 or 1. Free text differs between two runs even where their answers do not."""
    return sum(times for _, times in Counter(replies).most_common(2)) > 0.8 * len(replies)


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
