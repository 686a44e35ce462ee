"""A run that is a folder, with a JSON file for each item."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ..finding import head
from ..frames.documents import is_response
from ..frames.frame import RECORD_KEY, Frame, from_records
from ..frames.json_files import load
from ..source import BadFile, Parsed, Report, Source

_FEWEST = 3  # files
_LARGEST_PROBED = 1 << 18  # bytes


def claim_folders(files: Sequence[Path]) -> Iterator[Source]:
    """All JSON files of a folder, if those that are looked into are single responses."""
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in files:
        if path.suffix.lower() == ".json":
            folders[path.parent].append(path)
    for paths in folders.values():
        probed = paths[:: max(len(paths) // 5, 1)] if len(paths) >= _FEWEST else []
        if sum(map(_holds_one, probed)) >= max(_FEWEST, len(probed) / 2):
            # A file of many responses that lies among them is a run of its own.
            yield Source(tuple(path for path in paths if not _starts_list(path)))


def _holds_one(path: Path) -> bool:
    with contextlib.suppress(BadFile, OSError, RecursionError):
        return path.stat().st_size <= _LARGEST_PROBED and is_response(load(path)[0])
    return False


def _starts_list(path: Path) -> bool:
    return head(path, 64).lstrip().startswith(b"[")


def read_folder(source: Source, parse: Callable[[Frame], Parsed]) -> Parsed:
    """The run is named by the folder. Where a record has no id, its file's name is one."""
    folder = source.path.parent.name
    records = []
    reports: dict[Path, Report] = {}
    for path in source.files:
        try:
            document = load(path)[0]
        except BadFile as error:
            reports[path] = Report(str(path), "failed", message=str(error))
            continue
        if is_response(document):
            records.append({RECORD_KEY[0]: path.stem} | document)
            reports[path] = Report(str(path), "loaded", 1, f"One response of the run {folder}.")
        else:
            message = "It is no single response, as the files beside it are. If it is a run, move it to another folder."
            reports[path] = Report(str(path), "skipped", message=message)
    parsed = parse(from_records(records))
    main = next((path for path, each in reports.items() if each.rows), source.path)
    whole = parsed.reports[0]
    message = f"With the files beside it, the run {folder}. {whole.message}".strip()
    reports = {main: whole} | reports | {main: replace(whole, path=str(main), message=message)}
    runs = [replace(run, model=folder) if run.model == source.path.stem else run for run in parsed.runs]
    return dataclasses.replace(parsed, reports=list(reports.values()), runs=runs)
