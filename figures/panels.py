"""Estimates in panels side by side, for when one list of them would be taller than a page."""

import math

import altair as alt
import pandas as pd

from ..data.styling import PAGE_HEIGHT
from .fonts import wrap
from .forms import dot_intervals
from .look import Look
from .pieces import Chart, Unit, dashed, explained, quantity
from .slots import quoted, slots, values

_LEAST_PANEL = 5.5  # ems


def too_tall(rows: pd.DataFrame, look: Look) -> bool:
    """For a page, with room for a caption, when `dot_intervals` lists them. A screen scrolls."""
    return not look.on_screen and slots(rows["label"], rows["panel"]).down(look)[1] > 0.7 * PAGE_HEIGHT


def dot_panels(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate", rule: float | None = None) -> Chart:
    """Takes the columns of `dot_intervals`, and is that form wherever it fits. Panels have no value labels."""
    headings = list(dict.fromkeys(rows["panel"]))
    if len(headings) < 2 or look.values == "show" or not too_tall(rows, look):
        return dot_intervals(rows, look, title, unit, rule)
    places, gap = slots(rows["label"]), look.em(0.7)
    room = look.width - places.margin(look) - look.em(1)
    word = look.span(word for each in headings for word in each.split())
    most = int((room + gap) // (gap + min(max(look.em(_LEAST_PANEL), word + look.em(0.5)), look.em(12))))
    if most < 2:
        return dot_intervals(rows, look, title, unit, rule)
    across = math.ceil(len(headings) / math.ceil(len(headings) / most))
    width = (room + gap) / across - gap
    y, height = places.down(look)
    marked = rows["text"].str.endswith("†") & (look.marks != "hide") if "text" in rows else pd.Series(False, rows.index)
    drawn = rows[["value", "low", "high"]].assign(
        slot=places.of_row,
        place=rows["panel"].map(headings.index),
        colour=look.ink if look.greyscale else rows["colour"],
        hollow=rows.get("hollow", False),
        mark=["†" * each for each in marked],
    )
    axis = quantity("", unit, look, tickCount=max(2, int(width // look.em(3))), labelFlush=True)
    axis["title"] = None
    base, once = alt.Chart().encode(y=y), alt.Chart().transform_aggregate(rows="count()")
    colour = {"field": "colour", "type": "nominal", "scale": None}
    layers = [
        *([] if rule is None else [once.mark_rule(**dashed(look)).encode(x=alt.datum(rule))]),
        base.mark_rule(strokeWidth=look.em(0.13)).encode(x="low:Q", x2="high:Q", color=colour),
        base.mark_point(size=look.em(0.5) ** 2, strokeWidth=look.em(0.11), opacity=1).encode(
            x=alt.X("value:Q", axis=axis, scale=alt.Scale(zero=True)),
            stroke=colour,
            fill=alt.when("datum.hollow").then(alt.value(look.background)).otherwise(alt.Fill("colour:N", scale=None)),
        ),
        base.mark_text(align="left", dx=1).encode(x="high:Q", text="mark:N"),
    ]
    lines = [wrap(each, width / look.font_size - 0.45, 3, look.serif) for each in headings]
    header = alt.Header(
        title=quantity(title, unit, look).to_dict()["title"],
        titleOrient="bottom",
        titlePadding=look.em(0.3),
        labelExpr=f"{quoted(lines)}[datum.value]",
        labelLineHeight=look.em(1.1),
    )
    chart = alt.LayerChart(layer=layers, width=width, height=height).facet(
        alt.Facet("place:O", header=header), data=values(drawn), columns=across, spacing=gap
    )
    return explained(chart, *["Hollow points are not significant, or not tested."] * bool(drawn["hollow"].any()))
