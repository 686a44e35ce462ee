"""One metric of episodes, by run or by run and group; or every run's rates side by side."""

from typing import Any

import pandas as pd

from ...data.episodes import METRICS, RATES
from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..forms import fits_upright, grouped_bars
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import MOST_SERIES, Look
from ..pieces import Chart, Unit
from ..tables import fixed


def _of_metric(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    texts = rows[name].map(hundredths if METRICS[name].rate else fixed)
    return rows.assign(value=rows[name], low=rows[f"{name}_low"], high=rows[f"{name}_high"], text=texts)


def _chosen(result: Result, look: Look) -> tuple[pd.DataFrame, str, Unit]:
    options: Any = result.origin.options
    metric = METRICS[options.measure]
    title = metric.label if metric.rate else f"{metric.label} (lower is better)"
    return _of_metric(plotted(result, look), options.measure), title, "rate" if metric.rate else "number"


def _side_by_side(rows: pd.DataFrame, look: Look, title: str, unit: Unit) -> Chart:
    """Bars while runs can be told apart, and then a heat map."""
    rows = in_display_order(rows, look)
    runs, labels = rows["run"].nunique(), len(rows.drop_duplicates(["panel", "label"]))
    if runs <= MOST_SERIES and (runs < 3 or fits_upright(labels, runs, look)):
        return grouped_bars(rows.assign(series=rows["run"]), look, title, unit)
    if labels > max(20, runs):
        return heat_map(rows.assign(column=rows["run"]), look, title, unit=unit)
    across = {"column": rows["label"], "column_panel": rows["panel"]}
    return heat_map(rows.assign(label=rows["run"], panel="", **across), look, title, unit=unit)


def automatic(result: Result, look: Look) -> Chart:
    if "group" not in result.table:
        return dots(result, look)
    rows, title, unit = _chosen(result, look)
    rows = rows.assign(label=names(rows["group"], look), panel=panels(rows, look, ("benchmark", "within")))
    return _side_by_side(rows, look, title, unit)


def dots(result: Result, look: Look) -> Chart:
    rows, title, unit = _chosen(result, look)
    headings = panels(rows, look, ("benchmark", "condition", "within", "group"))
    return dot_intervals(rows.assign(label=names(rows["model"], look), panel=headings), look, title, unit)


def profile(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "within", "group")))
    shown = [name for name in RATES if rows[name].notna().any()] or ["sr"]
    long = pd.concat([_of_metric(rows, name).assign(label=METRICS[name].label) for name in shown], ignore_index=True)
    kept = ["model", "run", "colour", "panel", "label", "value", "low", "high", "text", "tip", "row"]
    return _side_by_side(long[kept], look, "Score", "rate")


VIEWS = {"auto": automatic, "dots": dots, "profile": profile}
