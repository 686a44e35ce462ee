"""Accuracy against reply length: a panel for each run, or all runs in one."""

import pandas as pd

from ...data.result import Result
from ..curves import lines
from ..forms import Chart
from ..look import Look
from ..run_rows import run_rows, unit_of


def length_lines(result: Result, look: Look, rows: pd.DataFrame) -> Chart:
    """A point stands at its bin's median length, and its size is the number of replies."""
    rows = rows.assign(x=rows["length"], value=rows["accuracy"])
    log = not getattr(result.origin.options, "width", None) and rows["x"].max() >= 10 * rows["x"].min()
    across = f"Length ({unit_of(result)})"
    return lines(rows, look, "Accuracy", across, log=log, spread="whiskers")


def apart(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    return length_lines(result, look, rows.assign(panel=rows["heading"]))


def together(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    return length_lines(result, look, rows.assign(series=rows["run"]))


VIEWS = {"panels": apart, "together": together}
