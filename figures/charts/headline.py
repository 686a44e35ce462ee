"""Runs by the metrics that their benchmark's authors quote."""

import pandas as pd

from ...data.result import Result
from ..forms import bars
from ..labels import panels, plotted
from ..look import Look
from ..pieces import Chart

_MOST_METRICS = 3  # of one benchmark; the table has them all
_MARKS = {"differs": " (summary differs)", "summary only": " (as stated)"}


def main_metrics(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    places = rows.groupby("benchmark")["metric"].transform(lambda names: pd.factorize(names)[0])
    return _bars(rows[places < _MOST_METRICS], look)


def all_metrics(result: Result, look: Look) -> Chart:
    return _bars(plotted(result, look), look)


def _bars(rows: pd.DataFrame, look: Look) -> Chart:
    """Figures in unlike units share an axis only as shares of their own scales."""
    figures = rows["value"].fillna(rows["stated"])
    benchmarks = panels(rows, look, ("benchmark",))
    rows = rows.assign(
        label=rows["run"],
        panel=[" · ".join(filter(None, each)) for each in zip(benchmarks, rows["metric"], strict=True)],
        text=rows["text"] + rows["check"].map(_MARKS).fillna(""),
    )
    if (rows["most"] == 1).all():
        return bars(rows.assign(value=figures), look, "Score", "rate")
    if (rows["most"] > 1).all() or rows["most"].isna().all():
        return bars(rows.assign(value=figures), look, "Points" if rows["most"].notna().all() else "Score")
    scales = rows["most"].fillna(figures.abs().groupby(rows["panel"]).transform("max"))
    return bars(rows.assign(value=figures / scales), look, "Share of the metric's scale", "rate")


VIEWS = {"bars": main_metrics, "all": all_metrics}
