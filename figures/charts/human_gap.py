"""A model's gap between groups minus people's: a list while it is short, a heat map after that."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..heat import heat_map
from ..labels import names
from ..look import Look
from ..pieces import Chart
from ..run_rows import run_rows, tested

_MOST_LISTED = 20
_TITLE = "Model's gap minus people's"


def automatic(result: Result, look: Look) -> Chart:
    return (forest if len(result.table) <= _MOST_LISTED else heat)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = tested(run_rows(result, look, keys=["within"]), "difference")
    gaps = zip(names(rows["group_a"], look), names(rows["group_b"], look), strict=True)
    return rows.assign(gap=[f"{a} − {b}" for a, b in gaps])


def forest(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    headings = [": ".join(filter(None, pair)) for pair in zip(rows["panel"], rows["gap"], strict=True)]
    return dot_intervals(rows.assign(panel=headings), look, _TITLE, "points", rule=0)


def heat(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    texts = [hundredths(value, True) + "*" * (not hollow) for value, hollow in rows[["value", "hollow"]].to_numpy()]
    return heat_map(rows.assign(label=rows["gap"], column=rows["run"], text=texts), look, _TITLE, True, "points")


VIEWS = {"auto": automatic, "forest": forest, "heatmap": heat}
