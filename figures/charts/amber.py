"""AMBER's four metrics together, or one of them."""

from collections.abc import Callable

from ...data.result import Result
from ...data.totals import AMBER
from ..by_condition import model_rows, rates
from ..curves import lines
from ..dots import dot_intervals
from ..labels import panels
from ..look import Look
from ..pieces import Chart


def _heading(metric: str) -> str:
    return f"{metric}, {'higher' if metric == 'Cover' else 'lower'} is better"


def metrics(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look, result.extras["intervals"]).drop(columns="n")
    rows = rows.assign(metric=rows["metric"].map(_heading), x=rows["label"])
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "metric")))
    if rows["condition"].nunique() == 1:
        return dot_intervals(rows.assign(label=rows["series"]), look, "Score")
    return lines(rows, look, "Score", "", spread="whiskers", joined=False, own="y")


def _one(metric: str) -> Callable[[Result, Look], Chart]:
    def draw(result: Result, look: Look) -> Chart:
        rows = model_rows(result, look, result.extras["intervals"])
        return rates(rows[rows["metric"] == metric], look, _heading(metric))

    return draw


VIEWS = {"metrics": metrics, **{metric.lower(): _one(metric) for metric in AMBER}}
