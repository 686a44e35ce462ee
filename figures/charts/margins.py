"""Margins as median and quartiles, as whole distributions, or as paired shifts."""

from ...data.result import Result
from ..by_condition import PLACE, changes, model_rows
from ..curves import histogram
from ..forms import Chart, dot_intervals
from ..labels import panels
from ..look import Look

_MARGIN = "ln P(yes) − ln P(no)"


def distributions(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look, result.extras["bins"])
    rows = rows.assign(value=rows["share"], panel=panels(rows, look, (*PLACE, "condition")))
    return histogram(rows, look, "Items", _MARGIN, "rate", references={"": 0})


def quartiles(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    texts = [f"{each:.2f}".replace("-", "−") for each in rows["median"]]
    rows = rows.assign(value=rows["median"], low=rows["q1"], high=rows["q3"], text=texts)
    rows = rows.assign(panel=panels(rows, look, (*PLACE, "model")))
    return dot_intervals(rows, look, f"{_MARGIN}: median and quartiles", "number", rule=0)


def shifts(result: Result, look: Look) -> Chart:
    return changes(model_rows(result, look), look, "Mean shift towards no, from the clean run", "shift")


VIEWS = {"quartiles": quartiles, "distributions": distributions, "shifts": shifts}
