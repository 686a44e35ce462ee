"""The difference within each pair of groups: a list while it is short, a matrix after that."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths, p_clause
from ...stats.intervals import ALPHA
from ..forms import Chart, dot_intervals, heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import Look

_MOST_LISTED = 30


def automatic(result: Result, look: Look) -> Chart:
    square = len(result.table) > _MOST_LISTED and result.table["group_b"].nunique() > 2
    return (matrix if square else forest)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = in_display_order(plotted(result, look), look)
    headings = panels(rows, look, ("benchmark", "model", "condition", "within"))
    return rows.assign(panel=headings, value=rows["difference"], hollow=~(rows["p_adjusted"] < ALPHA))


def forest(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    pairs = zip(names(rows["group_a"], look), names(rows["group_b"], look), strict=True)
    texts = [p_clause(p, "adj. p") + " *" * (p < ALPHA) for p in rows["p_adjusted"]]
    rows = rows.assign(label=[f"{a} − {b}" for a, b in pairs], text=texts)
    return dot_intervals(rows, look, "Difference in accuracy", "points", rule=0)


def matrix(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    texts = [
        hundredths(value, signed=True) + "*" * (not hollow) for value, hollow in rows[["value", "hollow"]].to_numpy()
    ]
    rows = rows.assign(label=names(rows["group_a"], look), column=names(rows["group_b"], look), text=texts)
    return heat_map(rows, look, "Row minus column", diverging=True, unit="points")


VIEWS = {"auto": automatic, "forest": forest, "matrix": matrix}
