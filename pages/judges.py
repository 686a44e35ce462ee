"""Whether the judges agree, whether it matters, and whether one favours its own model."""

from typing import Any

import pandas as pd
import streamlit as st

from ..queries import judge_rules, judges, self_preference
from .widgets import state
from .widgets.links import open_items, row_filters
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.view import View

_QUESTIONS = {"agreement": "Do they agree?", "ranking": "Does the ranking change?", "own": "Do they favour their own?"}


def show(view: View) -> None:
    question = state.choose("Question", "ask", _QUESTIONS, buttons=True, label_visibility="collapsed")
    if question == "agreement":
        _agreement(view)
    elif question == "ranking":
        show_result(view, judge_rules(view.study, view.selection), link=_disagreements)
    else:
        _own_model(view)


def _disagreements(row: pd.Series) -> dict[str, Any]:
    """Browse finds disagreements among the selected runs, so the link selects this one alone."""
    named = [row[key] for key in ("judge_a", "judge_b") if key in row]
    return row_filters(row) | {"only": "judges", "judges": named, "model": row["model"], "condition": row["condition"]}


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
    show_result(view, self_preference(view.study, view.selection, own=own), link=_disagreements)
