"""Forms with a quantity along x: lines and histograms. Like those of forms.py, each takes a long frame.

Both read `tip` and `row` as all forms do, `series` and `colour` where there are several series, and `panel`, which
makes small multiples.
"""

import math
from collections.abc import Mapping
from typing import Any, Literal

import altair as alt
import pandas as pd

from .look import ACCENT, GREY, Look
from .multiples import in_panels, panel_grid, panel_height
from .pieces import (
    Chart,
    Unit,
    clickable,
    explained,
    log_ticks,
    number,
    outline,
    quantity,
    reference_lines,
    series_colour,
    series_fills,
)
from .slots import slots

_DASHES = ([1, 0], [4, 2], [1, 1.5], [6, 2, 1, 2])
_SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right")


def lines(
    rows: pd.DataFrame,
    look: Look,
    title: str,
    x_title: str,
    unit: Unit = "rate",
    *,
    x_unit: Unit = "number",
    log: bool = False,
    spread: Literal["band", "whiskers"] = "band",
    joined: bool = True,
    references: Mapping[str, float] | None = None,
    own: Literal["x", "y"] | None = None,
    from_zero: bool = False,
) -> Chart:
    """A line through each series' points. Columns: x (numbers, or labels in order of appearance) and value.

    Optional columns: series and colour; low and high, drawn as `spread`; n, which sizes the points; point (False for a
    fitted curve, which has no points); panel. `references` are level lines by label, such as {"chance": 0.25}. Without
    `joined` it is a scatter plot. Each panel has its `own` range of x or y. Rates are always `from_zero`.
    """
    rows = _with_defaults(rows)
    rows = rows.assign(point=rows.get("point", True))
    across, width = panel_grid(rows, look)
    width -= look.em(3.5) * (across - 1) / across * (own == "y")  # for the further axes
    if pd.api.types.is_numeric_dtype(rows["x"]):
        rows = rows[rows["x"] > 0] if log else rows
        x, below = _number_across("x", rows, rows["x"], look, x_title, x_unit, log)
    else:
        places = slots(rows["x"])
        rows = rows.assign(slot=places.of_row)
        x, below = places.across(look, width, title=x_title if rows["panel"].nunique() < 2 else None), x_title
    scale = alt.Scale(zero=from_zero or unit != "number", nice=5)
    y = alt.Y("value:Q", axis=quantity(title, unit, look, panel_height(rows, look, width) + look.em(2)), scale=scale)
    colour, dashes, shapes = _series_channels(rows, look)
    base = alt.Chart().encode(x=x)
    aside: dict[str, Any] = {}
    whiskers = "low" in rows and (spread == "whiskers" or not joined)
    movable = joined or "slot" in rows  # in a scatter plot, x is an estimate too
    if whiskers and movable and not look.on_screen and (shifts := _shifts(rows, look, width)).any():
        rows, aside = rows.assign(shift=shifts), {"xOffset": alt.ExprRef("datum.shift")}
    layers = reference_lines(references or {}, look, "y", outside=rows["panel"].nunique() < 2)
    if "low" in rows and not whiskers:
        layers.append(
            base.mark_area(opacity=0.14, tooltip=None).encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q"), color=colour)
        )
    elif whiskers:
        whisker = base.mark_rule(strokeWidth=look.em(0.1), opacity=0.7, tooltip=None, **aside)
        layers.append(whisker.encode(y=alt.Y("low:Q"), y2=alt.Y2("high:Q"), color=colour))
    if joined:
        layers.append(
            base.mark_line(strokeWidth=look.em(0.16), tooltip=None, **aside).encode(y=y, color=colour, **dashes)
        )
    dot = min(look.em(0.6), max(0.6 * width / max(rows["x"].nunique(), 1), look.em(0.3))) if joined else look.em(0.6)
    sizes = alt.Scale(
        range=[look.em(0.35) ** 2, min(look.em(1.0), 0.14 * panel_height(rows, look, width)) ** 2], zero=True
    )
    size = alt.Size("n:Q", scale=sizes, legend=None) if "n" in rows else alt.SizeValue(dot**2)
    dots = base.transform_filter("datum.point").mark_point(filled=True, opacity=1, cursor="pointer", **aside)
    layers.append(clickable(dots.encode(y=y, color=colour, size=size, **shapes), look))
    if look.values == "show":
        rows = rows.assign(text=[number(each, unit) for each in rows["value"]])
        label = base.transform_filter("datum.point").mark_text(baseline="bottom", dy=-look.em(0.5))
        layers.append(label.encode(y=y, text=alt.Text("text:N")))
    chart = in_panels(layers, rows, look, across, width, own, below)
    sized = ["A point's area grows with its number of responses."] * ("n" in rows)
    sized += ["Points at one place are set slightly apart."] * bool(aside and "slot" not in rows)
    return explained(chart, *sized, intervals="low" in rows)


def _shifts(rows: pd.DataFrame, look: Look, width: float) -> pd.Series:
    """Sideways, for points that share their x, so that no interval hides another."""
    places = rows["point"].astype(bool).groupby([rows["panel"], rows["x"]], dropna=False)
    count = places.transform("sum")
    step = (min(look.em(1.2), 0.06 * width) / count.clip(lower=1)).clip(upper=look.em(0.3))
    return ((places.cumsum() - (count + 1) / 2) * step).where(rows["point"].astype(bool), 0).round(2)


def histogram(
    rows: pd.DataFrame,
    look: Look,
    title: str,
    x_title: str,
    unit: Unit = "number",
    *,
    x_unit: Unit = "number",
    log: bool = False,
    stacked: bool = False,
    references: Mapping[str, float] | None = None,
) -> Chart:
    """Bins that are already counted. Columns: start and end (the edges of a bin) and value (its height).

    Optional columns: series and colour; panel. Series are overlaid, unless `stacked`. `references` are upright lines by
    label, such as {"median": 120}.
    """
    rows = _with_defaults(rows)
    rows = rows[rows["start"] > 0] if log else rows
    across, width = panel_grid(rows, look)
    top = rows.groupby(["panel", "start"])["value"].cumsum() if stacked else rows["value"]
    rows = rows.assign(base=top - rows["value"], value=top)
    x, below = _number_across("start", rows, pd.concat([rows["start"], rows["end"]]), look, x_title, x_unit, log)
    overlaid = not stacked and rows["series"].nunique() > 1
    y = alt.Y("value:Q", axis=quantity(title, unit, look, panel_height(rows, look, width)))
    colour = _colour(rows, look, "bar" if stacked else "line" if overlaid else "area")
    style: dict[str, Any] = {"opacity": 0.18} if overlaid else {"x2Offset": -look.em(0.05), **outline(look)}
    bins = (
        alt.Chart()
        .mark_rect(cursor="pointer", **style)
        .encode(x=x, x2=alt.X2("end:Q"), y=y, y2=alt.Y2("base:Q"), color=colour)
    )
    layers = [
        clickable(bins.transform_filter("!isValid(datum.corner)"), look),
        *reference_lines(references or {}, look, "x"),
    ]
    if overlaid:  # fills alone would mix to a third colour
        edge = alt.Chart().transform_filter("isValid(datum.corner)").mark_line(strokeWidth=look.em(0.12), tooltip=None)
        stroke = alt.Stroke("colour:N", scale=None)
        layers.insert(
            0, edge.encode(x=x, y=y, stroke=stroke, detail=alt.Detail("series:N"), order=alt.Order("corner:Q"))
        )
        rows = rows.assign(colour=rows["series"].map(series_fills(rows, look, "line").get))
        rows = pd.concat([rows, _corners(rows)], ignore_index=True)
    return explained(in_panels(layers, rows, look, across, width, None, below), intervals=False)


def _corners(bins: pd.DataFrame) -> pd.DataFrame:
    """The outline of each series' bins. It drops to 0 across a gap."""
    corners: list[tuple[Any, ...]] = []
    for names, own in bins.groupby(["panel", "series", "colour"], sort=False):
        path: list[tuple[float, float]] = []
        for start, end, value in own.sort_values("start")[["start", "end", "value"]].to_numpy():
            path = path[:-1] if path and math.isclose(path[-1][0], start) else [*path, (start, 0)]
            path += [(start, value), (end, value), (end, 0)]
        corners += [(*names, *point, at) for at, point in enumerate(path)]
    return pd.DataFrame(corners, columns=["panel", "series", "colour", "start", "value", "corner"])


def _with_defaults(rows: pd.DataFrame) -> pd.DataFrame:
    defaults = {"series": "", "colour": ACCENT, "panel": "", "tip": "", "row": -1}
    return rows.assign(**{name: value for name, value in defaults.items() if name not in rows})


def _colour(rows: pd.DataFrame, look: Look, kind: Literal["area", "bar", "line"]) -> alt.Color:
    if rows["series"].any():
        return series_colour(rows, look, kind)
    shade = alt.Scale(range=[look.ink if kind == "line" else GREY]) if look.greyscale else None
    return alt.Color("colour:N", scale=shade, legend=None)


def _series_channels(rows: pd.DataFrame, look: Look) -> tuple[alt.Color, dict[str, Any], dict[str, Any]]:
    """Colour; and dashes and shapes too, where colour cannot tell the series apart."""
    series = rows.drop_duplicates("series")
    names, colour = series["series"].tolist(), _colour(rows, look, "line")
    if len(names) < 2 or (not look.greyscale and series["colour"].is_unique):
        return colour, {}, {}
    legend = colour["legend"]
    dashes = [[look.em(0.12 * each) for each in _DASHES[index % len(_DASHES)]] for index in range(len(names))]
    shapes = [_SHAPES[index % len(_SHAPES)] for index in range(len(names))]
    return (
        colour,
        {"strokeDash": alt.StrokeDash("series:N", scale=alt.Scale(domain=names, range=dashes), legend=None)},
        {"shape": alt.Shape("series:N", scale=alt.Scale(domain=names, range=shapes), legend=legend)},
    )


def _number_across(
    field: str, rows: pd.DataFrame, known: pd.Series, look: Look, title: str, unit: Unit, log: bool
) -> tuple[alt.X, str | list[str]]:
    """The channel, and its title, which panels share."""
    axis = quantity(title, unit, look, 0.85 * look.width, grid=False, labelOverlap="greedy")
    known, width, below = known.dropna(), panel_grid(rows, look)[1], axis.to_dict()["title"]
    if rows["panel"].nunique() > 1:
        axis["title"] = None
    if log and len(known):
        axis["values"], axis["format"] = log_ticks(known, width, look), ",~f"
    elif unit == "number" and (known % 1 == 0).all():
        axis["tickMinStep"], axis["labelExpr"] = 1, "datum.value % 1 ? '' : format(datum.value, ',')"
    scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=look.em(0.7))
    return alt.X(f"{field}:Q", axis=axis, scale=scale), below
