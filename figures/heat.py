"""The heat map. It takes a long frame, as the forms of forms.py do."""

import dataclasses
import functools
from collections.abc import Iterator

import altair as alt
import pandas as pd

from ..data.wording import UNDEFINED
from .look import GREY, INSIDE, Look
from .paging import arrangements, first_fitting
from .pieces import Chart, Unit, about, axis_title, captioned, clickable, explained, layered, number, quantity
from .slots import slots

_SHADES = {
    "rising": ["#F5F9FD", "#A9D0EC", "#4A9BD4"],
    "diverging": ["#B35806", "#F1A340", "#F7F7F7", "#74ADD1", "#1F5A96"],
    "grey": ["#F5F5F5", "#A0A0A0", "#303030"],
}


def heat_map(rows: pd.DataFrame, look: Look, title: str, diverging: bool = False, unit: Unit = "rate") -> Chart:
    """Columns: label and panel (down), column and column_panel (across), value; `text` is optional."""
    return first_fitting(look, _heat_maps(rows, look, title, diverging, unit))


def numbers_instead(rows: pd.DataFrame, look: Look, title: str, diverging: bool, unit: Unit) -> Iterator[Chart]:
    """In place of another form that fits no page: heat maps, if their cells are wide enough for their numbers."""
    rows = rows.assign(panel=rows.get("panel", ""))
    if not look.any_form or rows.duplicated(["panel", "label", "column"]).any():
        return
    turned = rows.assign(label=rows["column"], column=rows["label"])
    for each in (rows, turned):
        yield from (chart for chart in _heat_maps(each, look, title, diverging, unit) if about(chart)["numbered"])


def _heat_maps(rows: pd.DataFrame, look: Look, title: str, diverging: bool, unit: Unit) -> Iterator[Chart]:
    known = rows["value"].dropna()
    least, most = (known.min(), known.max()) if len(known) else (0, 0)
    reach = max(-least, most) or 1  # so that 0 keeps the middle shade, even if all is 0
    ends = (-reach, reach) if diverging else (least, most if most > least else least + 1)
    if "text" not in rows:
        rows = rows.assign(text=[number(each, unit) or UNDEFINED for each in rows["value"]])
    form = functools.partial(_heat_map, title=title, diverging=diverging, unit=unit, ends=ends)
    cell = look.span(rows["text"].fillna("")) / look.font_size + 0.2
    return arrangements(form, rows, look, least_ems=max(cell * rows["column"].nunique() / 0.62, 20))


def _heat_map(
    rows: pd.DataFrame, look: Look, title: str, diverging: bool, unit: Unit, ends: tuple[float, float]
) -> Chart:
    down = slots(rows["label"], rows.get("panel"))
    across = slots(rows["column"], rows.get("column_panel"), leading=False)
    depth = (rows["value"] - ends[0]) / (ends[1] - ends[0])
    shades = _SHADES["grey" if look.greyscale else "diverging" if diverging else "rising"]
    dark = depth > 0.6 if look.greyscale else diverging and (depth - 0.5).abs() > 0.36
    rows = rows.assign(slot=down.of_row, across=across.of_row, dark=dark)
    columns = len(across.labels) + 0.1
    fits = (look.width - down.margin(look, 0.3)) / columns >= look.span(rows["text"].fillna("")) + look.em(0.15)
    share = 0.3 if fits or 0.5 * look.ems < 1.05 * columns else 0.36  # cells without numbers can give way to names
    y, height = down.down(look, share, padding=0.06, least=look.em(1.1 + look.leading))
    room = look.width - down.margin(look, share)
    numbered = look.values == "show" or (fits and look.values == "auto")
    rows = captioned(rows, look if numbered else dataclasses.replace(look, values="hide"))
    scale = alt.Scale(domain=list(ends), range=shades, interpolate="lab")
    labels = quantity(title, unit, look).to_dict()
    legend = alt.Legend(
        title=labels["title"],
        labelExpr=labels.get("labelExpr", alt.Undefined),
        tickCount=4,
        gradientLength=min(look.em(14), 0.5 * look.width),
        gradientThickness=look.em(0.8),
    )
    # Names below it would be out of sight.
    tall = len(down.labels) > (6 if look.on_screen else 24) and not across.headings
    x = across.across(look, room, "across", padding=0.06, above=tall)
    base = alt.Chart().encode(x=x, y=y)
    inks = [{"test": "datum.dark", "value": "white"}, {"test": "datum.value === null", "value": GREY}]
    layers = [
        base.mark_rect().encode(color=alt.Color("value:Q", scale=scale, legend=None if numbered else legend)),
        *across.headings_across(look, x, "across", room),
        base.mark_text(style=INSIDE).encode(text=alt.Text("text:N"), color=alt.ColorValue("#1A1A1A", condition=inks)),
        *([clickable(base.mark_rect(opacity=0, cursor="pointer"), look)] if look.on_screen else []),
    ]
    chart = explained(layered(layers, rows, height), intervals=False)
    if numbered:  # below the columns, it would read as their name
        chart.title = alt.Title(labels["title"], offset=look.em(0.4), **axis_title(look))
    if look.on_screen:
        return chart
    beyond = across.depth(look, room) + look.em(4 * (not numbered))
    return explained(chart, numbered=numbered, one_scale=False, height=height + beyond - look.em(3))
