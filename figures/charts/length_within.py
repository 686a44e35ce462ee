"""The change in accuracy per doubling of length, within items."""

from ...data.result import Result
from ..dots import dot_intervals
from ..look import Look
from ..pieces import Chart
from ..run_rows import run_rows, tested, unit_of


def forest(result: Result, look: Look) -> Chart:
    rows = tested(run_rows(result, look), "difference")
    return dot_intervals(rows, look, f"Accuracy per doubling of {unit_of(result)}, within items", "points", rule=0)


VIEWS = {"forest": forest}
