"""Whether the judges agree, whether it matters, and whether one favours its own model."""

import functools
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..queries import judge_rules, judges, self_preference
from ..queries.analyses.self_preference import others_of
from .widgets import state
from .widgets.links import open_items, row_filters, scored_filters
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.view import View

_QUESTIONS = {"agreement": "Do they agree?", "ranking": "Does the ranking change?", "own": "Do they favour their own?"}


def show(view: View) -> None:
    question = state.choose("Question", "ask", _QUESTIONS, buttons=True, label_visibility="collapsed")
    if question == "agreement":
        _agreement(view)
    elif question == "ranking":
        show_result(view, judge_rules(view.study, view.selection), link=_under_rule)
    else:
        _own_model(view)


def _disagreements(row: pd.Series) -> dict[str, Any]:
    """Browse finds disagreements among the selected runs, so the link selects this one alone."""
    named = [row["judge_a"], row["judge_b"]]
    return row_filters(row) | {"only": "judges", "judges": named, "model": row["model"], "condition": row["condition"]}


def _under_rule(row: pd.Series) -> dict[str, Any]:
    return scored_filters(row) | {"rule": row["judge"]}


def _compared(view: View, own: Sequence[str], row: pd.Series) -> dict[str, Any]:
    run = next(run for run in view.all_runs if run.key == run_key(row["model"], row["condition"]))
    others = [other.key for other in others_of(view.scope, tuple(own), row["judge"], run)]
    return row_filters(row) | {"judges": row["judge"], "beside": others}


def _agreement(view: View) -> None:
    result = judges(view.study, view.selection)
    show_finding(result)
    if result.table.empty:
        return
    if st.button("Open all disagreements", icon=":material/photo_library:"):
        open_items(only="judges")
    show_chart(view, result, link=_disagreements)
    show_table(view, result, link=_disagreements)


def _own_model(view: View) -> None:
    name = view.study.display.name
    runs = [run for run in view.scope.runs if len(run.judges) > 1 and not run.human]
    choices = {f"{judge}={run.model}": f"{name(judge)} is {name(run.model)}" for run in runs for judge in run.judges}
    own = state.choose_many("Judges' own models", "own", choices, placeholder="Matched by name", width=480)
    show_result(
        view, self_preference(view.study, view.selection, own=own), link=functools.partial(_compared, view, own)
    )
