"""Accuracy against severity, a panel for each kind of degradation; or each run's change from clean."""

from collections.abc import Iterator

import pandas as pd

from ...data.interventions import CLEAN, NO_IMAGE
from ...data.result import Result
from ..by_condition import PLACE, changes, entities_apart, model_rows, rates
from ..curves import lines
from ..labels import panels
from ..look import GREY, Look
from ..pieces import Chart


def curves(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).rename(columns={"accuracy": "value"})
    graded = rows[(rows["kind"] != CLEAN) & rows["severity"].notna()]
    if graded.empty:
        return bars(result, look)
    # Each curve starts at its clean run.
    keys = [key for key in (*PLACE, "model") if key in rows]
    starts = (
        graded[[*keys, "kind", "clean_condition"]].drop_duplicates().rename(columns={"clean_condition": "condition"})
    )
    clean = starts.dropna().merge(rows.drop(columns="kind"))
    points = pd.concat([clean, graded], ignore_index=True).rename(columns={"severity": "x"})
    points = points.assign(panel=panels(points, look, (*PLACE, "kind"))).drop(columns="n")
    kinds = points["kind"].unique()
    title = "Severity" if len(kinds) > 1 or kinds[0] == "severity" else f"Severity of {kinds[0]}"
    points = pd.concat([points.assign(point=True), *_levels(points, rows, look)], ignore_index=True)
    return lines(points, look, "Accuracy", title, spread="whiskers", own="x")


def _levels(points: pd.DataFrame, rows: pd.DataFrame, look: Look) -> Iterator[pd.DataFrame]:
    """Chance and the score with no picture, as level lines across each panel. The legend names them."""
    place = [key for key in PLACE if key in rows]
    ends = points.groupby([*place, "panel"], sort=False)["x"].agg(["min", "max"]).reset_index()
    ends = ends.melt([*place, "panel"], value_name="x").drop(columns="variable")
    blind = rows[rows["kind"] == NO_IMAGE].dropna(subset="value")
    label = NO_IMAGE if blind["model"].nunique() < 2 else f"{NO_IMAGE}, mean of models"
    for name, colour, source, column in ((label, look.ink, blind, "value"), ("chance", GREY, points, "chance")):
        level = source.groupby(place)[column].mean().dropna().rename("value").reset_index()
        yield ends.merge(level).assign(series=name, colour=colour, point=False, row=-1, tip=name)


def bars(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).rename(columns={"accuracy": "value"})
    return rates(entities_apart(rows, "clean"), look, "Accuracy")


def change(result: Result, look: Look) -> Chart:
    return changes(model_rows(result, look), look, "Change in accuracy from the clean run")


VIEWS = {"curves": curves, "bars": bars, "changes": change}
