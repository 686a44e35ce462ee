"""What passes between the loader and a reader: a Source in, a Parsed out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import pyarrow as pa
from msgspec import Struct

from ..data.catalog import BASE, Headline, Role, Status
from ..data.totals import Totals


class BadFile(Exception):
    """A file that cannot be read. The message gives the line, where known, and the cause."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class Source:
    """Files that are read together, such as verdicts and the raw replies they judge. The first is the main one."""

    files: tuple[Path, ...]

    @property
    def path(self) -> Path:
        return self.files[0]


class RunInfo(Struct, frozen=True, cache_hash=True):
    """A run, as one source knows it."""

    model: str
    condition: str = BASE
    benchmark: str | None = None  # only where the files name their task
    role: Role | None = None  # by default it follows from the condition's name
    baseline: str | None = None
    severity: float | None = None
    stated_model: str | None = None  # the file's model column, where the run is named by the file
    pooled: bool = False  # sources that give the same names are pieces of one run
    tag: str | None = None  # tells it from a run of the same name; by default its folder does
    note: str = ""
    harness: str | None = None  # that wrote the files
    setting: str | None = None  # how it was set up; where that tells it from a run of the same name, before the tag
    identity: str | None = None  # sources that give the same one are copies, of which the fullest is used
    headlines: tuple[Headline, ...] = ()
    totals: Totals | None = None  # what the source states of the whole run, where it keeps no rows


class Report(Struct, frozen=True):
    path: str
    status: Status
    rows: int | None = None
    message: str = ""


def report(path: Path, rows: int | None, message: str, problems: Iterable[str] = ()) -> Report:
    """A file was read; with problems, it is a warning."""
    listed = [f"{problem[:1].upper()}{problem[1:]}." for problem in problems]
    return Report(str(path), "warning" if listed else "loaded", rows, " ".join([*listed, message]).strip())


@dataclass(frozen=True)
class Parsed:
    """`rows` has the columns that rows.py describes. With rows but no runs, it is an item table."""

    reports: Sequence[Report]  # one for each file of the source
    runs: Sequence[RunInfo] = ()
    rows: pa.Table = field(default_factory=lambda: pa.table({}))
    embedded: Mapping[str, bytes] = field(default_factory=dict)  # pictures held in the file, by their name in `rows`


def skipped(source: Source, why: str) -> Parsed:
    return Parsed([Report(str(path), "skipped", message=why) for path in source.files])


class Reader(Protocol):
    """A module in readers/."""

    def claim(self, files: Sequence[Path]) -> Iterable[Source]:
        """Those of the files that are of this format. Go by names, or at most by a file's first bytes."""
        ...

    def read(self, source: Source) -> Parsed:
        """May raise BadFile. The answer is cached, so it must depend on the source's files alone."""
        ...
