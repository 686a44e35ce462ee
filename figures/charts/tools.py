"""Accuracy by number of tool calls, the answers behind it, and the mix of tools."""

import pandas as pd

from ...data.errors import EvalsightError
from ...data.result import Result, Table
from ..curves import histogram, lines
from ..forms import grouped_bars
from ..labels import in_display_order, panels, plotted
from ..look import RIGHT_COLOUR, WRONG_COLOUR, Look
from ..pieces import Chart


def _rows(result: Result, look: Look, table: Table | None = None) -> pd.DataFrame:
    rows = in_display_order(plotted(result, look, table), look)
    return rows.assign(series=rows["run"], panel=panels(rows, look, ("benchmark", "within", "group")))


def accuracy(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(x=rows["calls"], value=rows["accuracy"])
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "model", "condition", "within", "group")))
    return lines(rows.assign(series=""), look, "Accuracy", "Tool calls", spread="whiskers")


def answers(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(
        start=rows["calls"] - 0.4,
        end=rows["calls"] + 0.4,
        panel=panels(rows, look, ("benchmark", "model", "condition", "within", "group")),
    )
    right = rows.assign(series="Right", colour=RIGHT_COLOUR, value=rows["correct"])
    wrong = rows.assign(series="Wrong", colour=WRONG_COLOUR, value=rows["n"] - rows["correct"])
    return histogram(pd.concat([right, wrong], ignore_index=True), look, "Answers", "Tool calls", stacked=True)


def mix(result: Result, look: Look) -> Chart:
    if result.extras["mix"].frame.empty:
        raise EvalsightError("These runs record how many calls they made, but not of which tools.")
    rows = _rows(result, look, result.extras["mix"])
    rows = rows.assign(label=rows["tool"], value=rows["calls"], low=float("nan"), high=float("nan"))
    return grouped_bars(rows, look, "Calls", "number")


VIEWS = {"accuracy": accuracy, "answers": answers, "mix": mix}
