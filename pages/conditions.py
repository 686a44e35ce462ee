"""What each intervention changed, and whether it closed the gap between two groups."""

from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..queries import conditions, gap
from ..queries.experiments import CHANGES, peers
from ..queries.grouping import REST
from .widgets import state
from .widgets.grouping import grouping_state, optional_groups, two_group_controls
from .widgets.links import row_filters
from .widgets.results import show_result, show_table
from .widgets.text import say
from .widgets.view import View

_QUESTIONS = {"changes": "What changed?", "gap": "Did the gap close?"}
_ROLES = {"all": "All conditions", "intervention": "Interventions", "control": "Controls"}
_CHARTS = {"auto": "Change", "bars": "Before and after", "flips": "Fixed and broke", "heatmap": "Heat map"}
_MARGINS = {"": "No margin", **{str(size): f"±{size} points" for size in (2, 5, 10, 15, 20)}}
_OPENS = {"fixed": "Fixed items", "broke": "Broken items", "shared": "All its items"}


def show(view: View) -> None:
    question = "changes"
    if gap.needs.met(view.study, view.benchmark):
        question = state.choose("Question", "question", _QUESTIONS, buttons=True, label_visibility="collapsed")
    (_changes if question == "changes" else _gap)(view)


def _changes(view: View) -> None:
    runs = [run for run in view.all_runs if run.role in ("baseline", *CHANGES) and run.metrics]
    others = {run.condition: view.study.display.name(run.condition) for run in runs if run.role != "upper bound"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = optional_groups(view)
        role = state.choose("Show", "role", _ROLES, width=160) if any(run.role == "control" for run in runs) else "all"
        own = {} if any(run in peers(view.study) for run in runs) else {"": "Its own baseline"}
        against = state.choose("Against", "against", own | others, width=220) or None
        chart = state.choose("Chart", "chart", _CHARTS, width=170)
        opens = state.choose("A click opens", "opens", _OPENS, width=160)
    result = conditions(view.study, view.selection, role=role, against=against)

    def link(row: pd.Series) -> dict[str, Any]:
        after, before = (run_key(row["model"], row[key]) for key in ("condition", "baseline"))
        sides = {"fixed": {"right": after, "wrong": before}, "broke": {"right": before, "wrong": after}}
        items = sides.get(opens, {"run": [before, after]})
        return row_filters(row) | {"run": None, "pin": [before, after]} | items | grouping_state(view)

    show_result(view, result, chart, link)
    if not result.extras["recovery"].frame.empty:
        st.header("Recovery on retry")
        say("Of the items that were wrong at baseline and retried. Any second try recovers some.", "es-note")
        show_table(view, result, "recovery", _recovered)


def _recovered(row: pd.Series) -> dict[str, Any]:
    run = run_key(row["model"], row["condition"])
    return {"right": run, "wrong": run_key(row["model"], row["baseline"]), "pin": run}


def _gap(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view, between = two_group_controls(view)
        hold = state.switch("Hold the second group at baseline", "hold")
        margin = state.choose("Test for a gap within", "margin", _MARGINS, width=170)
    result = gap(view.study, view.selection, between=between, hold=hold, margin=float(margin) if margin else None)

    def link(row: pd.Series) -> dict[str, Any]:
        run = run_key(row["model"], row["condition"])
        groups = [] if row["group_b"] == REST else [row["group_a"], row["group_b"]]
        return {"run": run, "pin": run, "group": groups} | grouping_state(view)

    show_result(view, result, link=link)
