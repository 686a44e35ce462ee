"""Small multiples: a plot for each `panel` of a frame, in a grid that keeps to the width and, on paper, the page."""

import math
from collections.abc import Sequence

import altair as alt
import pandas as pd

from .fonts import wrap
from .look import Look
from .pieces import Chart, drawn_columns, explained, plot_height
from .slots import quoted

_NARROWEST, _SQUEEZED = 13, 7.5  # ems: the least width of a panel; and when they would not fit a page
_LOWEST = 4.2  # ems, of its plot


def panel_grid(rows: pd.DataFrame, look: Look) -> tuple[int, float]:
    """How many panels stand side by side, and the width of each one's plot."""
    panels = max(rows["panel"].nunique(), 1)
    usual = min(max(int(look.ems / _NARROWEST), 1), 4)
    across, width = 1, look.width
    for most in range(usual, max(usual, int((look.ems - 3) / _SQUEEZED)) + 1):
        across = math.ceil(panels / math.ceil(panels / most))
        width = (look.width - look.em(4.5) - look.em(1.4) * (across - 1)) / across
        if look.on_screen or _share(rows, look, across, width) >= look.em(_LOWEST + 0.8):
            break
    return across, width


def _headings(rows: pd.DataFrame, look: Look, width: float) -> list[list[str]]:
    return [wrap(name, width / look.font_size, 3, look.serif, bold=True) for name in dict.fromkeys(rows["panel"])]


def _share(rows: pd.DataFrame, look: Look, across: int, width: float) -> float:
    """The height that a page leaves each plot."""
    lines = [len(each) for each in _headings(rows, look, width)]
    tallest = [max(lines[at : at + across]) for at in range(0, len(lines), across)] or [0]
    return (look.page - look.em(8) - sum(look.em(3.4 + 1.25 * each) for each in tallest)) / len(tallest)


def panel_height(rows: pd.DataFrame, look: Look, width: float) -> float:
    """Of one plot. On paper, many panels get lower so as to stay on the page."""
    if rows["panel"].nunique() < 2:
        return plot_height(look)
    return min(look.em(15), max(min(0.66 * width, _share(rows, look, *panel_grid(rows, look))), look.em(_LOWEST)))


def in_panels(
    layers: Sequence[alt.Chart],
    rows: pd.DataFrame,
    look: Look,
    across: int,
    width: float,
    own: str | None,
    title: str | list[str],
) -> Chart:
    """Each panel has its own ticks of `x`, as one in a short last row has none below it. The title stands once."""
    names = list(dict.fromkeys(rows["panel"]))
    if len(names) < 2:
        return alt.LayerChart(layer=list(layers), data=drawn_columns(rows), height=plot_height(look))
    rows = rows.assign(pane=[names.index(name) for name in rows["panel"]])
    header = alt.Header(
        title=title,
        titleOrient="bottom",
        titlePadding=look.em(0.4),
        labelExpr=f"{quoted(_headings(rows, look, width))}[datum.value]",
        labelFontWeight="bold",
    )
    chart = alt.FacetChart(
        data=drawn_columns(rows),
        facet=alt.Facet("pane:O", header=header),
        spec=alt.LayerChart(layer=list(layers), width=width, height=panel_height(rows, look, width)),
        columns=across,
        align="each",
        spacing={"column": look.em(1.4), "row": look.em(0.8)},
        resolve={"scale": {own: "independent"} if own else {}, "axis": {"x": "independent"}},
    )
    return explained(chart, *["Each panel has its own range."] * bool(own))
