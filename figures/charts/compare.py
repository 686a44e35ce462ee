"""Paired differences: a forest plot for one pair or a few, and a matrix for many."""

import dataclasses

import pandas as pd

from ...data.result import Result, Table
from ...data.wording import hundredths
from ...stats.intervals import ALPHA
from ..dots import dot_intervals
from ..heat import heat_map
from ..labels import names, panels, plotted
from ..look import Look
from ..paging import height_of, room_for_plots
from ..pieces import Chart, explained
from ..run_rows import with_p
from ..wins import wins

_MOST_LISTED = 6  # pairs
_MOST_RUNS = 40  # of one panel, in the form that is chosen for the user


def automatic(result: Result, look: Look) -> Chart:
    pairs = result.table.drop_duplicates(["benchmark", "model_a", "condition_a", "model_b", "condition_b"])
    if len(pairs) <= _MOST_LISTED:
        return forest(result, look)
    if (fewer := _among_the_best(result.table)) is not None:
        chart = automatic(dataclasses.replace(result, table=fewer), look)
        return explained(chart, f"Only the {_MOST_RUNS} best runs are drawn; the table and the correction cover all.")
    grouped = len(pairs) < len(result.table)
    if grouped and len(pairs) * look.font_size > 2 * look.page:
        return summary(result, look)
    chart = matrix(result, look)
    return summary(result, look) if grouped and height_of(chart) > room_for_plots(look) else chart


def _among_the_best(table: pd.DataFrame) -> pd.DataFrame | None:
    """The rows that set a panel's best runs against each other; None if no panel has too many."""
    across = (table["condition_a"] != table["condition_b"]).any()
    sides = [
        table[["benchmark", f"condition_{side}", f"model_{side}", f"accuracy_{side}"]].set_axis(
            ["benchmark", "condition", "model", "accuracy"], axis=1
        )
        for side in "ab"
    ]
    scores = pd.concat(sides).groupby(["benchmark", "condition", "model"])["accuracy"].mean().fillna(0)
    places = scores.groupby(["benchmark"] if across else ["benchmark", "condition"]).rank("first", ascending=False)
    if places.max() <= _MOST_RUNS:
        return None
    best = places.index[places <= _MOST_RUNS]
    a, b = (pd.MultiIndex.from_frame(side.drop(columns="accuracy")).isin(best) for side in sides)
    return table.loc[a & b] if (a & b).any() else None


def _rows(result: Result, look: Look, table: Table | None = None) -> pd.DataFrame:
    """With `a`, `b` and `pair`, the runs' labels."""
    rows = plotted(result, look, table)
    across = (rows["condition_a"] != rows["condition_b"]).any()
    for side in "ab":
        runs = zip(rows[f"model_{side}"], rows[f"condition_{side}"], strict=True)
        rows[side] = [look.display.run(*run) if across else look.display.name(run[0]) for run in runs]
    return rows.assign(
        condition="" if across else rows["condition_a"],
        pair=rows["a"] + " − " + rows["b"],
        value=rows["difference"],
        hollow=~(rows["p_adjusted"] < ALPHA),
    )


def forest(result: Result, look: Look) -> Chart:
    """One pair's groups stand under its overall difference."""
    rows = _rows(result, look)
    place = next((key for key in ("group", "within") if key in rows), None)
    keys = ("benchmark", "condition", *{"group": ("pair", "within"), "within": ("pair",), None: ()}[place])
    rows = rows.assign(label=names(rows[place], look) if place else rows["pair"], panel=panels(rows, look, keys))
    if overall := result.extras.get("overall"):
        first = _rows(result, look, overall).assign(label=overall.title, panel="", row=-1)
        rows = pd.concat([first, rows], ignore_index=True)
    texts = [hundredths(gap, signed=True) if gap == gap else "no shared item" for gap in rows["value"]]
    ahead = rows["model_a"].where(rows["value"] >= 0, rows["model_b"])
    rows = rows.assign(colour=[look.colour(model) for model in ahead], text=texts)
    title = rows["pair"].iloc[0] if place and rows["pair"].nunique() == 1 else "Difference in accuracy"
    chart = dot_intervals(with_p(rows), look, title, "points", rule=0)
    return explained(chart, *["The top row is tested apart from the groups below it."] * bool(overall))


def matrix(result: Result, look: Look) -> Chart:
    """Runs by runs, the best first. With groups, pairs by groups."""
    rows = _rows(result, look)
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "condition")))
    if "group" in rows or "within" in rows:
        column = names(rows["group" if "group" in rows else "within"], look)
        headings = panels(rows, look, ("within",) if "group" in rows else ())
        rows, title = rows.assign(label=rows["pair"], column=column, column_panel=headings), "First minus second"
    else:
        rows, title = _square(rows), "Row minus column"
    marked = zip(rows["value"], rows["hollow"], strict=True)
    texts = [hundredths(value, signed=True) + "*" * (not hollow) for value, hollow in marked]
    return heat_map(rows.assign(text=texts), look, title, diverging=True, unit="points")


def summary(result: Result, look: Look) -> Chart:
    """Runs by runs, with the number of groups on which the first is significantly better."""
    if not {"group", "within"} & set(result.table):
        return matrix(result, look)
    rows = _rows(result, look)
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "condition")))
    return wins(rows, look, "Groups on which row is significantly better than column", "group")


def _square(rows: pd.DataFrame) -> pd.DataFrame:
    """Each pair twice, and an empty diagonal."""
    both = pd.concat(
        [
            rows.assign(label=rows["a"], column=rows["b"], score=rows["accuracy_a"]),
            rows.assign(label=rows["b"], column=rows["a"], score=rows["accuracy_b"], value=-rows["value"]),
        ]
    )
    runs = both.groupby(["panel", "label"], sort=False)["score"].mean().reset_index()
    runs = runs.assign(first=runs.groupby("panel", sort=False).ngroup()).sort_values(
        ["first", "score"], ascending=[True, False]
    )
    # The diagonal comes first, as rows and columns take the order in which they appear.
    diagonal = runs.assign(column=runs["label"], hollow=True, row=-1, tip=runs["label"])
    return pd.concat([diagonal, both], ignore_index=True)[["panel", "label", "column", "value", "hollow", "row", "tip"]]


VIEWS = {"auto": automatic, "forest": forest, "matrix": matrix, "summary": summary}
