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
from ..data.review_log import FILE_NAME, is_log
from ..data.reviews import Reviews, data_folder
from ..data.study import Study
from .cache import Cache, Tables, cache_folder, digest
from .finding import Listing, absolute, find, head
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
    review_files: tuple[Path, ...] = ()  # those of the usual name

    @property
    def name(self) -> str:
        """In the cache."""
        return digest([absolute(path) for path in self.paths])


def open_study(
    *paths: str | os.PathLike[str], reviews: str | os.PathLike[str] | None = None, progress: Progress | None = None
) -> Study:
    """Read the results, item tables and pictures in these files and folders. No file is changed.

    `reviews` is a file of reviews to use in place of those beside the results.
    """
    if not paths:
        raise EvalsightError("Name at least one file or folder of results.")
    if reviews is not None and not Path(reviews).exists():
        raise EvalsightError(f"There is no file of reviews at {reviews}. The dashboard makes it with the first review.")
    return load(survey([Path(path) for path in paths]), progress, None if reviews is None else Path(reviews))


def survey(paths: Sequence[Path]) -> Survey:
    listing = find(paths, cache_folder())
    logs = [path for path, found in listing.files.items() if _holds_reviews(path, found.stamp)]
    for path in logs:
        del listing.files[path]
    settings = read_settings([absolute(path) for path in paths], listing)
    said = (settings.files, sorted(settings.named), settings.conditions, settings.simulated, settings.problems)
    version = digest((dataclasses.replace(listing, configs=[]), said))
    return Survey(tuple(paths), listing, settings, version, tuple(path for path in logs if path.name == FILE_NAME))


@functools.lru_cache(maxsize=1 << 16)
def _holds_reviews(path: Path, stamp: object) -> bool:
    """`stamp` makes the answer last only as long as the file stays the same."""
    return path.name == FILE_NAME or is_log(head(path, 256))


def load(found: Survey, progress: Progress | None = None, reviews: Path | None = None) -> Study:
    def read(cache: Cache) -> tuple[Catalog, Tables]:
        from .reading import read_all  # a cached study needs neither this nor the readers

        return read_all(found, cache, progress)

    def cached(folder: Path) -> tuple[Catalog, Tables]:
        cache = Cache(folder)
        return cache.study(found.name, found.version, lambda: read(cache))

    try:
        catalog, tables = cached(cache_folder())
    except OSError:  # the cache is read-only or full
        try:
            catalog, tables = cached(_spare_cache())
        except OSError as error:
            advice = "Free some space, or set EVALSIGHT_CACHE_DIR to another folder."
            raise EvalsightError(f"Cannot write the cache in {cache_folder()}: {error}. {advice}") from error
    kept = _reviews(found, reviews)
    return Study(catalog, tables, paths=found.paths, config=found.settings.config, version=found.version, reviews=kept)


def _reviews(found: Survey, named: Path | None) -> Reviews:
    roots = list(dict.fromkeys(path if path.is_dir() else path.parent for path in map(absolute, found.paths)))
    above = [file for root in roots for folder in root.parents if os.path.isfile(file := folder / FILE_NAME)]  # noqa: PTH113
    disposable = roots[0].is_relative_to(cache_folder())
    return Reviews(
        [*found.review_files, *above],
        roots,
        named=named and absolute(named),
        instead=data_folder() / "demo-reviews.jsonl" if disposable else None,
    )


@functools.cache
def _spare_cache() -> Path:
    folder = tempfile.mkdtemp(prefix="evalsight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
