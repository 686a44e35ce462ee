"""The difference within each pair of groups: a list while it is short, then a matrix a run, then one for all runs."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ...stats.intervals import ALPHA
from ..dots import dot_intervals
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import Look
from ..pieces import Chart
from ..run_rows import with_p
from ..wins import wins

_MOST_LISTED = 30
_MOST_ROWS = 32  # of matrices, one below the other
_PANEL = ("benchmark", "within")


def automatic(result: Result, look: Look) -> Chart:
    square = len(result.table) > _MOST_LISTED and result.table["group_b"].nunique() > 2
    rows = len(
        result.table.drop_duplicates([key for key in (*_PANEL, "model", "condition", "group_a") if key in result.table])
    )
    several = len(result.table.drop_duplicates(["model", "condition"])) > 1
    return (forest if not square else summary if several and rows > _MOST_ROWS else matrix)(result, look)


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = in_display_order(plotted(result, look), look)
    headings = panels(rows, look, ("benchmark", "model", "condition", "within"))
    return rows.assign(panel=headings, value=rows["difference"], hollow=~(rows["p_adjusted"] < ALPHA))


def forest(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    pairs = zip(names(rows["group_a"], look), names(rows["group_b"], look), strict=True)
    rows = rows.assign(label=[f"{a} − {b}" for a, b in pairs])
    return dot_intervals(with_p(rows), look, "Difference in accuracy", "points", rule=0)


def matrix(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    texts = [
        hundredths(value, signed=True) + "*" * (not hollow) for value, hollow in rows[["value", "hollow"]].to_numpy()
    ]
    rows = rows.assign(label=names(rows["group_a"], look), column=names(rows["group_b"], look), text=texts)
    return heat_map(rows, look, "Row minus column", diverging=True, unit="points")


def summary(result: Result, look: Look) -> Chart:
    """For each ordered pair, the runs that are significantly better on the first."""
    rows = plotted(result, look)
    rows = rows.assign(panel=panels(rows, look, _PANEL), a=names(rows["group_a"], look), b=names(rows["group_b"], look))
    return wins(rows, look, "Runs significantly better on row than on column", "run")


VIEWS = {"auto": automatic, "forest": forest, "matrix": matrix, "summary": summary}
