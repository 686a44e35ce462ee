"""The share of the above-chance score that needs no picture; or accuracy with and without one."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ..by_condition import PLACE, model_rows
from ..dots import dot_intervals
from ..forms import grouped_bars
from ..labels import panels
from ..look import ACCENT, GREY, Look
from ..pieces import Chart


def kept(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    if rows["retained"].isna().all():
        return accuracy(result, look)
    rows = rows.assign(value=rows["retained"], low=rows["retained_low"], high=rows["retained_high"])
    rows = rows.assign(label=rows["run"], panel=panels(rows, look, PLACE), text=rows["value"].map(hundredths))
    return dot_intervals(rows, look, "Above-chance score kept without a picture", rule=0)


def accuracy(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    rows = rows.assign(label=rows["run"], panel=panels(rows, look, PLACE))
    seeing = rows.assign(series="with the picture", colour=GREY, value=rows["clean"], low=None, high=None, row=-1)
    both = pd.concat([seeing, rows.assign(series="without", colour=ACCENT, value=rows["accuracy"])], ignore_index=True)
    chances = rows["chance"].round(3).unique()
    return grouped_bars(both, look, "Accuracy", references={"chance": chances[0]} if len(chances) == 1 else None)


VIEWS = {"kept": kept, "accuracy": accuracy}
