"""Any file with a row for each item, whose columns have the usual names."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..frames import READERS, read_frame
from ..layout import layout_of
from ..source import Parsed, Source, skipped
from ..tabular import tabulate


def claim(files: Sequence[Path]) -> Iterable[Source]:
    return (Source((path,)) for path in files if path.suffix.lower() in READERS)


def read(source: Source) -> Parsed:
    frame = read_frame(source.path)
    if not frame.size:
        return skipped(source, "A summary or settings: it has no row for each item.")
    return tabulate(source.path, frame, layout_of(frame))
