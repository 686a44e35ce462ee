"""Each probe's pass rate, where the model was right at baseline and where it was wrong."""

import pandas as pd

from ...data.result import Result
from ..forms import grouped_bars
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import GREY, RIGHT_COLOUR, WRONG_COLOUR, Look
from ..pieces import Chart

_SERIES = {
    "right": ("Right at baseline", RIGHT_COLOUR),
    "wrong": ("Wrong at baseline", WRONG_COLOUR),
    "no outcome": ("No outcome at baseline", GREY),
}
_MOST_BARS = 60


def automatic(result: Result, look: Look) -> Chart:
    return (heat if len(result.table) > _MOST_BARS else bars)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = plotted(result, look)
    split = rows.groupby("condition")["baseline"].transform("nunique") > 1
    rows = in_display_order(pd.concat([rows[split], rows[~split]]), look)
    return rows.assign(
        value=rows["accuracy"],
        series=[_SERIES[each][0] for each in rows["baseline"]],
        colour=[_SERIES[each][1] for each in rows["baseline"]],
    )


def bars(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(label=names(rows["condition"], look), panel=panels(rows, look, ("benchmark", "model", "within")))
    return grouped_bars(rows, look, "Pass rate")


def heat(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(
        label=rows["series"],
        panel=panels(rows, look, ("benchmark", "model", "within")),
        column=names(rows["condition"], look),
    )
    return heat_map(rows, look, "Pass rate")


VIEWS = {"auto": automatic, "bars": bars, "heatmap": heat}
