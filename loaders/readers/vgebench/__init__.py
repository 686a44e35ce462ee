"""Agents' episodes on virtual devices, as in VGEBench: score sheets, step trajectories and state machines."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from ....data.config import Columns
from ....data.wording import listing
from ...source import BadFile, Parsed, Report, Source, report
from .columns import kind_of
from .devices import Devices, machine_report
from .episodes import Episodes, model_in
from .sheets import joined, read_sheet

_UNMAPPED = Columns()


def claim(files: Sequence[Path], mapped: Collection[Path] = ()) -> Iterator[Source]:
    """A run's steps are read with its score sheet and with all the machines; those report on themselves apart.

    `mapped` are files in which the user has named the column of steps.
    """
    kinds = {path: "steps" if path in mapped else kind_of(path) for path in files}
    steps, sheets, machines = (
        [path for path in files if kinds[path] == kind] for kind in ("steps", "scores", "machine")
    )
    for path in steps:
        own = [sheet for sheet in sheets if [each for each in steps if _scores(sheet, each)] == [path]]
        own = own if len(own) == 1 else []
        sheets = [sheet for sheet in sheets if sheet not in own]
        yield Source((path, *own, *machines))
    yield from (Source((sheet,)) for sheet in sheets)
    if machines:
        yield Source(tuple(machines))


def _scores(sheet: Path, steps: Path) -> bool:
    """A score sheet is named after its run, and lies beside it, in a folder beside it, or in a folder of scores."""
    is_apart = any(word in sheet.parent.name.lower() for word in ("score", "eval", "metric"))
    near = sheet.parent == steps.parent or (is_apart and sheet.parent.parent in steps.parents[:2])
    return near and model_in(sheet).lower() == model_in(steps).lower()


def read(source: Source, columns: Columns = _UNMAPPED) -> Parsed:
    """`columns` is the user's mapping for the main file."""
    if kind_of(source.path) == "machine":
        return Parsed([machine_report(path) for path in source.files])
    own = [path for path in source.files[:2] if kind_of(path) != "machine"]
    try:
        return _episodes(own, source.files[len(own) :], columns)
    except BadFile as error:  # the machines are not at fault, and serve other runs too
        others = (Report(str(path), "skipped", message=f"Read only with {error.path.name}.") for path in own)
        failed = Report(str(error.path), "failed", message=str(error))
        return Parsed([failed, *(each for each in others if each.path != failed.path)])


def _episodes(files: Sequence[Path], machines: Sequence[Path], columns: Columns) -> Parsed:
    sheets = [read_sheet(path, columns if path == files[0] else _UNMAPPED) for path in files]
    own = [name for sheet in sheets for name in sheet.values]
    episodes = Episodes(files[0], joined(sheets), own, Devices(machines, files[0]))
    runs, rows = episodes.rows()
    reports: list[Report] = []
    for sheet in sheets:
        main = sheet is sheets[0]
        said = f"Episodes. {episodes.provenance()}" if main else f"The scores of {files[0].name}."
        said += f" Read as percent: {listing(sheet.in_percent, 9)}." if sheet.in_percent else ""
        reports.append(report(sheet.path, sheet.size, said, sheet.problems + episodes.problems() * main))
    return Parsed(reports, [replace(run, note=episodes.provenance()) for run in runs], rows)
