"""Which reader reads which files."""

import functools
from collections.abc import Iterator
from pathlib import Path

from ..data.config import Columns
from .finding import Listing
from .frames import reader_of
from .loading import Survey
from .readers import general, readers, vgebench
from .settings import Settings
from .source import Reader, Source

_UNMAPPED = Columns()


def claims(listing: Listing, settings: Settings) -> Iterator[tuple[Reader, Source]]:
    """A file whose columns or values the user has mapped goes to the general reader, whoever else would claim it.

    If its steps are mapped, it goes to the reader of episodes.
    """
    free: list[Path] = []
    played: list[Path] = []
    for path in listing.files:
        own = settings.of(path)
        mapped = own.columns != _UNMAPPED or own.sheet or own.values or own.scale
        if own.columns.steps and not own.skip and reader_of(path):
            played.append(path)
        elif mapped and not own.skip and (reader_of(path) or path in settings.named):
            yield general, Source((path,))
        elif not own.skip:
            free.append(path)
    for reader in readers():
        sources = list(vgebench.claim([*played, *free], played) if reader is vgebench else reader.claim(free))
        taken = {path for source in sources for path in source.files}
        free = [path for path in free if path not in taken]
        yield from ((reader, source) for source in sources)


@functools.lru_cache(1)
def specially_read(found: Survey) -> frozenset[Path]:
    """The files of a format that has a reader of its own."""
    claimed = claims(found.listing, found.settings)
    return frozenset(path for reader, source in claimed if reader is not general for path in source.files)
