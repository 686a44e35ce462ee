"""A harness names its task and keeps its questions. So its runs pair with others only where the questions allow it.

Two harnesses may number one task's items differently, and so may two runs of a data set that was shuffled.
"""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from ..arrow import pc
from ..finding import Listing
from ..parts import Part
from .benchmarks import group_by_benchmark
from .pieces import Group
from .reports import Reports

_MOST_COMPARED = 200  # items
_FEWEST_FOR_PROOF = 5

# Whether equal ids are the same items in two parts; None where their questions do not tell.
Comparison = Callable[[Part, Part], bool | None]


def group_by_task(parts: Sequence[Part], listing: Listing, reports: Reports) -> list[Group]:
    same = _comparison()
    named = [part for part in parts if _task(part)]
    tables = [part for part in parts if not part.about.runs and part.narrow.num_rows]
    groups = group_by_benchmark([part for part in parts if not _task(part)], listing, reports)
    others = list(groups)
    for members in _families(named, same, reports):
        first = members[0]
        attached = {listing.item_tables.get(part.source) for part in members}
        fitting = [
            table
            for table in tables
            if table.source in attached or _may_describe(table, first, same(first, table), parts, listing)
        ]
        for group in group_by_benchmark([*members, *fitting], listing, reports):
            if home := next((each for each in others if _belongs(group, each, same)), None):
                others.remove(home)
                groups.remove(home)
                group.pieces += home.pieces
            groups.append(group)
    for group in groups:
        for table in group.tables:
            reports.use(table.part)
    _tell_apart(groups)
    return sorted(groups, key=lambda group: min(piece.part.source for piece in group.pieces))


def _task(part: Part) -> str | None:
    runs = part.about.runs
    return runs[0].benchmark if len(runs) == 1 and runs[0].harness else None


def _families(parts: Sequence[Part], same: Comparison, reports: Reports) -> list[list[Part]]:
    """By task, the largest run first."""
    families: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: -part.narrow.num_rows):
        namesakes = [family for family in families if _task(family[0]) == _task(part)]
        if home := next((family for family in namesakes if same(part, family[0]) is not False), None):
            home.append(part)
            continue
        families.append([part])
        if namesakes:
            other = namesakes[0][0].source.name
            reports.warn(part, f"Its ids stand for other questions than in {other}, so it is a benchmark of its own.")
    return families


def _may_describe(table: Part, run: Part, same: bool | None, parts: Sequence[Part], listing: Listing) -> bool:
    """A table with no questions to go by could be any task's, unless it is the only one within its reach."""
    if same is not None:
        return same
    root = listing.files[table.source].root
    for folder in (table.source.parent, root):
        if near := [part for part in parts if part.about.runs and part.source.is_relative_to(folder)]:
            return all(_task(part) in (None, _task(run)) for part in near) and run.source.is_relative_to(folder)
    return len({_task(part) for part in parts} - {None}) == 1


def _belongs(group: Group, other: Group, same: Comparison) -> bool:
    """Runs from elsewhere join a task if they name it, or prove to have its items."""
    own, piece = group.pieces[0].part, other.pieces[0]
    verdict = same(own, piece.part)
    if verdict is None and piece.tables:
        verdict = same(own, piece.tables[0].part)
    if task := next((each.task for each in other.pieces if each.task), None):
        return task == group.name and verdict is not False
    return bool(verdict) and len(group.pieces[0].id_set & piece.id_set) >= _FEWEST_FOR_PROOF


def _tell_apart(groups: Sequence[Group]) -> None:
    for name, uses in Counter(group.name for group in groups).items():
        clashing = [group for group in groups if group.name == name] if uses > 1 else []
        harnesses = [group.pieces[0].part.about.runs[0].harness or "other" for group in clashing]
        for number, (group, harness) in enumerate(zip(clashing, harnesses, strict=True), 1):
            group.name = f"{name} ({harness if len(set(harnesses)) == uses else number})"


def _comparison() -> Comparison:
    questions = functools.lru_cache(4)(lambda part: part.read("question"))

    @functools.cache
    def same(a: Part, b: Part) -> bool | None:
        if not all("question" in part.about.filled for part in (a, b)):
            return None
        shared = pc.unique(a.narrow["item"].filter(pc.is_in(a.narrow["item"], b.narrow["item"].combine_chunks())))
        ids = shared.take(np.arange(0, len(shared), len(shared) // _MOST_COMPARED + 1))
        texts = [questions(part).take(pc.index_in(ids, part.narrow["item"].combine_chunks())) for part in (a, b)]
        pairs = [(x, y) for x, y in zip(*(_own_words(each.to_pylist()) for each in texts), strict=True) if x and y]
        if not pairs:
            return None
        overlaps = np.array([len(x & y) / min(len(x), len(y)) for x, y in pairs])
        share = np.mean(overlaps > 0.6)
        proven = share >= 0.9 and (len(pairs) >= _FEWEST_FOR_PROOF or overlaps.min() == 1)
        return True if proven else False if share < 0.5 else None

    return same


def _own_words(questions: Sequence[str | None]) -> list[set[str]]:
    """Without those of the prompt around them, which nearly all have."""
    words = [set(re.findall(r"[a-z\d]+|[^\W_]", (each or "").lower())) for each in questions]
    uses = Counter(word for each in words for word in each)
    shared = {word for word, count in uses.items() if count >= max(0.8 * len(words), _FEWEST_FOR_PROOF)}
    return [each - shared for each in words]
