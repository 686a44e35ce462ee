"""Margins as median and quartiles, as whole distributions, or as paired shifts."""

import numpy as np
import pandas as pd

from ...data.result import Result
from ..by_condition import PLACE, by_model, changes, model_rows
from ..curves import histogram, lines
from ..dots import dot_intervals
from ..labels import panels
from ..look import Look
from ..pieces import Chart
from ..tables import fixed

_MARGIN = "ln P(yes) − ln P(no)"


def distributions(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look, result.extras["bins"])
    rows = rows.assign(value=rows["share"], panel=panels(rows, look, (*PLACE, "condition")))
    if rows["model"].nunique() == 1:
        return histogram(rows, look, "Items", _MARGIN, "rate", references={"": 0})
    # Overlaid bars hide each other, so several models get a line each through their bins, empty ones too.
    width = (rows["end"] - rows["start"]).iloc[0]
    starts = pd.DataFrame({"start": np.arange(rows["start"].min() - width, rows["end"].max() + width, width)})
    keys = ["panel", "series", "colour"]
    grid = rows[keys].drop_duplicates().merge(starts, how="cross")
    grid = grid.merge(rows[[*keys, "start", "value"]], how="left").fillna({"value": 0})
    return lines(grid.assign(x=grid["start"] + width / 2, point=False), look, "Items", _MARGIN)


def quartiles(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    rows = rows.assign(value=rows["median"], low=rows["q1"], high=rows["q3"], text=rows["median"].map(fixed))
    middle = "Lines span the middle half of the items."
    return dot_intervals(by_model(rows, look), look, f"Median of {_MARGIN}", "number", rule=0, lines_are=middle)


def shifts(result: Result, look: Look) -> Chart:
    return changes(model_rows(result, look), look, "Mean shift towards no, from the clean run", "shift")


VIEWS = {"quartiles": quartiles, "distributions": distributions, "shifts": shifts}
