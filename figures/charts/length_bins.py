"""Accuracy against reply length: a panel for each run, or all runs in one."""

import pandas as pd

from ...data.result import Result
from ..curves import lines
from ..look import Look
from ..pieces import Chart
from ..run_rows import run_rows, unit_of

_MOST_SHARING = 8  # panels over one axis: with more, it is too far from the first row


def length_lines(result: Result, look: Look, rows: pd.DataFrame) -> Chart:
    """A point stands at its bin's median length, and its size is the number of replies."""
    rows = rows.assign(x=rows["length"], value=rows["accuracy"])
    wide = rows["x"].max() >= 10 * rows["x"].min()
    own_x = wide and rows["panel"].nunique() > _MOST_SHARING
    log = wide and not own_x and not getattr(result.origin.options, "bin_width", None)
    if rows["x"].nunique() == 1:
        rows = rows.assign(x=rows["x"].map("{:,}".format))
    return lines(
        rows, look, "Accuracy", f"Length ({unit_of(result)})", log=log, spread="whiskers", own="x" if own_x else None
    )


def apart(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    return length_lines(result, look, rows.assign(panel=rows["heading"]))


def together(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    return length_lines(result, look, rows.assign(series=rows["run"]))


VIEWS = {"panels": apart, "together": together}
