"""Bars. Like the other forms that charts are made of (dots.py, heat.py, curves.py), each takes a long frame.

Columns that all forms read: `tip`, the tooltip; and `row`, the index of the Result's row that a click opens (-1 for
none). Those that take `label` also take `panel`, a heading over a run of labels.

Channels are given as classes, such as `alt.X("low:Q")`: for each bare string or `alt.value`, Altair indexes its whole
schema anew, which would be a third of the time that a chart takes.
"""

import functools
from collections.abc import Mapping
from typing import Any

import altair as alt
import pandas as pd
from PIL import ImageColor

from ..data.wording import UNDEFINED
from .heat import numbers_instead
from .look import ACCENT, GREY, INSIDE, Look
from .paging import arrangements, first_fitting, height_of, room_for_plots
from .pieces import (
    TICKS,
    Chart,
    Unit,
    captioned,
    clickable,
    explained,
    layered,
    number,
    outline,
    plot_height,
    quantity,
    reference_lines,
    series_colour,
    series_fills,
    whisker,
)
from .slots import one_heading, slots


def bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "number", whiskers: bool = False) -> Chart:
    """A bar for each row. Columns: label, value, text; optionally colour; for `whiskers`, low and high."""
    form = functools.partial(_bars, title=title, unit=unit, whiskers=whiskers)
    return first_fitting(look, arrangements(form, one_heading(rows), look, least_ems=24))


def _bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit, whiskers: bool) -> Chart:
    places = slots(rows["label"], rows.get("panel"))
    y, height = places.down(look, padding=0.25)
    rows = captioned(rows, look).assign(
        slot=places.of_row, colour=GREY if look.greyscale else rows.get("colour", ACCENT)
    )
    rows = rows.assign(end=rows.filter(["value", "high"] if whiskers else ["value"]).max(axis=1).fillna(0).clip(0))
    base = alt.Chart().encode(y=y, x=alt.X("value:Q", axis=quantity(title, unit, look), scale=alt.Scale(nice=TICKS)))
    layers = [
        clickable(base.mark_bar(cursor="pointer").encode(color=alt.Color("colour:N", scale=None)), look),
        *([whisker(base, look).encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"))] if whiskers else []),
        base.mark_text(align="left", dx=look.em(0.4)).encode(x=alt.X("end:Q"), text=alt.Text("text:N")),
    ]
    return explained(layered(layers, rows, height), intervals=whiskers)


def stacked_bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate") -> Chart:
    """A bar to the right for each label, in parts. Columns: label, series, colour, value; `text` is optional."""
    return first_fitting(look, arrangements(functools.partial(_stacked_bars, title=title, unit=unit), rows, look))


def _stacked_bars(rows: pd.DataFrame, look: Look, title: str, unit: Unit) -> Chart:
    places = slots(rows["label"], rows.get("panel"))
    y, height = places.down(look, padding=0.2)
    rows = rows.assign(slot=places.of_row, value=rows["value"].fillna(0))
    end = rows.groupby("slot")["value"].cumsum()
    rows = rows.assign(start=end - rows["value"], end=end, middle=end - rows["value"] / 2)
    base = alt.Chart().encode(y=y)
    x = alt.X("end:Q", axis=quantity(title, unit, look), scale=alt.Scale(domain=[0, round(end.max(), 9) or 1]))
    layers = [
        clickable(
            base.mark_bar(cursor="pointer").encode(x=x, x2=alt.X2("start:Q"), color=series_colour(rows, look)), look
        )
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
    chart = _grouped_bars(rows, look, title, unit, references)
    if references or height_of(chart) <= room_for_plots(look):
        return chart
    texts = pd.Series([number(each, unit) or UNDEFINED for each in rows["value"]], rows.index) + rows.get("mark", "")
    cells = rows.assign(column=rows["series"], text=texts)
    return first_fitting(look, [chart], numbers_instead(cells, look, title, False, unit))


def _grouped_bars(
    rows: pd.DataFrame, look: Look, title: str, unit: Unit, references: Mapping[str, float] | None
) -> Chart:
    series = list(dict.fromkeys(rows["series"]))
    count = len(slots(rows["label"], rows.get("panel")).labels)
    room = look.width - look.em(4 + 3 * bool(references))
    short = look.span(rows["label"]) < max(look.em(12), 2 * look.width / max(count, 1))
    places = slots(rows["label"], rows.get("panel"), leading=False)
    upright = short and fits_upright(count, len(series), look) and places.headings_fit(look, room)
    places = places if upright else slots(rows["label"], rows.get("panel"))
    rows = rows.assign(slot=places.of_row, place=[series.index(name) for name in rows["series"]])
    axis = quantity(title, unit, look, plot_height(look) if upright else None)
    # Where no bar shows, only its label tells a 0 from an undefined value.
    texts = [
        UNDEFINED if pd.isna(each) else number(each, unit) if look.values == "show" else "0" * (each == 0)
        for each in rows["value"]
    ]
    rows = rows.assign(text=texts, end=rows[["value", "high"]].max(axis=1).fillna(0).clip(0))
    rows = captioned(rows.assign(text=rows["text"] + rows.get("mark", "")), look)
    scale = alt.Undefined if rows["end"].any() or (rows["value"] < 0).any() else alt.Scale(domain=[0, 1])
    value: dict[str, Any]
    span: dict[str, Any]
    if upright:
        x = places.across(look, room, padding=0.2)
        base = alt.Chart().encode(x=x, xOffset=alt.XOffset("place:O"))
        value, span = {"y": alt.Y("value:Q", axis=axis, scale=scale)}, {"y": alt.Y("low:Q"), "y2": alt.Y2("high:Q")}
        height, headings = plot_height(look), places.headings_across(look, x, "slot", room)
        level = 0.8 * room / len(places.labels) / len(series) > look.span(rows["text"])
        turned: dict[str, Any] = {"baseline": "bottom", "dy": -1} if level else {"angle": 270, "align": "left", "dx": 2}
        text = base.mark_text(**turned).encode(y=alt.Y("end:Q"))
    else:
        thickness = look.em(1.3 if rows["text"].str.len().max() > 1 else 0.8 if rows["text"].any() else 0.65)
        y, height = places.down(look, padding=0.25, least=thickness * (len(series) + 0.6))
        base = alt.Chart().encode(y=y, yOffset=alt.YOffset("place:O"))
        value, span = {"x": alt.X("value:Q", axis=axis, scale=scale)}, {"x": alt.X("low:Q"), "x2": alt.X2("high:Q")}
        headings = []
        text = base.mark_text(align="left", dx=2).encode(x=alt.X("end:Q"))
    layers = [
        clickable(
            base.mark_bar(cursor="pointer", **outline(look)).encode(color=series_colour(rows, look, "bar"), **value),
            look,
        ),
        whisker(base, look).encode(**span),
        *([text.encode(text=alt.Text("text:N"))] if rows["text"].any() else []),
    ]
    layers += [*headings, *reference_lines(references or {}, look, "y" if upright else "x")]
    return explained(layered(layers, rows, height), intervals=bool(rows["low"].notna().any()))


def fits_upright(labels: int, series: int, look: Look) -> bool:
    bar = 1.25 if look.values == "show" else 0.55  # ems
    return labels * max(series + 1, 2.2) * look.em(bar) <= 0.92 * look.width
