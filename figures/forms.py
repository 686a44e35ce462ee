"""The forms that charts are made of. Each takes a long frame with fixed column names.

Columns that all forms read: `tip`, the tooltip; and `row`, the index of the Result's row that a click opens (-1 for
none). Those that take `label` also take `panel`, a heading over a run of labels.

Channels are given as classes, such as `alt.X("low:Q")`: for each bare string or `alt.value`, Altair indexes its whole
schema anew, which would be a third of the time that a chart takes.
"""

import dataclasses
from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd
from PIL import ImageColor

from ..data.wording import UNDEFINED
from .look import ACCENT, GREY, INSIDE, Look
from .pieces import (
    TICKS,
    Chart,
    Unit,
    axis_title,
    captioned,
    clickable,
    dashed,
    explained,
    layered,
    log_ticks,
    number,
    outline,
    plot_height,
    quantity,
    reference_lines,
    series_colour,
    series_fills,
    text_columns,
    whisker,
)
from .slots import slots, values

_SHADES = {
    "rising": ["#F5F9FD", "#A9D0EC", "#4A9BD4"],
    "diverging": ["#B35806", "#F1A340", "#F7F7F7", "#74ADD1", "#1F5A96"],
    "grey": ["#F5F5F5", "#A0A0A0", "#303030"],
}


def dot_intervals(
    rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", rule: float | None = None, log: bool = False
) -> Chart:
    """A row for each estimate. Columns: label, value, low, high, colour.

    Optional columns: text (by default the value); hollow; note, a second column of text, headed by note_title.
    """
    places = slots(rows["label"], rows.get("panel"))
    y, height = places.down(look)
    texts = rows.get("text", [number(each, unit) or UNDEFINED for each in rows["value"]])
    rows, beside = text_columns(rows.assign(slot=places.of_row, hollow=rows.get("hollow", False), text=texts), look, y)
    rows = rows.assign(colour=look.ink) if look.greyscale else rows
    colour = alt.Color("colour:N", scale=None)
    # Labels can leave the plot narrow, and thinning its ticks afterwards could drop the one at 0.
    ticks = alt.ExprRef(f"clamp(floor(width / {look.em(3.4)}), 2, {TICKS})")
    x = alt.X("value:Q", axis=quantity(title, unit, look, tickCount=ticks), scale=alt.Scale(zero=True, nice=TICKS))
    if log:
        ends = pd.concat([rows["low"], rows["high"], rows["value"], pd.Series([rule or 1.0])])
        axis = quantity(title, unit, look, values=log_ticks(ends, 0.45 * look.width, look), format=",~f")
        x = alt.X("value:Q", axis=axis, scale=alt.Scale(type="log", nice=False, padding=look.em(0.7)))
    base = alt.Chart().encode(y=y)
    dots = base.mark_point(size=look.em(0.62) ** 2, strokeWidth=look.em(0.13), opacity=1)
    fill = alt.Fill("colour:N", scale=None, condition={"test": "datum.hollow", "value": look.background})
    layers = [
        base.mark_rule(strokeWidth=look.em(0.15)).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"), color=colour),
        dots.encode(x=x, stroke=alt.Stroke("colour:N", scale=None), fill=fill),
        *beside,
        clickable(base.mark_bar(opacity=0, cursor="pointer").encode(x=alt.XValue(0), x2=alt.X2Value("width"))),
    ]
    if rule is not None:
        line = alt.Chart(values(pd.DataFrame({"value": [rule]}))).mark_rule(**dashed(look))
        layers.insert(0, line.encode(x=alt.X("value:Q")))
    return layered(layers, rows, height)


def bars(
    rows: pd.DataFrame,
    look: Look,
    title: str,
    unit: Unit = "number",
    references: Mapping[str, float] | None = None,
    whiskers: bool = False,
) -> Chart:
    """A bar for each row. Columns: label, value, text; optionally colour; for `whiskers`, low and high."""
    places = slots(rows["label"], rows.get("panel"))
    y, height = places.down(look, padding=0.25)
    rows = captioned(rows, look).assign(
        slot=places.of_row, colour=GREY if look.greyscale else rows.get("colour", ACCENT)
    )
    rows = rows.assign(end=rows.filter(["value", "high"] if whiskers else ["value"]).max(axis=1).fillna(0).clip(0))
    base = alt.Chart().encode(y=y, x=alt.X("value:Q", axis=quantity(title, unit, look), scale=alt.Scale(nice=TICKS)))
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(color=alt.Color("colour:N", scale=None))),
        *([whisker(base, look).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"))] if whiskers else []),
        base.mark_text(align="left", dx=look.em(0.4)).encode(x=alt.X("end:Q"), text=alt.Text("text:N")),
        *reference_lines(references or {}, look, "x"),
    ]
    return explained(layered(layers, rows, height), intervals=whiskers)


def stacked_bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate") -> Chart:
    """A bar to the right for each label, in parts. Columns: label, series, colour, value; `text` is optional."""
    places = slots(rows["label"], rows.get("panel"))
    y, height = places.down(look, padding=0.2)
    rows = rows.assign(slot=places.of_row, value=rows["value"].fillna(0))
    end = rows.groupby("slot")["value"].cumsum()
    rows = rows.assign(start=end - rows["value"], end=end, middle=end - rows["value"] / 2)
    base = alt.Chart().encode(y=y)
    x = alt.X("end:Q", axis=quantity(title, unit, look), scale=alt.Scale(domain=[0, round(end.max(), 9) or 1]))
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(x=x, x2=alt.X2("start:Q"), color=series_colour(rows, look)))
    ]
    if "text" in rows or look.values == "show":
        rows = captioned(rows.assign(text=rows.get("text", [number(each, unit) for each in rows["value"]])), look)
        room = rows["value"] / (end.max() or 1) * (0.95 * look.width - places.margin(look))
        fills = rows["series"].map(series_fills(rows, look))
        rows = rows.assign(
            text=rows["text"].where(room >= [look.span([text]) + 2 for text in rows["text"]], ""),
            ink=["white" if _lightness(fill) < 125 else "#1A1A1A" for fill in fills],
        )
        label = base.mark_text(style=INSIDE, tooltip=None).encode(
            x=alt.X("middle:Q"), text=alt.Text("text:N"), fill=alt.Fill("ink:N", scale=None)
        )
        layers.append(label)
    return explained(layered(layers, rows, height), intervals=False)


def _lightness(colour: str) -> int:
    return ImageColor.getcolor(colour, "L")  # pyright: ignore[reportReturnType]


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
    axis = quantity(title, unit, look, plot_height(look) if upright else None)
    numbers = [number(each, unit) for each in rows["value"]]
    rows = rows.assign(text=numbers if look.values == "show" else "", end=rows[["value", "high"]].max(axis=1).clip(0))
    rows = captioned(rows.assign(text=rows["text"] + rows.get("mark", "")), look)
    room = look.width - look.em(4 + 3 * bool(references))
    value: dict[str, Any]
    span: dict[str, Any]
    if upright:
        x = places.across(look, room, padding=0.2)
        base = alt.Chart().encode(x=x, xOffset=alt.XOffset("place:O"))
        value, span = {"y": alt.Y("value:Q", axis=axis)}, {"y": alt.Y("low:Q"), "y2": alt.Y2("high:Q")}
        height, headings = plot_height(look), places.headings_across(look, x, room=room)
        level = 0.8 * room / len(places.labels) / len(series) > look.span(rows["text"])
        turned: dict[str, Any] = {"baseline": "bottom", "dy": -1} if level else {"angle": 270, "align": "left", "dx": 2}
        text = base.mark_text(**turned).encode(y=alt.Y("end:Q"))
    else:
        thickness = look.em(1.3 if rows["text"].any() else 0.65)
        y, height = places.down(look, padding=0.25, least=thickness * (len(series) + 0.6))
        base = alt.Chart().encode(y=y, yOffset=alt.YOffset("place:O"))
        value, span = {"x": alt.X("value:Q", axis=axis)}, {"x": alt.X("low:Q"), "x2": alt.X2("high:Q")}
        headings = []
        text = base.mark_text(align="left", dx=2).encode(x=alt.X("end:Q"))
    layers = [
        clickable(
            base.mark_bar(cursor="pointer", **outline(look)).encode(color=series_colour(rows, look, "bar"), **value)
        ),
        whisker(base, look).encode(**span),
        *([text.encode(text=alt.Text("text:N"))] if rows["text"].any() else []),
    ]
    layers += [*headings, *reference_lines(references or {}, look, "y" if upright else "x")]
    return explained(layered(layers, rows, height), intervals=bool(rows["low"].notna().any()))


def fits_upright(labels: int, series: int, look: Look) -> bool:
    bar = 1.25 if look.values == "show" else 0.55  # ems
    return labels * max(series + 1, 2.2) * look.em(bar) <= 0.92 * look.width


def heat_map(rows: pd.DataFrame, look: Look, title: str, diverging: bool = False, unit: Unit = "rate") -> Chart:
    """Columns: label and panel (down), column and column_panel (across), value; `text` is optional."""
    down = slots(rows["label"], rows.get("panel"))
    across = slots(rows["column"], rows.get("column_panel"), leading=False)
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
        dark=depth > 0.6 if look.greyscale else diverging and (depth - 0.5).abs() > 0.39,
    )
    columns = len(across.labels) + 0.1
    fits = (look.width - down.margin(look, 0.3)) / columns >= look.span(rows["text"].fillna("")) + look.em(0.15)
    share = 0.3 if fits or 0.5 * look.ems < 1.05 * columns else 0.36  # cells without numbers can give way to names
    y, height = down.down(look, share, padding=0.06, least=look.em(1.1 + look.leading))
    room = look.width - down.margin(look, share)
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
    tall = len(down.labels) > 24 and not across.headings  # names below it would be out of sight
    x = across.across(look, room, "across", padding=0.06, above=tall)
    base = alt.Chart().encode(x=x, y=y)
    inks = [{"test": "datum.dark", "value": "white"}, {"test": "datum.value === null", "value": GREY}]
    layers = [
        base.mark_rect().encode(color=alt.Color("value:Q", scale=scale, legend=None if numbered else legend)),
        *across.headings_across(look, x, "across", room),
        base.mark_text(style=INSIDE).encode(text=alt.Text("text:N"), color=alt.ColorValue("#1A1A1A", condition=inks)),
        clickable(base.mark_rect(opacity=0, cursor="pointer")),
    ]
    chart = explained(layered(layers, rows, height), intervals=False)
    if numbered:  # below the columns, it would read as their name
        chart.title = alt.Title(labels["title"], offset=look.em(0.4), **axis_title(look))
    return chart
