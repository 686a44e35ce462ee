"""Estimates with their intervals, as a list or in panels side by side. They take a long frame, as in forms.py."""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..data.wording import UNDEFINED
from .fonts import wrap
from .heat import numbers_instead
from .look import Look
from .paging import arrangements, first_fitting, height_of, room_for_plots
from .pieces import (
    HOLLOW,
    TICKS,
    Chart,
    Unit,
    about,
    clickable,
    dashed,
    explained,
    layered,
    log_ticks,
    number,
    quantity,
    text_columns,
)
from .slots import one_heading, quoted, slots, values

_LEAST_LIST = 24  # ems
_LEAST_PANEL = 5.5  # ems


@dataclasses.dataclass(frozen=True)
class _Axis:
    title: str
    unit: Unit
    rule: float | None
    log: bool = False


def dot_intervals(
    rows: pd.DataFrame,
    look: Look,
    title: str,
    unit: Unit = "rate",
    rule: float | None = None,
    log: bool = False,
    lines_are: str = "",
) -> Chart:
    """A row for each estimate. Columns: label, value, low, high, colour.

    Optional columns: text (by default the value); hollow; note, a second column of text, headed by note_title.
    `lines_are` tells the caption what low and high are, if they are no confidence interval.
    """
    axis = _Axis(title, unit, rule, log)
    rows = _with_defaults(one_heading(rows), look, unit)
    lists = arrangements(functools.partial(_list, axis=axis), rows, look, _LEAST_LIST)
    chart = first_fitting(look, lists, _numbers(rows, look, axis), _panels(rows, look, axis))
    return explained(chart, lines_are, intervals=False) if lines_are and about(chart).get("intervals", True) else chart


def dot_panels(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", rule: float | None = None) -> Chart:
    """As `dot_intervals`, but a long list gives way to panels, which have no value labels."""
    if rows["label"].nunique() > 1 and too_tall(rows, look):
        for chart in _panels(_with_defaults(rows, look, unit), look, _Axis(title, unit, rule)):
            if height_of(chart) <= room_for_plots(look):
                return chart
    return dot_intervals(rows, look, title, unit, rule)


def too_tall(rows: pd.DataFrame, look: Look) -> bool:
    """Whether a list of them would leave little of a page."""
    return not look.on_screen and slots(rows["label"], rows["panel"]).down(look)[1] > 0.7 * look.page


def _with_defaults(rows: pd.DataFrame, look: Look, unit: Unit) -> pd.DataFrame:
    texts = rows["text"] if "text" in rows else [number(each, unit) or UNDEFINED for each in rows["value"]]
    rows = rows.assign(hollow=rows.get("hollow", False), text=texts, panel=rows.get("panel", ""))
    return rows.assign(colour=look.ink) if look.greyscale else rows


def _scaled(rows: pd.DataFrame, look: Look, axis: _Axis, width: float, **more: Any) -> alt.X:
    if not axis.log:
        return alt.X(
            "value:Q", axis=quantity(axis.title, axis.unit, look, **more), scale=alt.Scale(zero=True, nice=TICKS)
        )
    ends = pd.concat([rows["low"], rows["high"], rows["value"], pd.Series([axis.rule or 1.0])])
    ticks = quantity(axis.title, axis.unit, look, values=log_ticks(ends, width, look), format=",~f")
    return alt.X("value:Q", axis=ticks, scale=alt.Scale(type="log", nice=False, padding=look.em(0.7)))


def _marks(base: alt.Chart, x: alt.X, look: Look, size: float = 1) -> list[alt.Chart]:
    line = base.mark_rule(strokeWidth=look.em(0.15 * size))
    dots = base.mark_point(size=look.em(0.62 * size) ** 2, strokeWidth=look.em(0.13 * size), opacity=1)
    fill = alt.Fill("colour:N", scale=None, condition={"test": "datum.hollow", "value": look.background})
    return [
        line.encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"), color=alt.Color("colour:N", scale=None)),
        dots.encode(x=x, stroke=alt.Stroke("colour:N", scale=None), fill=fill),
    ]


def _list(rows: pd.DataFrame, look: Look, axis: _Axis) -> Chart:
    places = slots(rows["label"], rows["panel"])
    y, height = places.down(look)
    rows, beside = text_columns(rows.assign(slot=places.of_row), look, y)
    # Labels can leave the plot narrow, and thinning its ticks afterwards could drop the one at 0.
    # Lists side by side have no `width` of their own.
    ticks = alt.ExprRef(f"clamp(floor((width || {0.45 * look.width:.0f}) / {look.em(3.4)}), 2, {TICKS})")
    base = alt.Chart().encode(y=y)
    layers = [*_marks(base, _scaled(rows, look, axis, 0.45 * look.width, tickCount=ticks), look), *beside]
    if look.on_screen:
        across = base.mark_bar(opacity=0, cursor="pointer").encode(x=alt.XValue(0), x2=alt.X2Value("width"))
        layers.append(clickable(across, look))
    if axis.rule is not None:
        line = alt.Chart(values(pd.DataFrame({"value": [axis.rule]}))).mark_rule(**dashed(look))
        layers.insert(0, line.encode(x=alt.X("value:Q")))
    return layered(layers, rows, height)


def _numbers(rows: pd.DataFrame, look: Look, axis: _Axis) -> Iterator[Chart]:
    """A column for each group, if the headings end in one; else for each panel."""
    if rows["panel"].nunique() < 2:
        return
    columns = rows["panel"]
    if "group" in rows and all(map(str.endswith, columns, groups := rows["group"].map(str).map(look.display.name))):
        columns = groups
    rest = [panel.removesuffix(name).removesuffix(" · ") for panel, name in zip(rows["panel"], columns, strict=True)]
    cells = rows.assign(panel=rest, column=columns)
    if "note" in rows:  # a p value shrinks to its star; any other note is the point of the chart
        tested = rows["note_title"].iloc[0].endswith("p")
        stars = rows["note"].str.extract(r"(\*?)$")[0]
        cells = cells.assign(text=rows["text"] + stars if tested else rows["note"])
        if not tested:
            heading = f"{rows['note_title'].iloc[0].capitalize()}, shaded by {axis.title.lower()}"
            axis = dataclasses.replace(axis, title=heading, unit="number")
    shade = np.log(rows["value"].astype(float)) if axis.log else rows["value"]
    yield from numbers_instead(cells.assign(value=shade), look, axis.title, axis.rule is not None, axis.unit)


def _panels(rows: pd.DataFrame, look: Look, axis: _Axis) -> Iterator[Chart]:
    headings = list(dict.fromkeys(rows["panel"]))
    places, gap = slots(rows["label"]), look.em(0.9)
    room = look.width - places.margin(look) - look.em(1)
    word = look.span(word for each in headings for word in each.split())
    most = int((room + gap) // (gap + min(max(look.em(_LEAST_PANEL), word + look.em(0.5)), look.em(12))))
    if min(most, len(headings)) < 2 or look.values == "show":
        return
    down = math.ceil(len(headings) / most)
    across = math.ceil(len(headings) / down)
    width = (room + gap) / across - gap
    marked = rows["text"].str.endswith("†") & (look.marks != "hide")
    drawn = rows[["value", "low", "high", "colour", "hollow"]].assign(
        slot=places.of_row, place=rows["panel"].map(headings.index), mark=["†" * each for each in marked]
    )
    x = _scaled(rows, look, axis, width, tickCount=max(2, int(width // look.em(3))), labelFlush=True)
    x["axis"]["title"] = None
    lines = [wrap(each, width / look.font_size - 0.45, 3, look.serif) for each in headings]
    header = alt.Header(
        title=quantity(axis.title, axis.unit, look).to_dict()["title"],
        titleOrient="bottom",
        titlePadding=look.em(0.3),
        labelExpr=f"{quoted(lines)}[datum.value]",
        labelLineHeight=look.em(1.1),
    )
    for spaced in (look, dataclasses.replace(look, close=True)):
        y, height = places.down(spaced)
        base, once = alt.Chart().encode(y=y), alt.Chart().transform_aggregate(rows="count()")
        layers = [
            *([] if axis.rule is None else [once.mark_rule(**dashed(look)).encode(x=alt.XDatum(axis.rule))]),
            *_marks(base, x, look, size=0.83),
            base.mark_text(align="left", dx=1).encode(x=alt.X("high:Q"), text=alt.Text("mark:N")),
        ]
        chart = alt.FacetChart(
            data=values(drawn),
            facet=alt.Facet("place:O", header=header),
            spec=alt.LayerChart(layer=layers, width=width, height=height),
            columns=across,
            spacing=gap,
            resolve={"axis": {"x": "independent"}},  # a panel in a short last row has none below it
        )
        tested = "p_adjusted" in rows and drawn["hollow"].any()
        total = down * (height + gap + look.em(2.4 + 1.1 * max(map(len, lines)))) - look.em(3)
        yield explained(chart, *[HOLLOW] * bool(tested), height=total)
