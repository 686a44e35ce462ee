"""What an analysis returns. The page, the command line and every export show this same object."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from .errors import unknown
from .options import NoOptions, flags
from .selection import Selection
from .study import Study
from .wording import count

# rate: a fraction, shown in percent. points: a difference of rates. gap: the size of one, with no sign.
# name: text that has a display name.
Kind = Literal["text", "name", "count", "number", "rate", "points", "gap", "p"]


@dataclass(frozen=True)
class Column:
    """A column as people read it. With `high`, it is an interval from `name` to `high`."""

    name: str
    label: str
    kind: Kind = "text"
    high: str | None = None


RUN_COLUMNS = (
    Column("benchmark", "Benchmark", "name"),
    Column("model", "Model", "name"),
    Column("condition", "Condition", "name"),
)
P_COLUMNS = (Column("p", "p", "p"), Column("p_adjusted", "Adjusted p", "p"))


def interval(kind: Kind, low: str = "low", high: str = "high") -> Column:
    return Column(low, "95% interval", kind, high)


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    frame: pd.DataFrame
    columns: tuple[Column, ...]


@dataclass(frozen=True)
class Counts:
    """The responses behind a Result."""

    runs: int = 0
    items: int = 0
    scored: int = 0
    unscored: int = 0
    overridden: int = 0  # of the scored, those whose verdict a review set
    excluded: int = 0  # items that reviews left out; they are in none of the other counts

    def __str__(self) -> str:
        scored = f"{count(self.scored, 'scored response')} of {count(self.runs, 'run')} to {count(self.items, 'item')}"
        reviews = [f"{count(self.overridden, 'verdict')} overridden"] * bool(self.overridden)
        reviews += [f"{count(self.excluded, 'item')} excluded"] * bool(self.excluded)
        by_review = f"; {' and '.join(reviews)} by review" * bool(reviews)
        return f"{scored}; {f'{self.unscored:,}' if self.unscored else 'none'} unscored{by_review}."


def _as_typed(path: str) -> str:
    """From the working folder, if it lies in that: a command goes into papers, and a home folder names its author."""
    if not Path(path).is_relative_to(here := Path.cwd()) or here == here.parent:
        return path
    relative = Path(path).relative_to(here).as_posix()
    return f"./{relative}" if relative.startswith("-") else relative


@dataclass(frozen=True)
class Origin:
    """How a Result was asked for."""

    name: str = ""
    title: str = ""
    paths: tuple[str, ...] = ()
    selection: Selection = field(default_factory=Selection)
    options: object = NoOptions()
    simulated: bool = False
    reviews: str | None = None  # the file, if the user named one

    @classmethod
    def of(cls, study: Study, selection: Selection, name: str = "") -> "Origin":
        reviews = str(study.reviews.named) if study.reviews.named else None
        paths, simulated = tuple(map(str, study.paths)), study.simulated(*selection.benchmark)
        return cls(name, paths=paths, selection=selection, simulated=simulated, reviews=reviews)

    def command(self, verb: str, *more: str) -> str:
        """The command that rebuilds it."""
        return shlex.join(
            [
                "evalsight",
                verb,
                *filter(None, [self.name]),
                *map(_as_typed, self.paths),
                *(["--reviews", _as_typed(self.reviews)] if self.reviews else []),
                *flags(self.selection),
                *flags(self.options),
                *more,
            ]
        )


@dataclass(frozen=True, eq=False)
class Result:
    table: pd.DataFrame  # tidy; rates are fractions, and what is undefined is NaN
    columns: tuple[Column, ...]  # those of the table's columns that people read; absent ones are passed over
    finding: str  # one sentence, in plain words
    method: str  # the estimate, the test and the correction, as briefly as a caption needs them
    counts: Counts
    notes: tuple[str, ...] = ()
    extras: Mapping[str, Table] = field(default_factory=dict)  # further tables, by the name that --part takes
    intervals: str = field(default="", kw_only=True)  # names them; apart, as a figure or table may not show them
    details: str = field(default="", kw_only=True)  # the rest of the method: definitions, reasons and special cases
    origin: Origin = Origin()

    def brief_method(self, intervals: bool = True) -> str:
        """For a caption: about 40 words at most."""
        return " ".join(filter(None, [self.method, self.intervals * intervals]))

    @property
    def full_method(self) -> str:
        return " ".join(filter(None, [self.method, self.intervals, self.details]))

    @property
    def main(self) -> Table:
        return Table(self.origin.title, self.table, self.columns)

    def part(self, name: str | None) -> Table:
        """One of the further tables; for None, the main one."""
        if name is not None and name not in self.extras:
            raise unknown("part", name, self.extras)
        return self.main if name is None else self.extras[name]
