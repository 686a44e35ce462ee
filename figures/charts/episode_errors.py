"""Each run's errors, or its view switches, as shares of one bar."""

from collections.abc import Iterable

from ...data.episodes import ERRORS, SWITCHES
from ...data.errors import EvalsightError
from ...data.result import Result, Table
from ...data.wording import hundredths
from ..forms import stacked_bars
from ..labels import in_display_order, panels, plotted
from ..look import Look
from ..pieces import Chart

# A hue for each stage, in shades that are light enough to carry a number.
_ERROR_COLOURS = ("#5AA9DC", "#B3D9F2", "#E69F00", "#F3C65F", "#FBE7B5", "#3DB896", "#A9E0CF")
_SWITCH_COLOURS = ("#5AA9DC", "#B3D9F2", "#F3C65F", "#E69F00")


def _stacked(result: Result, look: Look, table: Table, colours: Iterable[tuple[str, str]], title: str) -> Chart:
    if table.frame.empty:
        raise EvalsightError("There is nothing to draw: this selection has no such steps.")
    rows = in_display_order(plotted(result, look, table), look)
    rows = rows.assign(
        series=rows["label"],
        label=rows["run"],
        panel=panels(rows, look, ("benchmark", "within", "group")),
        colour=rows["kind"].map(dict(colours)),
        value=rows["share"],
        text=rows["share"].map(hundredths),
    )
    return stacked_bars(rows, look, title)


def errors(result: Result, look: Look) -> Chart:
    return _stacked(result, look, result.main, zip(ERRORS, _ERROR_COLOURS, strict=True), "Share of errors")


def switches(result: Result, look: Look) -> Chart:
    colours = zip(SWITCHES, _SWITCH_COLOURS, strict=True)
    return _stacked(result, look, result.part("switches"), colours, "Share of view switches")


VIEWS = {"errors": errors, "switches": switches}
