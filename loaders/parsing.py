"""A part for each source: from the cache, or else parsed, by threads and in a long load by other processes too."""

import functools
import importlib
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..data.config import FileSettings
from ..data.errors import EvalsightError
from ..data.processes import cores
from .cache import UNOPENED, Cache, digest, store_part, stored_part
from .claims import claims
from .crew import Crew
from .finding import Listing
from .loading import Progress
from .parts import Part
from .readers import general, vgebench
from .settings import Settings
from .source import BadFile, Parsed, Report, Source

_MOST_THREADS = 8
_LONG = 3.0  # seconds still to go, from which other processes are worth starting
_SURELY_LONG = 1000  # sources to parse
_SMALL = 1 << 18  # bytes of a source
_MANY = 100  # small sources, from which they are stored as small parts
_BATCH = 32  # small sources that a thread or process takes at once


@dataclass(frozen=True, eq=False)
class _Job:
    module: str  # the reader's
    source: Source
    mapping: FileSettings
    size: int
    file: Path  # of the part


def parts_of(listing: Listing, settings: Settings, cache: Cache, progress: Progress | None) -> list[Part]:
    """In the order of their paths."""
    jobs = _jobs(listing, settings, cache)
    parts = {job: part for job in jobs if (part := stored_part(job.file))}
    missing = [job for job in jobs if job not in parts]
    batches, long_load = list(_batches(missing)), len(missing) > _SURELY_LONG

    def run(batch: Sequence[_Job]) -> list[Part]:
        if long_load:
            crew.offer(functools.partial(_run, batch))
        return _run(batch)

    done, total = 0, sum(job.size for job in missing)
    starts = {clock: clock() for clock in (time.monotonic, time.process_time)}
    threads = min(cores(), _MOST_THREADS)
    pool, crew = ThreadPoolExecutor(threads), Crew(threads - 1)
    try:
        for batch, made in zip(batches, pool.map(run, batches), strict=True):
            parts.update(zip(batch, made, strict=True))
            done += sum(job.size for job in batch)
            spent = min(clock() - start for clock, start in starts.items())  # waiting is not work that can be shared
            long_load |= spent > _LONG / 4 and spent * (total - done) / done > _LONG
            if progress:
                progress(done / total, listing.files[made[-1].source].name)
    finally:
        pool.shutdown(cancel_futures=True)
        crew.close()
    return [parts[job] for job in jobs]


def _jobs(listing: Listing, settings: Settings, cache: Cache) -> list[_Job]:
    claimed = sorted(claims(listing, settings), key=lambda pair: pair[1].path)
    stamps = [[listing.files[path].stamp for path in source.files] for _, source in claimed]
    sizes = [sum(size + 1 for size, _, _ in each) for each in stamps]
    many = sum(size < _SMALL for size in sizes) >= _MANY
    jobs: list[_Job] = []
    for (reader, source), version, size in zip(claimed, stamps, sizes, strict=True):
        own = settings.of(source.path) if reader in (general, vgebench) else FileSettings()
        mapping = FileSettings(sheet=own.sheet, columns=own.columns, values=own.values, scale=own.scale)
        module = getattr(reader, "__name__", "")
        file = cache.part_file(digest((source, module)), digest(mapping), digest(version), many and size < _SMALL)
        jobs.append(_Job(module, source, mapping, size, file))
    return jobs


def _batches(jobs: Sequence[_Job]) -> Iterator[list[_Job]]:
    batch: list[_Job] = []
    for job in jobs:
        batch.append(job)
        if len(batch) == _BATCH or sum(each.size for each in batch) >= 2 * _SMALL or job is jobs[-1]:
            yield batch
            batch = []


def _run(jobs: Sequence[_Job]) -> list[Part]:
    """Another process may have stored a part by now."""
    return [stored_part(job.file) or store_part(job.file, _parse(job.module, job.source, job.mapping)) for job in jobs]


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
        path, message = source.path, f"{UNOPENED}: {error.strerror or error}."
    except MemoryError as error:  # no fault of the file's, so it is not cached as one
        raise EvalsightError(f"There is not enough memory to read {source.path}. Free some, or split it.") from error
    except RecursionError:
        path, message = source.path, "Its lists or objects are nested too deeply to read."
    except Exception as error:
        cause = f"Not in the shape that its name and fields suggest ({error!r})."
        path, message = source.path, f"{cause} Mapping its columns on the Files page may help."
    others = [Report(str(each), "skipped", message=f"Read only with {path.name}.") for each in source.files]
    return Parsed([Report(str(path), "failed", message=message), *(each for each in others if each.path != str(path))])
