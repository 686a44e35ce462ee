"""AMBER's four metrics, a panel each."""

from ...data.result import Result
from ..by_condition import model_rows
from ..curves import lines
from ..forms import Chart
from ..labels import panels
from ..look import Look


def metrics(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look, result.extras["intervals"]).drop(columns="n")
    headings = [f"{name} ({'higher' if name == 'Cover' else 'lower'} is better)" for name in rows["metric"]]
    rows = rows.assign(metric=headings, x=rows["label" if rows["condition"].nunique() > 1 else "series"])
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "metric")))
    return lines(rows, look, "Score", "", spread="whiskers", joined=False)


VIEWS = {"metrics": metrics}
