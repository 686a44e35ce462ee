"""The forms that charts are made of. Each takes a long frame with fixed column names.

Columns that all forms read: `tip`, the tooltip; and `row`, the index of the Result's row that a click opens (-1 for
none). Those that take `label` also take `panel`, a heading over a run of labels.
"""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import altair as alt
import numpy as np
import pandas as pd
from PIL import ImageColor

from ..data.wording import UNDEFINED, hundredths
from .fonts import wrap
from .look import ACCENT, GREY, HATCHES, Look
from .slots import quoted, slots, values

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart | alt.HConcatChart
Unit = Literal["rate", "points", "number"]

PICK = "pick"  # the selection through which the screen hears of a click
_SHADES = {
    "rising": ["#EEF5FB", "#7DB8DE", "#0B4A8B"],
    "diverging": ["#B35806", "#F1A340", "#F7F7F7", "#74ADD1", "#1F5A96"],
    "grey": ["#F5F5F5", "#A0A0A0", "#303030"],
}


def clickable(layer: alt.Chart) -> alt.Chart:
    pick = alt.selection_point(PICK, fields=["row"], toggle=False)
    return layer.encode(tooltip="tip:N").add_params(pick)


def quantity(title: str, unit: Unit, look: Look, **more: Any) -> alt.Axis:
    """The axis of a number. Rates and their differences are drawn in percent."""
    percent = {} if unit == "number" else {"labelExpr": "format(datum.value * 100, '~f')"}
    suffix = {"rate": " (%)", "points": " (points)", "number": ""}[unit]
    lines = wrap(title + suffix, min(max(0.6 * look.ems, 17), 60), 3, look.serif)
    ticks = {"tickCount": 5, "tickSize": look.em(0.35), "labelFlush": False, "labelSeparation": look.em(0.5)}
    return alt.Axis(title=lines if len(lines) > 1 else title + suffix, **(ticks | percent | more))


def captioned(rows: pd.DataFrame, look: Look) -> pd.DataFrame:
    """`text` as the Look wants it: with or without its number, and the significance mark that ends it."""
    if "text" not in rows:
        return rows
    parts = rows["text"].fillna("").astype(str).str.extract(r"(?s)^(.*?)( ?[*†]*)$")
    return rows.assign(text=parts[0] * int(look.values != "hide") + parts[1] * int(look.marks != "hide"))


def number(value: float, unit: Unit) -> str:
    """A value label."""
    if pd.isna(value):
        return ""
    if unit != "number":
        return hundredths(value, signed=unit == "points")
    return (f"{value:,.0f}" if value % 1 == 0 or abs(value) >= 100 else f"{value:.2f}").replace("-", "−")


def layered(layers: Sequence[alt.Chart], rows: pd.DataFrame, height: float) -> Chart:
    return alt.LayerChart(layer=list(layers), data=values(rows), height=height)


def reference_lines(
    references: Mapping[str, float], look: Look, channel: Literal["x", "y"], outside: bool = True
) -> list[alt.Chart]:
    """Layers that mark values of the quantity on `channel`, each with its label `outside` the plot or in it."""
    rows = pd.DataFrame({"level": list(references.values()), "name": list(references)}).dropna()
    if rows.empty:
        return []
    base = alt.Chart(values(rows)).encode(**{channel: "level:Q"})
    rule = base.mark_rule(color=look.ink, opacity=0.7, strokeWidth=look.em(0.09), strokeDash=[3, 2], tooltip=None)
    if channel == "y" and outside:
        text = base.mark_text(align="left", dx=look.em(0.3))
    else:
        text = base.mark_text(baseline="bottom", align="right" if channel == "y" else "center", dy=-look.em(0.2))
    place = {"x": alt.value("width")} if channel == "y" else {"y": alt.value(0)}
    return [rule, text.encode(text="name:N", **place)]


def dot_intervals(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", rule: float | None = None) -> Chart:
    """A row for each estimate. Columns: label, value, low, high, colour, text; `hollow` is optional."""
    places = slots(rows["label"], rows.get("panel"))
    y, step = places.down(look)
    rows = captioned(rows, look).assign(slot=places.of_row, hollow=rows.get("hollow", False))
    rows = rows.assign(colour=look.ink) if look.greyscale else rows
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
    rows = captioned(rows, look).assign(
        slot=places.of_row, colour=GREY if look.greyscale else rows.get("colour", ACCENT)
    )
    base = alt.Chart().encode(y=y, x=alt.X("value:Q", axis=quantity(title, unit, look)))
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(color=alt.Color("colour:N", scale=None))),
        base.mark_text(align="left", dx=look.em(0.4))
        .transform_calculate(end="max(datum.value, 0)")
        .encode(x="end:Q", text="text:N"),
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
    if "text" in rows or look.values == "show":
        rows = captioned(rows.assign(text=rows.get("text", [number(each, unit) for each in rows["value"]])), look)
        room = rows["value"] / (end.max() or 1) * (0.95 * look.width - places.margin(look))
        fills = rows["series"].map(_fills(rows, look))
        rows = rows.assign(
            text=rows["text"].where(room >= [look.span([text]) + 2 for text in rows["text"]], ""),
            ink=["white" if _lightness(fill) < 125 else "#1A1A1A" for fill in fills],
        )
        label = base.mark_text(tooltip=None).encode(x="middle:Q", text="text:N", fill=alt.Fill("ink:N", scale=None))
        layers.append(label)
    return layered(layers, rows, step * len(places.labels))


def _lightness(colour: str) -> int:
    return ImageColor.getcolor(colour, "L")  # pyright: ignore[reportReturnType]


def _fills(rows: pd.DataFrame, look: Look, kind: Literal["area", "bar", "line"] = "area") -> dict[str, str]:
    """By series. In greyscale they are shades, spread evenly; bars past the third are hatched."""
    first = rows.drop_duplicates("series")
    fills = first["colour"].tolist()
    if look.greyscale:
        shades = np.linspace(40, 150 if kind == "line" else 215, min(len(fills), 3) if kind == "bar" else len(fills))
        hatches = (f"url(#{name})" for name in HATCHES)
        fills = itertools.cycle([*("#" + f"{round(shade):02X}" * 3 for shade in shades), *hatches])
    return dict(zip(first["series"], fills, strict=False))


def series_colour(rows: pd.DataFrame, look: Look, kind: Literal["area", "bar", "line"] = "area") -> alt.Color:
    """Colour by `series`, with a legend that wraps to the width."""
    fills = _fills(rows, look, kind)
    names = list(fills)
    lines = [wrap(name, look.ems - 3, 2, look.serif) for name in names]
    entry = look.span(line for each in lines for line in each) + look.em(2.6)
    rows_needed = math.ceil(len(names) / max(int(0.95 * look.width / entry), 1))
    legend = alt.Legend(
        title=None,
        columns=math.ceil(len(names) / max(rows_needed, 1)),
        columnPadding=look.em(1),
        labelExpr=f"{quoted(lines)}[indexof({quoted(names)}, datum.value)]",
        **({"symbolType": "square", "symbolStrokeWidth": 0.4} if look.greyscale and kind == "bar" else {}),
    )
    return alt.Color("series:N", scale=alt.Scale(domain=names, range=list(fills.values())), legend=legend)


def outline(look: Look) -> dict[str, Any]:
    """For a bar, whose fill in greyscale may be as white as the page."""
    return {"stroke": look.ink, "strokeWidth": 0.4} if look.greyscale else {}


def grouped_bars(
    rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", references: Mapping[str, float] | None = None
) -> Chart:
    """Bars by label and series, upright while they fit. Columns: label, series, colour, value, low, high.

    `mark`, a sign of significance, is optional.
    """
    series = list(dict.fromkeys(rows["series"]))
    count = len(slots(rows["label"], rows.get("panel")).labels)
    short = look.span(rows["label"]) < max(look.em(12), 2 * look.width / max(count, 1))
    upright = short and fits_upright(count, len(series), look)
    places = slots(rows["label"], rows.get("panel"), leading=not upright)
    rows = rows.assign(slot=places.of_row, place=[series.index(name) for name in rows["series"]])
    axis, offset = quantity(title, unit, look), {"field": "place", "type": "ordinal"}
    numbers = [number(each, unit) for each in rows["value"]]
    rows = rows.assign(text=numbers if look.values == "show" else "", end=rows[["value", "high"]].max(axis=1).clip(0))
    rows = captioned(rows.assign(text=rows["text"] + rows.get("mark", "")), look)
    room = look.width - look.em(4 + 3 * bool(references))
    value: dict[str, Any]
    span: dict[str, Any]
    if upright:
        x = places.across(look, room, padding=0.2)
        base = alt.Chart().encode(x=x, xOffset=offset)
        value, span = {"y": alt.Y("value:Q", axis=axis)}, {"y": "low:Q", "y2": "high:Q"}
        height, headings = plot_height(look), places.headings_across(look, x, room=room)
        level = 0.8 * room / len(places.labels) / len(series) > look.span(rows["text"])
        turned: dict[str, Any] = {"baseline": "bottom", "dy": -1} if level else {"angle": 270, "align": "left", "dx": 2}
        text = base.mark_text(**turned).encode(y="end:Q")
    else:
        y, step = places.down(look, padding=0.2)
        base = alt.Chart().encode(y=y, yOffset=offset)
        value, span = {"x": alt.X("value:Q", axis=axis)}, {"x": "low:Q", "x2": "high:Q"}
        height, headings = (
            max(step, look.em(1.3 if rows["text"].any() else 0.75) * len(series)) * len(places.labels),
            [],
        )
        text = base.mark_text(align="left", dx=2).encode(x="end:Q")
    layers = [
        clickable(
            base.mark_bar(cursor="pointer", **outline(look)).encode(color=series_colour(rows, look, "bar"), **value)
        ),
        base.mark_rule(color=look.ink, opacity=0.7, strokeWidth=look.em(0.08), tooltip=None).encode(**span),
        *([text.encode(text="text:N")] if rows["text"].any() else []),
    ]
    return layered(
        [*layers, *headings, *reference_lines(references or {}, look, "y" if upright else "x")], rows, height
    )


def plot_height(look: Look) -> float:
    return min(look.em(16 if look.leading < 0.9 else 22), 0.5 * look.width)


def fits_upright(labels: int, series: int, look: Look) -> bool:
    bar = 1.25 if look.values == "show" else 0.55  # ems
    return labels * max(series + 1, 2.2) * look.em(bar) <= 0.92 * look.width


def heat_map(rows: pd.DataFrame, look: Look, title: str, diverging: bool = False, unit: Unit = "rate") -> Chart:
    """Columns: label and panel (down), column and column_panel (across), value; `text` is optional."""
    down = slots(rows["label"], rows.get("panel"))
    across = slots(rows["column"], rows.get("column_panel"), leading=False)
    y, step = down.down(look, share=0.3, padding=0.06)
    room = look.width - down.margin(look, 0.3)
    known = rows["value"].dropna()
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    if diverging:
        least, most = -(reach := max(-least, most)), reach
    depth = (rows["value"] - least) / (most - least or 1)
    shades = _SHADES["grey" if look.greyscale else "diverging" if diverging else "rising"]
    rows = rows.assign(
        slot=down.of_row,
        across=across.of_row,
        text=rows["text"] if "text" in rows else [number(each, unit) or UNDEFINED for each in rows["value"]],
        dark=(depth - 0.5).abs() > 0.36 if shades is _SHADES["diverging"] else depth > 0.62,
    )
    fits = room / (len(across.labels) + 0.2) >= look.span(rows["text"].fillna("")) + look.em(0.15)
    numbered = look.values == "show" or (fits and look.values == "auto")
    rows = captioned(rows, look if numbered else dataclasses.replace(look, values="hide"))
    scale = alt.Scale(domain=[least, most if most > least else least + 1], range=shades, interpolate="lab")
    labels = quantity(title, unit, look).to_dict()
    legend = alt.Legend(
        title=labels["title"],
        labelExpr=labels.get("labelExpr", alt.Undefined),
        tickCount=4,
        gradientLength=min(look.em(14), 0.5 * look.width),
        gradientThickness=look.em(0.8),
    )
    x = across.across(look, room, "across", padding=0.06, title=labels["title"] if numbered else None)
    base = alt.Chart().encode(x=x, y=y)
    shade = alt.when("datum.dark").then(alt.value("white")).when("datum.value === null").then(alt.value(GREY))
    layers = [
        base.mark_rect().encode(color=alt.Color("value:Q", scale=scale, legend=None if numbered else legend)),
        *across.headings_across(look, x, "across", room),
        base.mark_text().encode(text="text:N", color=shade.otherwise(alt.value("#1A1A1A"))),
        clickable(base.mark_rect(opacity=0, cursor="pointer")),
    ]
    return layered(layers, rows, max(step, look.em(1.2 + look.leading)) * len(down.labels))
