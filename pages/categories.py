"""Accuracy by category, and whether the categories really differ."""

import functools
from typing import Any

import pandas as pd
import streamlit as st

from ..queries import accuracy, contrasts, independence
from ..queries.grouping import REST
from .widgets import state
from .widgets.grouping import group_controls
from .widgets.links import scored_filters
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.text import say
from .widgets.view import View

_QUESTIONS = {"accuracy": "Accuracy", "independence": "Do they differ?", "contrasts": "Which two differ?"}
_CHARTS = {"auto": "Best fit", "bars": "Grouped bars", "heatmap": "Heat map"}


def show(view: View) -> None:
    question = state.choose("Question", "question", _QUESTIONS, buttons=True, label_visibility="collapsed")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = group_controls(view)
        chart = state.choose("Chart", "chart", _CHARTS, width=160) if question == "accuracy" else None
        if question == "contrasts" and (runs := view.scope.runs):
            key = state.choose("Run", "of", view.run_choices(sorted(runs, key=lambda run: run.human)), width=260)
            run = next(run for run in runs if run.key == key)
            view = view.narrowed(model=run.model, condition=run.condition)
    if question == "accuracy":
        _accuracy(view, chart)
    elif question == "independence":
        _independence(view)
    else:
        show_result(view, contrasts(view.study, view.selection), link=scored_filters)


def _accuracy(view: View, chart: str | None) -> None:
    result = accuracy(view.study, view.selection)
    show_result(view, result, chart)
    if (result.extras["means"].frame["models"] > 1).any():
        with st.expander("Mean of models"):
            say(
                "The unweighted mean of the models' accuracies. It describes; it has no interval and no test.",
                "es-note",
            )
            show_table(view, result, "means")


def _independence(view: View) -> None:
    result = independence(view.study, view.selection)
    show_finding(result)
    if result.table.empty:
        return
    link = functools.partial(_tested, view)
    show_chart(view, result, link=link)
    show_table(view, result, link=link)
    st.header("Which categories stand out")
    say("Adjusted residuals: above 0, a run is right more often there than elsewhere; past ±2, notably so.", "es-note")
    show_chart(view, result, "residuals", scored_filters, "residuals")


def _tested(view: View, row: pd.Series) -> dict[str, Any]:
    """A test of all groups, or of one against the rest, reads every item that has a value."""
    grouping = view.scope.by
    assert grouping is not None
    return scored_filters(row) | {"group": [row["group"], REST] if "group" in row else grouping.labels}
