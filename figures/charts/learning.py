"""People's accuracy, and their response time, over a session."""

import pandas as pd

from ...data.errors import EvalsightError
from ...data.result import Result
from ..curves import lines
from ..look import Look
from ..pieces import Chart
from ..run_rows import run_rows

_ACROSS = "Trial"


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = run_rows(result, look, result.extras["trials"], ["condition"]).drop(columns=["colour", "n"])
    return rows.assign(x=(rows["first"] + rows["last"]) / 2)


def accuracy(result: Result, look: Look) -> Chart:
    return lines(_rows(result, look).rename(columns={"accuracy": "value"}), look, "People's accuracy", _ACROSS)


def time(result: Result, look: Look) -> Chart:
    rows = _rows(result, look).drop(columns=["low", "high"]).dropna(subset="time")
    if rows.empty:
        raise EvalsightError("These answers have no response times.")
    return lines(
        rows.assign(value=rows["time"]),
        look,
        result.extras["trials"].columns[-1].label,
        _ACROSS,
        "number",
        from_zero=True,
    )


VIEWS = {"accuracy": accuracy, "time": time}
