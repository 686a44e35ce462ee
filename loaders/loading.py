"""Opening a study: survey the files, then take the study from the cache or read what has changed."""

import atexit
import dataclasses
import functools
import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..data.catalog import Catalog
from ..data.errors import EvalsightError
from ..data.study import Study
from .cache import Cache, Tables, cache_folder, digest
from .finding import Listing, absolute, find
from .settings import Settings, read_settings

# Called with the share of the bytes read so far, and the name of the last file.
Progress = Callable[[float, str], None]


@dataclass(frozen=True, eq=False)
class Survey:
    """The files and the settings at one moment. While `version` stays the same, so do the study's tables."""

    paths: tuple[Path, ...]
    listing: Listing
    settings: Settings
    version: str


def open_study(*paths: str | os.PathLike[str], progress: Progress | None = None) -> Study:
    """Read the results, item tables and pictures in these files and folders. No file is changed."""
    if not paths:
        raise EvalsightError("Name at least one file or folder of results.")
    return load(survey([Path(path) for path in paths]), progress)


def survey(paths: Sequence[Path]) -> Survey:
    listing = find(paths, cache_folder())
    settings = read_settings([absolute(path) for path in paths], listing)
    said = (settings.files, sorted(settings.named), settings.conditions, settings.problems)
    return Survey(tuple(paths), listing, settings, digest((dataclasses.replace(listing, configs=[]), said)))


def load(found: Survey, progress: Progress | None = None) -> Study:
    def read(cache: Cache) -> tuple[Catalog, Tables]:
        from .reading import read_all  # a cached study needs neither this nor the readers

        return read_all(found.listing, found.settings, cache, progress)

    def cached(folder: Path) -> tuple[Catalog, Tables]:
        cache = Cache(folder)
        return cache.study(digest([absolute(path) for path in found.paths]), found.version, lambda: read(cache))

    try:
        catalog, tables = cached(cache_folder())
    except OSError:  # the cache is read-only or full
        try:
            catalog, tables = cached(_spare_cache())
        except OSError as error:
            advice = "Free some space, or set EVALSIGHT_CACHE_DIR to another folder."
            raise EvalsightError(f"Cannot write the cache in {cache_folder()}: {error}. {advice}") from error
    return Study(catalog, tables, paths=found.paths, config=found.settings.config, version=found.version)


@functools.cache
def _spare_cache() -> Path:
    folder = tempfile.mkdtemp(prefix="evalsight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
