"""Loading, in two steps: each source is parsed once into a part, then the parts are assembled into a study."""

import atexit
import functools
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..data.catalog import Catalog
from ..data.config import config_path, read_config
from ..data.errors import EvalsightError
from ..data.study import Study
from .cache import Cache, Tables, cache_folder, digest
from .finding import Listing, absolute, find
from .parts import Part
from .source import BadFile, Parsed, Reader, Report, Source

# Called with the share of the bytes read so far, and the name of the last file.
Progress = Callable[[float, str], None]

_MOST_THREADS = 8


def open_study(*paths: str | os.PathLike[str], progress: Progress | None = None) -> Study:
    """Read the results, item tables and pictures in these files and folders. No file is changed."""
    if not paths:
        raise EvalsightError("Name at least one file or folder of results.")
    given = [Path(path) for path in paths]
    listing = find(given, cache_folder())
    places = [absolute(path) for path in given]
    config = read_config(config_path(places))
    version = digest(listing)

    def load(folder: Path) -> tuple[Catalog, Tables]:
        cache = Cache(folder)
        return cache.study(digest(places), version, lambda: _assemble(listing, cache, progress))

    try:
        catalog, tables = load(cache_folder())
    except OSError:  # the cache is read-only or full
        try:
            catalog, tables = load(_spare_cache())
        except OSError as error:
            advice = "Free some space, or set EVALSIGHT_CACHE_DIR to another folder."
            raise EvalsightError(f"Cannot write the cache in {cache_folder()}: {error}. {advice}") from error
    return Study(catalog, tables, paths=given, config=config, version=version)


@functools.cache
def _spare_cache() -> Path:
    folder = tempfile.mkdtemp(prefix="evalsight-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _assemble(listing: Listing, cache: Cache, progress: Progress | None) -> tuple[Catalog, Tables]:
    from .assembly.study import assemble  # a cached study needs neither this nor the readers

    def part(claimed: tuple[Reader, Source]) -> Part:
        stamps = [listing.files[path].stamp for path in claimed[1].files]
        return cache.part(digest(claimed[1]), digest(stamps), lambda: _parse(*claimed))

    sources = sorted(_claims(listing), key=lambda claimed: claimed[1].path)
    sizes = [sum(listing.files[path].stamp[0] + 1 for path in source.files) for _, source in sources]
    parts: list[Part] = []
    done, total = 0, sum(sizes)
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for each, size in zip(pool.map(part, sources), sizes, strict=True):
            parts.append(each)
            done += size
            if progress:
                progress(done / total, listing.files[each.source].name)
    finally:
        pool.shutdown(cancel_futures=True)
    return assemble(parts, listing)


def _claims(listing: Listing) -> Iterator[tuple[Reader, Source]]:
    from .readers import readers

    free = list(listing.files)
    for reader in readers():
        sources = list(reader.claim(free))
        taken = {path for source in sources for path in source.files}
        free = [path for path in free if path not in taken]
        yield from ((reader, source) for source in sources)


def _parse(reader: Reader, source: Source) -> Parsed:
    """Whatever goes wrong with one source, the others still load."""
    try:
        return reader.read(source)
    except BadFile as error:
        path, message = error.path, str(error)
    except OSError as error:
        path, message = source.path, f"Cannot be opened: {error.strerror or error}."
    except RecursionError:
        path, message = source.path, "Its lists or objects are nested too deeply to read."
    except Exception as error:
        path, message = source.path, f"Not in the shape that its name and fields suggest ({error!r})."
    others = [Report(str(each), "skipped", message=f"Read only with {path.name}.") for each in source.files]
    return Parsed([Report(str(path), "failed", message=message), *(each for each in others if each.path != str(path))])
