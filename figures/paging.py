"""Charts that would be taller than a page, in forms that are not. A screen scrolls, so nothing changes there."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator

import altair as alt
import pandas as pd

from .look import Look
from .pieces import Chart, about, explained
from .slots import slots

Form = Callable[[pd.DataFrame, Look], Chart]

_AROUND = 7  # ems, for what stands above and below the plots
_APART = 2  # ems, between lists side by side
_MOST_ROWS = 300  # no arrangement of more can fit


def height_of(chart: Chart) -> float:
    """Of its plots."""
    return about(chart).get("height") or chart["height"]


def room_for_plots(look: Look) -> float:
    return look.page - look.em(_AROUND)


def first_fitting(look: Look, *groups: Iterable[Chart]) -> Chart:
    """Or, if none fits the page, the lowest. Give generators, so that only the charts that are needed get made."""
    tried: list[Chart] = []
    for chart in itertools.chain(*groups):
        if height_of(chart) <= room_for_plots(look):
            return chart
        tried.append(chart)
    return min(tried, key=height_of)


def arrangements(form: Form, rows: pd.DataFrame, look: Look, least_ems: float | None = None) -> Iterator[Chart]:
    """A list of rows as it is; cut into parts side by side, each at least `least_ems` wide; and both again, closer."""
    yield (whole := form(rows, look))
    place = pd.Series(slots(rows["label"], rows.get("panel")).of_row, rows.index)
    if place.max() > _MOST_ROWS:
        return
    counts = range(2, int(look.ems // least_ems) + 1 if least_ems else 0)
    wrapped: list[Chart] = []
    for spaced in (look, dataclasses.replace(look, close=True)):
        if spaced.close:
            yield (whole := form(rows, spaced))
        for count in counts:
            narrow = dataclasses.replace(spaced, width=(look.width - look.em(_APART) * (count - 1)) / count)
            chart = _side_by_side([form(part, narrow) for part in _parts(rows, place, count)], narrow)
            if height_of(chart) <= 1.4 * height_of(whole) / count:
                yield chart
            else:  # its labels took further lines
                wrapped.append(chart)
    yield from wrapped


def _parts(rows: pd.DataFrame, place: pd.Series, count: int) -> list[pd.DataFrame]:
    """Of about one length. A panel is cut only if it is long."""
    size = (place.max() + 1) / count
    if "panel" in rows:
        panels = place.groupby(rows["panel"].to_numpy())
        place = panels.transform("mean").where(panels.transform("nunique") <= size / 3, place)
    return [part for _, part in rows.groupby((place // size).to_numpy())]


def _side_by_side(charts: list[Chart], look: Look) -> Chart:
    keys = dict.fromkeys(sentence for chart in charts for sentence in about(chart)["key"])
    known = about(charts[0]) | {"height": max(map(height_of, charts)), "key": []}
    for chart in charts:
        chart.usermeta, chart["width"] = alt.Undefined, 0.4 * look.width
    shared = {"x": "shared" if known.pop("one_scale", True) else "independent", "color": "shared"}
    joined = alt.HConcatChart(hconcat=charts, spacing=look.em(_APART), resolve={"scale": shared}, usermeta=known)
    return explained(joined, *keys)
