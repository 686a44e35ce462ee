"""A line for each run: its success rate, or its gain, as the step budget grows."""

import pandas as pd

from ...data.result import Result
from ..curves import lines
from ..look import MOST_SERIES, Look
from ..pieces import Chart
from ..run_rows import run_rows

_BUDGET = "Step budget (times the shortest path)"


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = run_rows(result, look, keys=("within", "group"))
    return rows.assign(x=rows["budget"], series=rows["run"])


def success(result: Result, look: Look) -> Chart:
    rows = _rows(result, look).rename(columns={"sr": "value"}).drop(columns="n")
    return lines(
        rows if rows["run"].nunique() <= MOST_SERIES else rows.drop(columns="low"), look, "Success rate", _BUDGET
    )


def gain(result: Result, look: Look) -> Chart:
    rows = _rows(result, look).rename(columns={"gain": "value"}).drop(columns=["n", "low", "high"])
    return lines(rows[rows["budget"] >= 2], look, "Gain over a budget of 2", _BUDGET, "points")


VIEWS = {"success": success, "gain": gain}
