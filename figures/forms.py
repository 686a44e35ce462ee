"""The forms that charts are made of. Each takes a long frame with fixed column names.

Columns that all forms read: `tip`, the tooltip; and `row`, the index of the Result's row that a click opens (-1 for
none). Those that take `label` also take `panel`, a heading over a run of labels.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import altair as alt
import pandas as pd

from ..data.wording import hundredths
from .look import ACCENT, GREY, Look
from .slots import CHARACTER, slots, values

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart | alt.HConcatChart
Unit = Literal["rate", "points", "number"]

PICK = "pick"  # the selection through which the screen hears of a click


def clickable(layer: alt.Chart) -> alt.Chart:
    pick = alt.selection_point(PICK, fields=["row"], toggle=False)
    return layer.encode(tooltip="tip:N").add_params(pick)


def quantity(title: str, unit: Unit, look: Look, **more: Any) -> alt.Axis:
    """The axis of a number. Rates and their differences are drawn in percent."""
    percent = {} if unit == "number" else {"labelExpr": "format(datum.value * 100, '~f')"}
    suffix = {"rate": " (%)", "points": " (points)", "number": ""}[unit]
    return alt.Axis(title=title + suffix, tickCount=5, tickSize=look.em(0.35), labelFlush=False, **percent, **more)


def layered(layers: Sequence[alt.Chart], rows: pd.DataFrame, height: float) -> Chart:
    return alt.LayerChart(layer=list(layers), data=values(rows), height=height)


def reference_lines(references: Mapping[str, float], look: Look, channel: Literal["x", "y"]) -> list[alt.Chart]:
    """Layers that mark values of the quantity on `channel`, each with its label."""
    rows = pd.DataFrame({"level": list(references.values()), "name": list(references)}).dropna()
    if rows.empty:
        return []
    base = alt.Chart(values(rows)).encode(**{channel: "level:Q"})
    rule = base.mark_rule(color=look.ink, opacity=0.7, strokeWidth=look.em(0.09), strokeDash=[3, 2], tooltip=None)
    text = base.mark_text(baseline="bottom", align="right" if channel == "y" else "center", dy=-look.em(0.2))
    place = {"x": alt.value("width")} if channel == "y" else {"y": alt.value(0)}
    return [rule, text.encode(text="name:N", **place)]


def dot_intervals(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", rule: float | None = None) -> Chart:
    """A row for each estimate. Columns: label, value, low, high, colour, text; `hollow` is optional."""
    places = slots(rows["label"], rows.get("panel"))
    y, step = places.down(look)
    rows = rows.assign(slot=places.of_row, hollow=rows.get("hollow", False), end=rows["high"].fillna(rows["value"]))
    colour = alt.Color("colour:N", scale=None)
    x = alt.X("value:Q", axis=quantity(title, unit, look), scale=alt.Scale(zero=True, nice=True))
    base = alt.Chart().encode(y=y)
    dots = base.mark_point(size=look.em(0.62) ** 2, strokeWidth=look.em(0.13), opacity=1)
    fill = alt.when("datum.hollow").then(alt.value("transparent")).otherwise(alt.Fill("colour:N", scale=None))
    layers = [
        base.mark_rule(strokeWidth=look.em(0.15)).encode(x=alt.X("low:Q"), x2="high:Q", color=colour),
        dots.encode(x=x, stroke=alt.Stroke("colour:N", scale=None), fill=fill),
        base.mark_text(align="left", dx=look.em(0.7)).encode(x=alt.value("width"), text="text:N"),
        clickable(base.mark_bar(opacity=0, cursor="pointer").encode(x=alt.value(0), x2=alt.value("width"))),
    ]
    if rule is not None:
        line = alt.Chart(values(pd.DataFrame({"value": [rule]}))).mark_rule(color=look.ink, strokeDash=[3, 3])
        layers.insert(0, line.encode(x="value:Q"))
    return layered(layers, rows, step * len(places.labels))


def bars(
    rows: pd.DataFrame, look: Look, title: str, unit: Unit = "number", references: Mapping[str, float] | None = None
) -> Chart:
    """A bar to the right for each row. Columns: label, value, text; `colour` is optional."""
    places = slots(rows["label"], rows.get("panel"))
    y, step = places.down(look, padding=0.25)
    rows = rows.assign(slot=places.of_row, colour=rows.get("colour", ACCENT))
    base = alt.Chart().encode(y=y, x=alt.X("value:Q", axis=quantity(title, unit, look)))
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(color=alt.Color("colour:N", scale=None))),
        base.mark_text(align="left", dx=look.em(0.4)).encode(text="text:N"),
        *reference_lines(references or {}, look, "x"),
    ]
    return layered(layers, rows, step * len(places.labels))


def stacked_bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate") -> Chart:
    """A bar to the right for each label, in parts. Columns: label, series, colour, value; `text` is optional."""
    places = slots(rows["label"], rows.get("panel"))
    y, step = places.down(look, padding=0.2)
    rows = rows.assign(slot=places.of_row, value=rows["value"].fillna(0))
    end = rows.groupby("slot")["value"].cumsum()
    rows = rows.assign(start=end - rows["value"], end=end, middle=end - rows["value"] / 2)
    base = alt.Chart().encode(y=y)
    x = alt.X("end:Q", axis=quantity(title, unit, look), scale=alt.Scale(domain=[0, round(end.max(), 9) or 1]))
    layers = [clickable(base.mark_bar(cursor="pointer").encode(x=x, x2="start:Q", color=series_colour(rows, look)))]
    if "text" in rows:
        fits = rows["value"] / (end.max() or 1) * 0.6 * look.width >= look.em(CHARACTER) * rows["text"].str.len()
        rows = rows.assign(text=rows["text"].where(fits, ""))
        layers.append(base.mark_text(color="#1A1A1A", tooltip=None).encode(x="middle:Q", text="text:N"))
    return layered(layers, rows, step * len(places.labels))


def series_colour(rows: pd.DataFrame, look: Look) -> alt.Color:
    """Colour by `series`, with a legend that wraps to the width."""
    colours = rows.drop_duplicates("series")
    names = colours["series"].tolist()
    entry = look.em(CHARACTER * max(map(len, names)) + 2.2)
    legend = alt.Legend(title=None, columns=max(int(0.92 * look.width / entry), 1), columnPadding=look.em(1.2))
    return alt.Color("series:N", scale=alt.Scale(domain=names, range=colours["colour"].tolist()), legend=legend)


def grouped_bars(
    rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", references: Mapping[str, float] | None = None
) -> Chart:
    """Bars by label and series, upright while they fit. Columns: label, series, colour, value, low, high."""
    series = list(dict.fromkeys(rows["series"]))
    upright = fits_upright(len(slots(rows["label"], rows.get("panel")).labels), len(series), look)
    places = slots(rows["label"], rows.get("panel"), leading=not upright)
    rows = rows.assign(slot=places.of_row, place=[series.index(name) for name in rows["series"]])
    axis, offset = quantity(title, unit, look), {"field": "place", "type": "ordinal"}
    value: dict[str, Any]
    span: dict[str, Any]
    if upright:
        x = places.across(look, 0.92 * look.width, padding=0.2)
        base = alt.Chart().encode(x=x, xOffset=offset)
        value, span = {"y": alt.Y("value:Q", axis=axis)}, {"y": "low:Q", "y2": "high:Q"}
        height, headings = min(look.em(22), 0.55 * look.width), places.headings_across(look, x)
    else:
        y, step = places.down(look, padding=0.2)
        base = alt.Chart().encode(y=y, yOffset=offset)
        value, span = {"x": alt.X("value:Q", axis=axis)}, {"x": "low:Q", "x2": "high:Q"}
        height, headings = max(step, look.em(0.75) * len(series)) * len(places.labels), []
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(color=series_colour(rows, look), **value)),
        base.mark_rule(color=look.ink, opacity=0.7, strokeWidth=look.em(0.08), tooltip=None).encode(**span),
    ]
    return layered(
        [*layers, *headings, *reference_lines(references or {}, look, "y" if upright else "x")], rows, height
    )


def fits_upright(labels: int, series: int, look: Look) -> bool:
    return labels * (series + 1) * look.em(0.55) <= 0.92 * look.width


def heat_map(rows: pd.DataFrame, look: Look, title: str, diverging: bool = False, unit: Unit = "rate") -> Chart:
    """Columns: label and panel (down), column and column_panel (across), value; `text` is optional."""
    down = slots(rows["label"], rows.get("panel"))
    across = slots(rows["column"], rows.get("column_panel"), leading=False)
    y, step = down.down(look, share=0.28, padding=0.06)
    room = look.width - min(look.em(CHARACTER * down.longest + 1), 0.28 * look.width)
    x = across.across(look, room, "across", padding=0.06)
    known = rows["value"].dropna()
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    if diverging:
        least, most = -(reach := max(-least, most)), reach
    depth = (rows["value"] - least) / (most - least or 1)
    rows = rows.assign(
        slot=down.of_row,
        across=across.of_row,
        text=rows["text"] if "text" in rows else rows["value"].map(hundredths),
        dark=(depth - 0.5).abs() > 0.36 if diverging else depth > 0.62,
    )
    shades = ["#B35806", "#F1A340", "#F7F7F7", "#74ADD1", "#1F5A96"] if diverging else ["#EEF5FB", "#7DB8DE", "#0B4A8B"]
    scale = alt.Scale(domain=[least, most if most > least else least + 1], range=shades, interpolate="lab")
    numbered = room / len(across.labels) >= look.em(CHARACTER * rows["text"].str.len().max() + 0.3)
    labels = quantity(title, unit, look).to_dict()
    legend = alt.Legend(title=labels["title"], labelExpr=labels.get("labelExpr", alt.Undefined), titleOrient="left")
    colour = alt.Color("value:Q", scale=scale, legend=None if numbered else legend)
    base = alt.Chart().encode(x=x, y=y)
    layers = [base.mark_rect().encode(color=colour), *across.headings_across(look, x, "across")]
    if numbered:
        shade = alt.when("datum.dark").then(alt.value("white")).when("datum.value === null").then(alt.value(GREY))
        layers.append(base.mark_text().encode(text="text:N", color=shade.otherwise(alt.value("#1A1A1A"))))
    layers.append(clickable(base.mark_rect(opacity=0, cursor="pointer")))
    return layered(layers, rows, max(step, look.em(2.1)) * len(down.labels))
