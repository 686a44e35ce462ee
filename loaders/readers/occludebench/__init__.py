"""OccludeBench. The model is in the file name and the condition in the folder name; a row gives neither.

A file is claimed only if both its name and its fields are those that one of the benchmark's scripts writes.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ...source import Parsed, Source
from . import answers, items, probes, ungraded

# Each has `claim`, `read`, and `reads`, which knows its files by name. Earlier ones have the narrower names.
_KINDS = (items, probes, answers, ungraded)


def claim(files: Sequence[Path]) -> Iterable[Source]:
    free = [path for path in files if path.suffix.lower() in (".json", ".csv", ".xlsx")]
    for kind in _KINDS:
        yield from kind.claim([path for path in free if kind.reads(path)])
        free = [path for path in free if not kind.reads(path)]


def read(source: Source) -> Parsed:
    return next(kind for kind in _KINDS if kind.reads(source.path)).read(source)
