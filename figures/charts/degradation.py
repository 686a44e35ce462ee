"""Accuracy against severity, a panel for each kind of degradation; or each run's change from clean."""

import pandas as pd

from ...data.interventions import CLEAN, NO_IMAGE
from ...data.result import Result
from ..by_condition import PLACE, changes, model_rows, rates
from ..curves import lines
from ..forms import Chart
from ..labels import panels
from ..look import Look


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
    return lines(points, look, "Accuracy", title, spread="whiskers", references=_levels(rows), own_x=True)


def _levels(rows: pd.DataFrame) -> dict[str, float]:
    """Lines that hold in every panel. Those that would touch share a label."""
    blind, chances = rows.loc[rows["kind"] == NO_IMAGE, "value"].dropna(), rows["chance"].dropna()
    levels = {"chance": chances.mean()} if len(chances) and chances.max() - chances.min() < 0.01 else {}
    if blind.empty or any(rows[key].nunique() > 1 for key in PLACE if key in rows):
        return levels
    label = NO_IMAGE if len(blind) == 1 else f"{NO_IMAGE}, mean of models"
    if abs(blind.mean() - levels.get("chance", -1)) >= 0.05:
        return levels | {label: blind.mean()}
    if blind.mean() >= levels["chance"]:
        return {"": levels["chance"], f"{label}, over chance": blind.mean()}
    return {"": blind.mean(), f"chance, over {label}": levels["chance"]}


def bars(result: Result, look: Look) -> Chart:
    return rates(model_rows(result, look).rename(columns={"accuracy": "value"}), look, "Accuracy")


def change(result: Result, look: Look) -> Chart:
    return changes(model_rows(result, look), look, "Change in accuracy from the clean run")


VIEWS = {"curves": curves, "bars": bars, "changes": change}
