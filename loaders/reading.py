"""From the files that were found to a catalog and its tables: claim, parse, name, assemble, score."""

import functools
import importlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
from msgspec.structs import replace

from ..data.catalog import Catalog, FileReport
from ..data.config import FILE_NAME, Columns, FileSettings
from ..data.errors import EvalsightError
from .assembly.study import assemble
from .cache import Cache, Tables, digest
from .crew import Crew, rare_collections
from .finding import Listing
from .frames import reader_of
from .loading import Survey
from .naming import named, with_baselines
from .parts import Part
from .readers import general, readers, vgebench
from .scoring import with_rules
from .settings import Settings
from .source import BadFile, Parsed, Reader, Report, Source

_MOST_THREADS = 8
_LONG = 3.0  # seconds still to go, from which other processes are worth starting
_AFTER_FAILURE = "Mend or replace the file, or set it to be skipped on the Files page."
_UNKNOWN_FORMAT = "Not a format that evalsight reads. If it holds results, save it as JSON, CSV, Parquet or .xlsx."
_ARCHIVE = "An archive. Unpack it, or upload it on the Files page if it is a zip."


@rare_collections()
def read_all(
    listing: Listing, settings: Settings, cache: Cache, progress: Callable[[float, str], None] | None
) -> tuple[Catalog, Tables]:
    parts = named(_parts(listing, settings, cache, progress), listing, settings)
    catalog, tables = assemble(parts, listing)
    catalog, tables = with_rules(catalog, tables, parts, listing, settings, cache)
    catalog, problems = with_baselines(catalog, settings)
    files = _advised(catalog.files, parts, listing, settings)
    if problems := [*settings.problems, *problems]:
        files.append(FileReport(FILE_NAME, "warning", None, " ".join(problems)))
    return replace(catalog, files=tuple(files)), _with_runs(tables, catalog)


def _parts(
    listing: Listing, settings: Settings, cache: Cache, progress: Callable[[float, str], None] | None
) -> list[Part]:
    def part(claimed: tuple[Reader, Source]) -> Part:
        reader, source = claimed
        own = settings.of(source.path) if reader in (general, vgebench) else FileSettings()
        mapping = FileSettings(sheet=own.sheet, columns=own.columns, values=own.values, scale=own.scale)
        stamps = [listing.files[path].stamp for path in source.files]
        module = getattr(reader, "__name__", "")
        key = digest((source, module)), digest(mapping), digest(stamps)
        job = functools.partial(cache.part, *key, functools.partial(_parse, module, source, mapping))
        if long_load and not cache.part_file(*key).exists():
            crew.offer(job)
        return job()

    sources = sorted(_claims(listing, settings), key=lambda claimed: claimed[1].path)
    sizes = [sum(listing.files[path].stamp[0] + 1 for path in source.files) for _, source in sources]
    parts: list[Part] = []
    done, total, long_load = 0, sum(sizes), False
    starts = {clock: clock() for clock in (time.monotonic, time.process_time)}
    threads = min(_cores(), _MOST_THREADS)
    pool, crew = ThreadPoolExecutor(threads), Crew(threads - 1)
    try:
        for each, size in zip(pool.map(part, sources), sizes, strict=True):
            parts.append(each)
            done += size
            spent = min(clock() - start for clock, start in starts.items())  # waiting is not work that can be shared
            long_load |= spent > _LONG / 4 and spent * (total - done) / done > _LONG
            if progress:
                progress(done / total, listing.files[each.source].name)
    finally:
        pool.shutdown(cancel_futures=True)
        crew.close()
    return parts


def _cores() -> int:
    """Those that this process may use: on a cluster, often few of many."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _claims(listing: Listing, settings: Settings) -> Iterator[tuple[Reader, Source]]:
    """A file whose columns or values the user has mapped goes to the general reader, whoever else would claim it.

    If its steps are mapped, it goes to the reader of episodes.
    """
    free: list[Path] = []
    played: list[Path] = []
    for path in listing.files:
        own = settings.of(path)
        mapped = own.columns != Columns() or own.sheet or own.values or own.scale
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
    claims = _claims(found.listing, found.settings)
    return frozenset(path for reader, source in claims if reader is not general for path in source.files)


def _parse(module: str, source: Source, mapping: FileSettings) -> Parsed:
    """Whatever goes wrong with one source, the others still load."""
    reader = importlib.import_module(module)
    try:
        if reader is vgebench:
            return vgebench.read(source, mapping.columns)
        return general.read(source, mapping) if reader is general else reader.read(source)
    except BadFile as error:
        path, message = error.path, str(error)
    except OSError as error:
        path, message = source.path, f"Cannot be opened: {error.strerror or error}."
    except MemoryError as error:  # no fault of the file's, so it is not cached as one
        raise EvalsightError(f"There is not enough memory to read {source.path}. Free some, or split it.") from error
    except RecursionError:
        path, message = source.path, "Its lists or objects are nested too deeply to read."
    except Exception as error:
        cause = f"Not in the shape that its name and fields suggest ({error!r})."
        path, message = source.path, f"{cause} Mapping its columns on the Files page may help."
    others = [Report(str(each), "skipped", message=f"Read only with {path.name}.") for each in source.files]
    return Parsed([Report(str(path), "failed", message=message), *(each for each in others if each.path != str(path))])


def _advised(
    files: Sequence[FileReport], parts: Sequence[Part], listing: Listing, settings: Settings
) -> list[FileReport]:
    """Of a file that was not read, say what to do next."""
    read = {Path(report.path) for part in parts for report in part.about.reports}
    unread = {
        found.name: f"Skipped, as {FILE_NAME} says."
        if settings.of(path).skip
        else _ARCHIVE
        if path.suffix.lower() in (".zip", ".tar", ".tgz", ".gz", ".7z")
        else _UNKNOWN_FORMAT
        for path, found in listing.files.items()
        if path not in read
    }

    def message(file: FileReport) -> str:
        if file.file in listing.unreadable:
            return f"{file.message} Check that you are allowed to read it."
        if "replies are unscored." in file.message:
            return f"{file.message} To score them, pick a rule on the Files page."
        return f"{file.message} {_AFTER_FAILURE}" if file.status == "failed" else unread.get(file.file, file.message)

    return [replace(file, message=message(file)) for file in files]


def _with_runs(tables: Tables, catalog: Catalog) -> Tables:
    """The table of runs, brought in line with the catalog."""
    if "runs" not in tables:
        return tables
    runs = dict(zip(tables["runs"].column_names, tables["runs"].columns, strict=True))
    runs["baseline"] = pa.array([run.baseline for run in catalog.runs], pa.string())
    runs["metric"] = pa.array([(*run.metrics, None)[0] for run in catalog.runs], pa.string())
    return {**tables, "runs": pa.table(runs)}
