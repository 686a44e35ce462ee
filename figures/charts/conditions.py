"""What each condition changed: as a difference with its interval, as accuracy before and after, or item by item."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ...stats.intervals import ALPHA
from ..dots import dot_intervals
from ..forms import grouped_bars
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import GREY, RIGHT_COLOUR, WRONG_COLOUR, Look
from ..pieces import Chart

_MOST_LISTED = 45


def automatic(result: Result, look: Look) -> Chart:
    return (heat if len(result.table) > _MOST_LISTED else changes)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = in_display_order(plotted(result, look), look)
    order = {name: place for place, name in enumerate(look.display.ordered(result.table["condition"]))}
    rows = rows.sort_values("condition", key=lambda column: column.map(order), kind="stable")
    bound, significant = rows["role"] == "upper bound", rows["p_adjusted"] < ALPHA
    kinds = rows["role"].map({"upper bound": " (upper bound)", "control": " (control)"}).fillna("")
    signed = pd.Series([hundredths(value, signed=True) for value in rows["difference"]], index=rows.index)
    return rows.assign(
        heading=pd.Series(names(rows["condition"], look), index=rows.index) + kinds,
        label=names(rows["model"], look),
        colour=[look.colour(model) for model in rows["model"]],
        part=panels(rows, look, ("benchmark", "within", "group")),
        text=bound.map({True: "≤ ", False: ""}) + signed + significant.map({True: "*", False: ""}),
        hollow=~significant,
    )


def _joined(*columns: pd.Series) -> list[str]:
    return [" · ".join(filter(None, texts)) for texts in zip(*columns, strict=True)]


def changes(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(value=rows["difference"], panel=rows["heading"], label=_joined(rows["label"], rows["part"]))
    return dot_intervals(rows, look, "Change in accuracy", "points", rule=0)


def heat(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(text=rows["text"].str.removeprefix("≤ "))  # the heading says so
    if rows["part"].nunique() > 1:
        rows = rows.assign(panel=rows["heading"], column=rows["part"])
        if "group" in rows:
            rows = rows.assign(
                column=names(rows["group"], look), column_panel=panels(rows, look, ("benchmark", "within"))
            )
    elif rows["heading"].nunique() > rows["label"].nunique():
        rows = rows.assign(column=rows["label"], label=rows["heading"])
    else:
        rows = rows.assign(column=rows["heading"])
    return heat_map(rows.assign(value=rows["difference"]), look, "Change in accuracy", diverging=True, unit="points")


def _paired_bars(result: Result, look: Look, series: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """Two bars a row; `series` gives each one's column and colour."""
    rows = _rows(result, look)
    rows = rows.assign(panel=_joined(rows["heading"], rows["part"]), low=float("nan"), high=float("nan"))
    sides = (rows.assign(series=name, value=rows[key], colour=colour) for name, (key, colour) in series.items())
    return pd.concat(sides, ignore_index=True)


def before_and_after(result: Result, look: Look) -> Chart:
    rows = _paired_bars(result, look, {"Before": ("baseline_accuracy", GREY), "After": ("accuracy", RIGHT_COLOUR)})
    return grouped_bars(rows, look, "Accuracy on shared items")


def flips(result: Result, look: Look) -> Chart:
    rows = _paired_bars(result, look, {"Fixed": ("fixed", RIGHT_COLOUR), "Broke": ("broke", WRONG_COLOUR)})
    return grouped_bars(rows, look, "Items", "number")


VIEWS = {"auto": automatic, "changes": changes, "heatmap": heat, "bars": before_and_after, "flips": flips}
