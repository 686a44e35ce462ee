"""Runs ranked; or runs by group, as bars while they stay readable and as a heat map after that."""

import pandas as pd

from ...data.catalog import HUMANS
from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_panels
from ..forms import bars, fits_upright, grouped_bars
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import MOST_SERIES, Look
from ..pieces import Chart, explained

_MEAN = "Mean of models"


def automatic(result: Result, look: Look) -> Chart:
    table = result.table
    if "group" not in table:
        return dots(result, look)
    runs = len(table.drop_duplicates(["model", "condition"]))
    groups = len(table.drop_duplicates([key for key in ("benchmark", "within", "group") if key in table]))
    upright = fits_upright(groups + 1, runs, look)
    if runs == 1 and not upright:
        return dots(result, look)
    return (as_bars if runs <= MOST_SERIES and (runs < 3 or upright) else heat)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = plotted(result, look).rename(columns={"accuracy": "value"})
    leading = rows["best"] | rows["tied"] if "best" in rows else [False] * len(rows)
    rows = rows.assign(mark=["†" * each for each in leading])
    return rows.assign(label=names(rows["group"], look) if "group" in rows else "all items")


def dots(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(section=panels(rows, look, ("benchmark", "condition", "within", "group")))
    rows = pd.concat(in_display_order(members, look) for _, members in rows.groupby("section", sort=False))
    texts = [
        (hundredths(each) if each == each else "unscored") + mark for each, mark in rows[["value", "mark"]].to_numpy()
    ]
    colours = [look.colour(model) for model in rows["model"]]
    rows = rows.assign(label=names(rows["model"], look), panel=rows["section"], text=texts, colour=colours)
    return dot_panels(rows, look, "Accuracy")


def as_bars(result: Result, look: Look) -> Chart:
    rows = in_display_order(_rows(result, look), look)
    if not {"group", "within"} & set(rows):  # each bar is named where it stands, with no legend
        rows = rows.assign(label=rows["run"], panel=panels(rows, look, ("benchmark",)))
        return bars(
            rows.assign(text=rows["value"].map(hundredths) + rows["mark"]), look, "Accuracy", "rate", whiskers=True
        )
    rows = rows.assign(series=rows["run"], panel=panels(rows, look, ("benchmark", "within")))
    return grouped_bars(rows, look, "Accuracy")


def heat(result: Result, look: Look) -> Chart:
    rows = in_display_order(_rows(result, look), look)
    means = result.extras.get("means")
    said: list[str] = []
    if means is not None and "group" in rows and (means.frame["models"] > 1).any():
        more = plotted(result, look, means).rename(columns={"accuracy": "value"})
        people = ", and people are left out" * bool((rows["model"] == HUMANS).any())
        said.append(f"In the mean, each model weighs the same{people}.")
        several = rows["condition"].nunique() > 1
        label = [look.display.run(_MEAN, each) if several else _MEAN for each in more["condition"]]
        rows = pd.concat(
            [rows, more.assign(run=label, label=names(more["group"], look), row=-1, mark="")], ignore_index=True
        )
    rows = rows.assign(text=rows["value"].map(hundredths) + rows["mark"])
    runs, groups, headings = rows["run"], rows["label"], panels(rows, look, ("benchmark", "within"))
    apart = [" " * bool(each) for each in rows["row"] < 0]  # a panel with a blank heading leaves a gap before the means
    # Runs are rows, as papers print them, unless the groups are too many for their numbers to fit.
    if groups.nunique() > max(20, runs.nunique()) or runs.nunique() <= 0.7 * look.ems / 2.3 < groups.nunique():
        rows = rows.assign(label=groups, panel=headings, column=runs, column_panel=apart)
    else:
        rows = rows.assign(label=runs, panel=apart, column=groups, column_panel=headings)
    return explained(heat_map(rows, look, "Accuracy"), *said)


VIEWS = {"auto": automatic, "bars": as_bars, "heatmap": heat, "dots": dots}
