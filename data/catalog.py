"""What a study holds, in the terms that menus and messages need: runs, facets and files."""

from typing import Any, Literal

from msgspec import Struct

from .replies import ReplyFiles
from .totals import Totals

BASE = "base"
HUMANS = "humans"
PICTURES = "(pictures)"  # stands for all pictures in the list of files

Role = Literal["baseline", "intervention", "control", "probe", "upper bound"]
Status = Literal["loaded", "warning", "skipped", "failed"]


class Headline(Struct, frozen=True):
    """A figure that papers quote for a whole run, as its authors define it."""

    name: str
    value: float | None  # from the rows; None where they do not suffice
    stated: float | None  # in the harness's own summary
    most: float | None = 1.0  # the best possible: 1 for a fraction, more for points, None where unknown
    definition: str = ""

    @property
    def agrees(self) -> bool | None:
        """To within the rounding of summaries, which keep at least four decimals of a fraction."""
        if self.value is None or self.stated is None:
            return None
        return abs(self.value - self.stated) <= 5.1e-5 * (self.most or 1)

    def text(self, figure: float) -> str:
        if self.most is None:
            return f"{figure:,.6g}"
        return f"{100 * figure:.2f}%" if self.most == 1 else f"{figure:,.2f} points"


class Run(Struct, frozen=True):
    """One model on one benchmark under one condition."""

    run: int
    benchmark: str
    model: str
    condition: str
    role: Role
    baseline: str | None
    severity: float | None
    metrics: tuple[str, ...] = ()  # the first is the default
    judges: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    responses: int = 0
    clustered: bool = False  # some responses share an item, a picture or a rater
    has_replies: bool = False
    has_steps: bool = False
    has_tool_calls: bool = False  # among its steps
    note: str = ""  # what a reader of this run's numbers must know; a note a line
    headlines: tuple[Headline, ...] = ()  # the main one first
    totals: Totals = Totals()  # it has tallies only if the run has no rows

    @property
    def human(self) -> bool:
        return self.model == HUMANS

    @property
    def key(self) -> str:
        return run_key(self.model, self.condition)


def run_key(model: str, condition: str) -> str:
    """What names a run within its benchmark, in URLs and options."""
    return model if condition == BASE else f"{model}@{condition}"


class Facet(Struct, frozen=True):
    benchmark: str
    name: str
    values: tuple[str, ...]  # in natural order; empty for a continuous facet
    numeric: bool
    multiple: bool  # some item has several values
    parent: str | None = None

    @property
    def continuous(self) -> bool:
        return not self.values


class Benchmark(Struct, frozen=True):
    name: str
    items: int
    pictured: int  # items that have a picture
    yes_no: bool = False  # most references are yes, no, true or false
    simulated: bool = False  # some of its results lie under settings that say so


class FileReport(Struct, frozen=True):
    """What became of one file."""

    file: str
    status: Status
    rows: int | None = None
    message: str = ""


class Step(Struct, frozen=True, omit_defaults=True):
    """One turn of a response: a first reply that was followed up, a tool call, an agent's action."""

    kind: Literal["reply", "tool", "action"]
    name: str
    text: str = ""
    data: dict[str, Any] = {}


class Shape(Struct, frozen=True):
    """An outline on a picture, in that picture's pixels."""

    label: str
    points: tuple[tuple[float, float], ...]

    @classmethod
    def box(cls, label: str, x1: float, y1: float, x2: float, y2: float) -> "Shape":
        return cls(label, ((x1, y1), (x2, y1), (x2, y2), (x1, y2)))


class Catalog(Struct, frozen=True):
    benchmarks: tuple[Benchmark, ...]
    runs: tuple[Run, ...]
    facets: tuple[Facet, ...]
    files: tuple[FileReport, ...]
    sources: tuple[str, ...]  # the main file of each part that has responses, in the order of response numbers
    short_names: dict[str, str] = {}  # shown for long names in the files, unless the user has chosen others
    replies: ReplyFiles = ReplyFiles()
