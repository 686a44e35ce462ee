"""Mean reciprocal rank, or the median rank."""

from ...data.result import Result
from ..by_condition import by_model, model_rows, rates
from ..forms import bars
from ..look import Look
from ..pieces import Chart


def reciprocal(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).rename(columns={"mrr": "value", "mrr_text": "text"})
    return rates(rows, look, "Mean reciprocal rank", "number")


def median(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).dropna(subset="median_rank").rename(columns={"median_rank": "value"})
    rows = by_model(rows, look).assign(text=rows["value"].map("{:,g}".format))
    return bars(rows, look, "Median rank of the target (1 is best)")


VIEWS = {"mrr": reciprocal, "median": median}
