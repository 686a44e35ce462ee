"""From the files that were found to a catalog and its tables: claim, parse, name, assemble, score."""

from collections.abc import Sequence

import pyarrow as pa
from msgspec.structs import replace

from ..data.catalog import Catalog, FileReport, Run
from ..data.config import FILE_NAME
from .assembly.study import assemble
from .cache import Cache, Tables
from .crew import rare_collections
from .finding import Listing
from .loading import Progress, Survey
from .naming import named, with_baselines
from .parsing import parts_of
from .parts import Part
from .scoring import with_rules
from .settings import Settings

_AFTER_FAILURE = "Mend or replace the file, or set it to be skipped on the Files page."
_UNKNOWN_FORMAT = "Not a format that evalsight reads. If it holds results, save it as JSON, CSV, Parquet or .xlsx."
_ARCHIVE = "An archive. Unpack it, or upload it on the Files page if it is a zip."


@rare_collections()
def read_all(found: Survey, cache: Cache, progress: Progress | None) -> tuple[Catalog, Tables]:
    listing, settings = found.listing, found.settings
    parts = named(parts_of(listing, settings, cache, progress), listing, settings)
    catalog, tables = assemble(parts, listing, settings.simulated)
    catalog, tables = with_rules(catalog, tables, parts, listing, settings, cache)
    catalog, problems = with_baselines(catalog, settings)
    files = _advised(catalog.files, parts, listing, settings)
    if problems := [*settings.problems, *problems]:
        files.append(FileReport(FILE_NAME, "warning", None, " ".join(problems)))
    by_source = {str(part.source): part for part in parts if part.about.runs}
    replies = cache.replies(found.name, [by_source[source] for source in catalog.sources])
    catalog = replace(catalog, runs=_with_clustered_bounds(catalog.runs), files=tuple(files), replies=replies)
    return catalog, {**tables, "runs": _runs_table(catalog.runs)}


def _advised(
    files: Sequence[FileReport], parts: Sequence[Part], listing: Listing, settings: Settings
) -> list[FileReport]:
    """Of a file that was not read, say what to do next."""
    read = {report.path for part in parts for report in part.about.reports}
    unread = {
        found.name: f"Skipped, as {FILE_NAME} says."
        if settings.of(path).skip
        else _ARCHIVE
        if path.suffix.lower() in (".zip", ".tar", ".tgz", ".gz", ".7z")
        else _UNKNOWN_FORMAT
        for path, found in listing.files.items()
        if str(path) not in read
    }

    def message(file: FileReport) -> str:
        if file.file in listing.unreadable:
            return f"{file.message} Check that you are allowed to read it."
        if "replies are unscored." in file.message:
            return f"{file.message} To score them, pick a rule on the Files page."
        return f"{file.message} {_AFTER_FAILURE}" if file.status == "failed" else unread.get(file.file, file.message)

    return [replace(file, message=message(file)) for file in files]


def _with_clustered_bounds(runs: Sequence[Run]) -> tuple[Run, ...]:
    """An upper bound's outcomes take in its baseline's responses, and so their repeats and shared pictures."""
    clustered = {(run.benchmark, run.model, run.condition) for run in runs if run.clustered}
    return tuple(
        replace(run, clustered=True)
        if run.role == "upper bound" and (run.benchmark, run.model, run.baseline) in clustered
        else run
        for run in runs
    )


def _runs_table(runs: Sequence[Run]) -> pa.Table:
    fields = ("run", "benchmark", "model", "condition", "role", "baseline", "severity")
    columns = {name: [getattr(run, name) for run in runs] for name in fields}
    return pa.table(columns | {"metric": [next(iter(run.metrics), None) for run in runs]})
