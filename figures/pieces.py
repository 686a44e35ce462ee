"""What the forms of charts share: axes, labels, legends, lines, and the sentences that explain them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import altair as alt
import numpy as np
import pandas as pd

from ..data.wording import hundredths
from ..stats.intervals import ALPHA
from .fonts import wrap
from .look import HATCHES, Look
from .slots import quoted, values
from .tables import fixed

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart | alt.HConcatChart
Unit = Literal["rate", "points", "number"]

PICK = "pick"  # the selection through which the screen hears of a click
TICKS = 5
_DRAWN = (  # every field that the layers of a form read
    *("slot", "across", "place", "pane", "x", "shift", "value", "low", "high", "start", "middle", "end", "base", "n"),
    *("corner", "point", "series", "colour", "ink", "hollow", "dark", "text", "text_mark", "note", "note_mark"),
    *("tip", "row"),
)
HOLLOW = "Hollow points are not significant, or not tested."


def clickable(layer: alt.Chart, look: Look) -> alt.Chart:
    if not look.on_screen:
        return layer
    pick = alt.selection_point(PICK, fields=["row"], toggle=False)
    return layer.encode(tooltip=alt.Tooltip("tip:N")).add_params(pick)


def quantity(title: str, unit: Unit, look: Look, room: float | None = None, **more: Any) -> alt.Axis:
    """The axis of a number, with `room` for its title. Rates and their differences are drawn in percent."""
    percent: dict[str, Any] = {} if unit == "number" else {"labelExpr": "format(datum.value * 100, '~f')"}
    suffix = {"rate": " (%)", "points": " (points)", "number": ""}[unit]
    room = room or 0.68 * look.width
    lines = wrap(title + suffix.replace(" ", "\xa0"), max(room / look.font_size, 9), 4, look.serif)
    ticks: dict[str, Any] = {
        "tickCount": TICKS,
        "tickSize": look.em(0.35),
        "labelFlush": False,
        "labelSeparation": look.em(0.5),
    }
    return alt.Axis(title=lines if len(lines) > 1 else title + suffix, **(ticks | percent | more))


def log_ticks(known: pd.Series, width: float, look: Look) -> list[float]:
    """Round numbers within the range of `known`, as many as `width` has room for."""
    known = known[known > 0]
    decades = range(math.floor(math.log10(known.min())), math.ceil(math.log10(known.max())) + 1)
    room = width / look.em(2.6) / max(math.log10(known.max() / known.min()), 0.1)  # labels a decade
    steps = (1, 1.5, 2, 3, 5, 7) if room >= 8 else (1, 2, 5) if room >= 3 else (1, 3) if room >= 2 else (1,)
    ticks = [float(f"{step}e{decade}") for decade in decades for step in steps]
    inside = [tick for tick in ticks if known.min() <= tick <= known.max()]
    return inside if len(inside) > 1 else [float(f"{each:.3g}") for each in (known.min(), known.max())]


def captioned(rows: pd.DataFrame, look: Look) -> pd.DataFrame:
    """`text` as the Look wants it: with or without its number, and the significance mark that ends it."""
    if "text" not in rows:
        return rows
    words, marks = _parts(rows["text"], look)
    return rows.assign(text=words + marks)


def _parts(texts: pd.Series, look: Look) -> tuple[pd.Series, pd.Series]:
    parts = texts.fillna("").astype(str).str.extract(r"(?s)^(.*?)( ?[*†]*)$")
    words = parts[0].str.replace(" +", " ", regex=True)
    return words * int(look.values != "hide"), parts[1] * int(look.marks != "hide")


def number(value: float, unit: Unit) -> str:
    """A value label."""
    if pd.isna(value):
        return ""
    if unit != "number":
        return hundredths(value, signed=unit == "points")
    return fixed(value, 0 if value % 1 == 0 or abs(value) >= 100 else 2)


def text_columns(rows: pd.DataFrame, look: Look, y: alt.Y) -> tuple[pd.DataFrame, list[alt.Chart]]:
    """Columns of text to the right of a plot. Their digits line up, and marks of significance hang outside."""
    layers: list[alt.Chart] = []
    edge = 0.0
    for name in (name for name in ("text", "note") if name in rows):
        words, marks = _parts(rows[name], look)
        rows = rows.assign(**{name: words, f"{name}_mark": marks.str.strip()})
        title = str(rows["note_title"].iloc[0]) if name == "note" and words.any() else ""
        edge += look.em(0.8) * bool(words.any() or marks.any()) + look.span([*words, title])
        base = alt.Chart().encode(x=alt.XValue("width"), y=y)
        if words.any():
            layers.append(base.mark_text(align="right", dx=edge).encode(text=alt.Text(f"{name}:N")))
        if marks.any():
            layers.append(base.mark_text(align="left", dx=edge + 0.5).encode(text=alt.Text(f"{name}_mark:N")))
        if title:
            head = alt.Chart(values(pd.DataFrame({"name": [title]})))
            head = head.mark_text(align="right", baseline="bottom", dx=edge, fontStyle="italic", tooltip=None)
            layers.append(head.encode(x=alt.XValue("width"), y=alt.YValue(0), text=alt.Text("name:N")))
        edge += look.span(marks.str.strip())
    return rows, layers


def drawn_columns(rows: pd.DataFrame) -> Any:
    """As a chart's data. The rest of a Result's columns would double what is sent to the browser."""
    return values(rows.filter(_DRAWN))


def layered(layers: Sequence[alt.Chart], rows: pd.DataFrame, height: float) -> Chart:
    return explained(alt.LayerChart(layer=list(layers), data=drawn_columns(rows), height=height), *_key(rows))


def _key(rows: pd.DataFrame) -> list[str]:
    """What a caption must say of the marks that these rows draw."""
    starred = any(
        rows[name].astype(str).str.endswith("*").any() for name in ("text", "text_mark", "note_mark") if name in rows
    )
    said = [f"* marks p < {ALPHA:g}, after any correction."] * starred
    if "p_adjusted" in rows and "text_mark" in rows and (hollow := rows["hollow"].astype(bool)).any():
        said += [HOLLOW] * hollow.equals(~(rows["p_adjusted"] < ALPHA))
    return said


def about(chart: Chart) -> dict[str, Any]:
    """What `explained` has noted of it."""
    return chart.usermeta if isinstance(chart.usermeta, dict) else {}


def explained(chart: Chart, *sentences: str, **more: Any) -> Chart:
    """With sentences for its caption, which say how to read it."""
    known = about(chart)
    chart.usermeta = known | more | {"key": [*known.get("key", ()), *sentences]}
    return chart


def dashed(look: Look) -> dict[str, Any]:
    return {"color": look.ink, "opacity": 0.7, "strokeWidth": look.em(0.09), "strokeDash": [3, 2], "tooltip": None}


def reference_lines(
    references: Mapping[str, float], look: Look, channel: Literal["x", "y"], outside: bool = True
) -> list[alt.Chart]:
    """Layers that mark values of the quantity on `channel`, each with its label `outside` the plot or in it."""
    rows = pd.DataFrame({"level": list(references.values()), "name": list(references)}).dropna()
    if rows.empty:
        return []
    base = alt.Chart(values(rows)).encode(**{channel: "level:Q"})
    rule = base.mark_rule(**dashed(look))
    if channel == "y" and outside:
        text = base.mark_text(align="left", dx=look.em(0.3))
    else:
        text = base.mark_text(baseline="bottom", align="right" if channel == "y" else "center", dy=-look.em(0.2))
    place: dict[str, Any] = {"x": alt.XValue("width")} if channel == "y" else {"y": alt.YValue(0)}
    return [rule, text.encode(text=alt.Text("name:N"), **place)]


def whisker(base: alt.Chart, look: Look) -> alt.Chart:
    return base.mark_rule(color=look.ink, opacity=0.8, strokeWidth=look.em(0.08), tooltip=None)


def series_fills(rows: pd.DataFrame, look: Look, kind: Literal["area", "bar", "line"] = "area") -> dict[str, str]:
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
    fills = series_fills(rows, look, kind)
    names = list(fills)
    lines = [wrap(name, look.ems - 3, 2, look.serif) for name in names]
    entries = [look.span(each) + look.em(2.2) for each in lines]
    fitting = (
        count
        for count in range(len(names), 0, -1)
        if sum(max(entries[at::count]) for at in range(count)) <= (0.85 if look.on_screen else 1) * look.width
    )
    rows_needed = math.ceil(len(names) / next(fitting, 1))
    legend = alt.Legend(
        title=None,
        columns=math.ceil(len(names) / max(rows_needed, 1)),
        columnPadding=look.em(0.7),
        labelExpr=f"{quoted(lines)}[indexof({quoted(names)}, datum.value)]",
        **({"symbolType": "square", "symbolStrokeWidth": 0.4} if look.greyscale and kind == "bar" else {}),
    )
    return alt.Color("series:N", scale=alt.Scale(domain=names, range=list(fills.values())), legend=legend)


def outline(look: Look) -> dict[str, Any]:
    """For a bar, whose fill in greyscale may be as white as the page."""
    return {"stroke": look.ink, "strokeWidth": 0.4} if look.greyscale else {}


def plot_height(look: Look) -> float:
    return min(look.em(22 if look.on_screen else 15), 0.5 * look.width)


def axis_title(look: Look) -> dict[str, Any]:
    """For a title that does the job of an axis's."""
    return {"anchor": "middle", "frame": "group", "fontSize": look.font_size, "fontWeight": "normal"}
