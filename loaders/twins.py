"""Plain tables that hold one run twice: its replies before they were judged, or the same file in two formats."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..data.config import FileSettings
from .arrow import Cells, pc
from .frames.packed import plain_name
from .parts import Part
from .rows import family
from .settings import Settings

_FEWEST_REPLIES = 20  # different ones, for equal replies to prove one run where the names do not suggest it
_MOST_COMPARED = 50  # files of a folder; past this, only their names suggest twins


def without_twins(parts: Sequence[Part], settings: Settings) -> list[Part]:
    """A twin lies in the same folder, and holds nothing that the other file lacks. One with settings is always read."""
    folders: dict[Path, list[Part]] = defaultdict(list)
    for part in parts:
        if [run.model for run in part.about.runs] == [_stem(part)] and not part.about.runs[0].harness:
            folders[part.source.parent].append(part)
    read = functools.lru_cache(4)(Part.read)
    kept: dict[Part, Part] = {}

    def same(part: Part, other: Part, name: str) -> bool:
        def cells(each: Part) -> Cells:
            return each.narrow[name] if name in each.narrow.column_names else read(each, name)

        return cells(part).equals(
            cells(other).take(pc.index_in(part.narrow["item"], other.narrow["item"].combine_chunks()))
        )

    def is_twin(part: Part, other: Part) -> bool:
        if other is part or other in kept or not set(part.about.filled) <= set(other.about.filled):
            return False
        compared = ["item", *_scores(part), *["reply"] * ("reply" in part.about.filled)]
        if not all(same(part, other, name) for name in compared):
            return False
        return _stem(part) in _stem(other) or pc.count_distinct(read(part, "reply")).as_py() >= _FEWEST_REPLIES

    for members in folders.values():
        for part, candidates in _candidates(members):
            twins = (each for each in candidates if is_twin(part, each))
            if settings.of(part.source) == FileSettings() and (other := next(twins, None)):
                kept[part] = other
    for part in kept:
        while kept[part] in kept:
            kept[part] = kept[kept[part]]
    return [_skipped(part, kept[part]) if part in kept else part for part in parts]


def _candidates(members: Sequence[Part]) -> Iterator[tuple[Part, list[Part]]]:
    """Each file with those of its name; one without scores also with those that have some."""
    namesakes: dict[str, list[Part]] = defaultdict(list)
    for part in members:
        namesakes[_stem(part)].append(part)
    scored = [(_stem(part), part) for part in members if _scores(part)]
    for stem, parts in namesakes.items():
        for part in parts:
            few = len(members) <= _MOST_COMPARED
            yield part, parts + ([] if _scores(part) else [each for name, each in scored if few or stem in name])


def _stem(part: Part) -> str:
    return _stem_of(part.source)


@functools.lru_cache(1 << 14)
def _stem_of(path: Path) -> str:
    return plain_name(path).stem


def _scores(part: Part) -> list[str]:
    return [name for name, _ in family(part.about.filled, "score")]


def _skipped(part: Part, kept: Part) -> Part:
    message = f"It holds the same run as {kept.source.name}, which is used in its place."
    about = replace(part.about, runs=[], reports=[replace(part.about.reports[0], status="skipped", message=message)])
    return dataclasses.replace(part, about=about, narrow=part.narrow.slice(0, 0))
