"""Forms with a quantity along x: lines and histograms. Like those of forms.py, each takes a long frame.

Both read `tip` and `row` as all forms do, `series` and `colour` where there are several series, and `panel`, which
makes small multiples.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import altair as alt
import pandas as pd

from .forms import Chart, Unit, clickable, number, outline, plot_height, quantity, reference_lines, series_colour
from .look import ACCENT, Look
from .slots import CHARACTER, quoted, slots, values, wrapped

_NARROWEST = 13  # ems: the least width of a panel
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
    own_x: bool = False,
) -> Chart:
    """A line through each series' points. Columns: x (numbers, or labels in order of appearance) and value.

    Optional columns: series and colour; low and high, drawn as `spread`; n, which sizes the points; point (False for a
    fitted curve, which has no points); panel. `references` are level lines by label, such as {"chance": 0.25}. Without
    `joined` it is a scatter plot. With `own_x`, each panel has its own range of x.
    """
    rows = _with_defaults(rows)
    rows = rows.assign(point=rows.get("point", True))
    across, width = _grid(rows, look)
    if pd.api.types.is_numeric_dtype(rows["x"]):
        rows = rows[rows["x"] > 0] if log else rows
        x = _number_across("x", rows["x"], look, x_title, x_unit, log, width)
    else:
        places = slots(rows["x"])
        rows = rows.assign(slot=places.of_row)
        x = places.across(look, width, title=x_title)
    scale = alt.Scale(zero=unit != "number", nice=True)
    y = alt.Y("value:Q", axis=quantity(title, unit, look), scale=scale)
    colour, dashes, shapes = _series_channels(rows, look)
    base = alt.Chart().encode(x=x)
    layers = reference_lines(references or {}, look, "y", outside=rows["panel"].nunique() < 2)
    if "low" in rows and spread == "band" and joined:
        layers.append(base.mark_area(opacity=0.14, tooltip=None).encode(y="low:Q", y2="high:Q", color=colour))
    elif "low" in rows:
        whisker = base.mark_rule(strokeWidth=look.em(0.1), opacity=0.7, tooltip=None)
        layers.append(whisker.encode(y="low:Q", y2="high:Q", color=colour))
    if joined:
        layers.append(base.mark_line(strokeWidth=look.em(0.16), tooltip=None).encode(y=y, color=colour, **dashes))
    sizes = alt.Scale(range=[look.em(0.35) ** 2, look.em(1.0) ** 2], zero=True)
    size = alt.Size("n:Q", scale=sizes, legend=None) if "n" in rows else alt.value(look.em(0.6) ** 2)
    dots = base.transform_filter("datum.point").mark_point(filled=True, opacity=1, cursor="pointer")
    layers.append(clickable(dots.encode(y=y, color=colour, size=size, **shapes)))
    if look.values == "show":
        rows = rows.assign(text=[number(each, unit) for each in rows["value"]])
        label = base.transform_filter("datum.point").mark_text(baseline="bottom", dy=-look.em(0.5))
        layers.append(label.encode(y=y, text="text:N"))
    return _in_panels(layers, rows, look, across, width, "x" if own_x else None)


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
    own_y: bool = False,
) -> Chart:
    """Bins that are already counted. Columns: start and end (the edges of a bin) and value (its height).

    Optional columns: series and colour; panel. Series are overlaid, unless `stacked`. `references` are upright lines by
    label, such as {"median": 120}. With `own_y`, each panel has its own range of heights.
    """
    rows = _with_defaults(rows)
    rows = rows[rows["start"] > 0] if log else rows
    across, width = _grid(rows, look)
    top = rows.groupby(["panel", "start"])["value"].cumsum() if stacked else rows["value"]
    rows = rows.assign(base=top - rows["value"], value=top)
    x = _number_across("start", pd.concat([rows["start"], rows["end"]]), look, x_title, x_unit, log, width)
    overlaid = not stacked and rows["series"].nunique() > 1
    bins = alt.Chart().mark_rect(
        opacity=0.6 if overlaid else 1, cursor="pointer", x2Offset=-look.em(0.05), **outline(look)
    )
    y = alt.Y("value:Q", axis=quantity(title, unit, look))
    bins = bins.encode(x=x, x2="end:Q", y=y, y2="base:Q", color=_colour(rows, look, "bar" if stacked else "area"))
    layers = [clickable(bins), *reference_lines(references or {}, look, "x")]
    return _in_panels(layers, rows, look, across, width, "y" if own_y else None)


def _with_defaults(rows: pd.DataFrame) -> pd.DataFrame:
    defaults = {"series": "", "colour": ACCENT, "panel": "", "tip": "", "row": -1}
    return rows.assign(**{name: value for name, value in defaults.items() if name not in rows})


def _colour(rows: pd.DataFrame, look: Look, kind: Literal["area", "bar", "line"]) -> alt.Color:
    return series_colour(rows, look, kind) if rows["series"].any() else alt.Color("colour:N", scale=None)


def _series_channels(rows: pd.DataFrame, look: Look) -> tuple[alt.Color, dict[str, Any], dict[str, Any]]:
    """Colour; and dashes and shapes too, where colour cannot tell the series apart."""
    series = rows.drop_duplicates("series")
    names, colour = series["series"].tolist(), _colour(rows, look, "line")
    if len(names) < 2 or (not look.greyscale and series["colour"].is_unique):
        return colour, {}, {}
    legend = colour.to_dict()["legend"]
    dashes = [[look.em(0.12 * each) for each in _DASHES[index % len(_DASHES)]] for index in range(len(names))]
    shapes = [_SHAPES[index % len(_SHAPES)] for index in range(len(names))]
    return (
        colour,
        {"strokeDash": alt.StrokeDash("series:N", scale=alt.Scale(domain=names, range=dashes), legend=None)},
        {"shape": alt.Shape("series:N", scale=alt.Scale(domain=names, range=shapes), legend=legend)},
    )


def _number_across(field: str, known: pd.Series, look: Look, title: str, unit: Unit, log: bool, width: float) -> alt.X:
    axis = quantity(title, unit, look, grid=False, labelOverlap="greedy", labelSeparation=look.em(0.5))
    known = known.dropna()
    if log and len(known):
        decades = range(math.floor(math.log10(known.min())), math.ceil(math.log10(known.max())) + 1)
        room = width / look.em(3.5) / max(math.log10(known.max() / known.min()), 0.1)  # labels a decade
        steps = (1, 2, 5) if room >= 3 else (1, 3) if room >= 2 else (1,)
        ticks = [step * 10.0**decade for decade in decades for step in steps]
        inside = [tick for tick in ticks if known.min() <= tick <= known.max()]
        axis["values"], axis["format"] = inside if len(inside) > 1 else [known.min(), known.max()], ",~f"
    elif unit == "number" and (known % 1 == 0).all():
        axis["tickMinStep"] = 1
    scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=look.em(0.7))
    return alt.X(f"{field}:Q", axis=axis, scale=scale)


def _grid(rows: pd.DataFrame, look: Look) -> tuple[int, float]:
    """How many panels stand side by side, and the width of each one's plot."""
    panels = max(rows["panel"].nunique(), 1)
    most = min(max(int(look.width / look.em(_NARROWEST)), 1), 4)
    across = math.ceil(panels / math.ceil(panels / most))
    return across, (look.width - look.em(4.5) - look.em(1.4) * (across - 1)) / across


def _in_panels(
    layers: Sequence[alt.Chart], rows: pd.DataFrame, look: Look, across: int, width: float, own: str | None
) -> Chart:
    names = list(dict.fromkeys(rows["panel"]))
    if len(names) < 2:
        return alt.LayerChart(layer=list(layers), data=values(rows), height=plot_height(look))
    rows = rows.assign(pane=[names.index(name) for name in rows["panel"]])
    headings = quoted(wrapped(names, int(width / look.em(CHARACTER * 1.1))))
    header = alt.Header(title=None, labelExpr=f"{headings}[datum.value]", labelFontWeight="bold")
    return alt.FacetChart(
        data=values(rows),
        facet=alt.Facet("pane:O", header=header),
        spec=alt.LayerChart(layer=list(layers), width=width, height=min(look.em(15), 0.72 * width)),
        columns=across,
        spacing=look.em(1.4),
        resolve={"scale": {own: "independent"}} if own else alt.Undefined,
    )
