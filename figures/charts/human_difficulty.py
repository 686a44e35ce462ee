"""The distribution of people's accuracy over items, and the share of items that anyone solved."""

from ...data.result import Result
from ...data.wording import hundredths
from ..curves import histogram
from ..dots import dot_intervals
from ..labels import names
from ..look import Look
from ..pieces import Chart
from ..run_rows import run_rows


def distribution(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look, result.extras["bins"], ["condition"]).drop(columns="colour")
    return histogram(rows.assign(value=rows["items"]), look, "Items", "People who are right", x_unit="rate")


def solved(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look, keys=["condition", "within"])
    labels = names(rows["group"], look) if "group" in rows else "all items"
    rows = rows.assign(label=labels, value=rows["share"], text=rows["share"].map(hundredths))
    return dot_intervals(rows, look, "Items that anyone solved")


VIEWS = {"distribution": distribution, "solved": solved}
