"""Why do models fail? Probes of each step, and what the tools were used for."""

from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..data.result import Result
from ..data.wording import listing, percent
from ..queries import stages, tools
from ..queries.analyses.stages import RIGHT, WRONG, failures_only
from ..queries.analyses.tools import Options, ids_behind
from .widgets import state
from .widgets.links import row_filters
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.text import say
from .widgets.view import View

_MOST_IDS = 1000  # they stand in the URL
_CALLS = {"logged": "Every logged call", "executed": "Only calls that ran"}
_CHARTS = {"accuracy": "Accuracy", "answers": "Right and wrong"}


def show(view: View) -> None:
    offered = (("stages", "Where does it fail?", stages), ("tools", "Do tools help?", tools))
    questions = {name: text for name, text, each in offered if each.needs.met(view.study, view.benchmark)}
    question = next(iter(questions))
    if len(questions) > 1:
        question = state.choose("Question", "question", questions, buttons=True, label_visibility="collapsed")
    (_stages if question == "stages" else _tools)(view)


def _stages(view: View) -> None:
    result = stages(view.study, view.selection)
    baselines = {run.key: run_key(run.model, run.baseline) for run in view.all_runs if run.baseline}

    def link(row: pd.Series) -> dict[str, Any]:
        probe = run_key(row["model"], row["condition"])
        outcome = {row["baseline"]: baselines[probe]} if row.get("baseline") in (RIGHT, WRONG) else {}
        return {"run": probe, "pin": [probe, *filter(None, [baselines.get(probe)])]} | outcome

    show_finding(result)
    if result.table.empty:
        return
    show_chart(view, result, link=link)
    if not result.extras["tests"].frame.empty:
        show_table(view, result, "tests", link)
    _failure_rates(view, result)
    st.header("Every pass rate")
    show_table(view, result, link=link)
    if (result.extras["means"].frame["models"] > 1).any():
        with st.expander("Mean of models"):
            say("The unweighted mean of the models' pass rates. It has no interval and no test.", "es-note")
            show_table(view, result, "means", None)


def _failure_rates(view: View, result: Result) -> None:
    name = view.study.display.name
    rows = failures_only(result.table)
    if not rows.empty:
        st.header("Probes of failures only")
    for condition, own in rows.groupby("condition", sort=False):
        rates = (
            f"{percent(row['failure'])} of {row['n']:,} for {name(row['model'])}" for row in own.to_dict("records")
        )
        say(f"Of the items that a model got wrong, it also fails the {name(str(condition))} on {listing(rates, 12)}.")


def _tools(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        counted = state.choose("Count", "calls", _CALLS, width=200)
        chart = state.choose("Chart", "chart", _CHARTS, width=170)
    result = tools(view.study, view.selection, calls=counted)
    options = result.origin.options
    assert isinstance(options, Options)

    def link(row: pd.Series) -> dict[str, Any]:
        ids = ids_behind(view.scope, options, row)
        if len(ids) > _MOST_IDS:
            st.toast(f"Showing the first {_MOST_IDS:,} of its {len(ids):,} items.")
        return row_filters(row) | {"id": ids[:_MOST_IDS]}

    show_result(view, result, chart, link)
    if not result.extras["tests"].frame.empty:
        st.header("Calls when right and when wrong")
        show_table(view, result, "tests")
    if not result.extras["mix"].frame.empty:
        st.header("Which tools")
        show_chart(view, result, "mix", link, part="mix")
        show_table(view, result, "mix", link)
