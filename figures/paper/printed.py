"""A Result's table for a paper, with its caption and the command that rebuilds it."""

from dataclasses import dataclass

from ...data.errors import EvalsightError
from ...data.result import Result
from ...data.study import Study
from ...data.styling import VENUES, TableStyle
from .captions import command, slug, stem
from .grids import Grid, grid_of
from .latex import to_latex
from .markdown import to_markdown


@dataclass(frozen=True)
class Printed:
    grid: Grid
    style: TableStyle
    label: str
    command: str  # without --format

    def text(self, form: str) -> str:
        """`form` is latex or markdown."""
        rebuild = f"{self.command} --format {form}"
        if form == "markdown":
            return to_markdown(self.grid, rebuild)
        return to_latex(self.grid, VENUES[self.style.venue], self.label, rebuild)


def printed(study: Study, result: Result, style: TableStyle, part: str | None = None) -> Printed:
    if result.part(part).frame.empty:
        raise EvalsightError(f"This table has no rows. {result.finding}")
    label = slug(*result.origin.selection.benchmark, stem(result.origin, part))
    rebuild = command(study, result.origin, "table", style, *(["--part", part] if part else []))
    return Printed(grid_of(study, result, style, part), style, label, rebuild)
