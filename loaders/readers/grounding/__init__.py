"""Studies of whether a model looks: POPE, MME, A-OKVQA, AMBER, and the files of "Seeing without Looking"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...source import Parsed, Source
from . import amber, aokvqa, layers, mme, pope, samples, totals
from .sniffing import Heads

_SHAPES = {shape.__name__: shape for shape in (pope, mme, samples, aokvqa, totals, amber, layers)}


@dataclass(frozen=True)
class _Shaped(Source):
    shape: str  # the module that claimed it


def claim(files: Sequence[Path]) -> Iterable[Source]:
    heads = Heads(files)
    for name, shape in _SHAPES.items():
        claimed = list(shape.claim(heads))
        heads.forget(path for paths in claimed for path in paths)
        yield from (_Shaped(tuple(paths), name) for paths in claimed)


def read(source: Source) -> Parsed:
    assert isinstance(source, _Shaped)
    return _SHAPES[source.shape].read(source)
