"""Yes rate, F1, recall and unknown rate by run; the change in yes rate; and the confusion counts as shares."""

from collections.abc import Callable

import pandas as pd

from ...data.result import Result
from ..by_condition import by_model, changes, entities_apart, model_rows, rates
from ..forms import stacked_bars
from ..look import Look
from ..pieces import Chart, explained

_CELLS = {
    "tp": ("true yes", "#6FB3DE"),
    "fp": ("false yes", "#F0A860"),
    "unknown": ("unknown", "#B9BDC4"),
    "fn": ("false no", "#F8D9B0"),
    "tn": ("true no", "#C9E2F3"),
}


def _rate(name: str, title: str) -> Callable[[Result, Look], Chart]:
    def draw(result: Result, look: Look) -> Chart:
        rows = model_rows(result, look)
        rows = rows.assign(value=rows[name])
        if name == "yes_rate":
            return rates(entities_apart(rows, "clean_yes_rate"), look, title)
        defined = rows.groupby("condition")["value"].transform("count") > 0
        rows = rows[defined] if defined.any() else rows
        return explained(rates(rows.assign(low=float("nan"), high=float("nan")), look, title), intervals=False)

    return draw


def change(result: Result, look: Look) -> Chart:
    return changes(model_rows(result, look), look, "Change in yes rate from the clean run, on the same items")


def confusion(result: Result, look: Look) -> Chart:
    rows = by_model(model_rows(result, look), look)
    parts = [
        rows.assign(series=series, colour=colour, value=rows[name] / rows["n"], text=rows[name].map("{:,}".format))
        for name, (series, colour) in _CELLS.items()
        if name != "unknown" or rows[name].any()
    ]
    chart = stacked_bars(pd.concat(parts, ignore_index=True), look, "Share of answers")
    return explained(chart, "Numbers are counts.", intervals=False)


VIEWS = {
    "yes-rate": _rate("yes_rate", "Yes rate"),
    "changes": change,
    "confusion": confusion,
    "f1": _rate("f1", "F1"),
    "recall": _rate("recall", "Recall"),
    "unknown": _rate("unknown_rate", "Unknown rate"),
}
