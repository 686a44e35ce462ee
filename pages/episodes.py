"""Agents on virtual devices: their scores, the kinds of error they make, and what more steps would buy."""

from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..data.episodes import METRICS
from ..queries import episode_budget, episode_errors, episodes
from ..queries.episode_values import ERROR_TYPES, PATH_LENGTHS, Episodes
from .widgets import state
from .widgets.grouping import grouping_state
from .widgets.links import row_filters
from .widgets.results import show_chart, show_result, show_table
from .widgets.text import say
from .widgets.view import View

_NO_GROUPS = "-"
_MOST_LINKED = 100  # episodes; their ids stand in the URL


def show(view: View) -> None:
    questions = {"scores": "Scores"}
    for name, title, need in (("errors", "Error types", ERROR_TYPES), ("budget", "Step budget", PATH_LENGTHS)):
        questions |= {name: title} if need.met(view.study, view.benchmark) else {}
    question = state.choose("Question", "episodes", questions, buttons=True, label_visibility="collapsed")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        facets = {name: view.study.display.name(name) for name in view.facets}
        by = state.choose("Group by", "split", {_NO_GROUPS: "All episodes", **facets}, width=200)
    view = view if by == _NO_GROUPS else view.narrowed(by=by)
    {"scores": _scores, "errors": _errors, "budget": _budget}[question](view, controls)


def _link(view: View, row: pd.Series) -> dict[str, Any]:
    return row_filters(row) | grouping_state(view) | {"replay": run_key(row["model"], row["condition"])}


def _scores(view: View, controls: Any) -> None:
    with controls:
        choices = {name: f"{metric.label}: {metric.meaning}" for name, metric in METRICS.items()}
        measure = state.choose("Metric", "measure", choices, width=320)
        profile = not view.selection.by and state.switch("Draw all rates", "profile")
        pooled = state.switch("Pool steps", "pooled", help="EIR, TIR and EER as shares of all steps, not episode means")
        shared = state.switch("Same episodes", "shared", help="Only the episodes that every selected run played")
    result = episodes(view.study, view.selection, measure=measure, pooled=pooled, shared=shared)
    show_result(view, result, "profile" if profile else None, lambda row: _link(view, row))
    if not result.table.empty:
        with st.expander("Every metric with its interval"):
            show_table(view, result, "intervals", lambda row: _link(view, row))
        say("; ".join(f"{metric.label}: {metric.meaning}" for metric in METRICS.values()) + ".", "es-note")


def _errors(view: View, _: Any) -> None:
    def link(row: pd.Series) -> dict[str, Any]:
        run = next(run for run in view.all_runs if run.key == run_key(row["model"], row["condition"]))
        played = Episodes(view.scope, ERROR_TYPES)
        ids = played.most_often(row["kind"], run, _MOST_LINKED, row.get("group"), row.get("within"))
        return _link(view, row) | {"id": ids or ["(none)"]}

    result = episode_errors(view.study, view.selection)
    show_result(view, result, link=link)
    say(f"A click opens the episodes that have most such steps, up to {_MOST_LINKED}.", "es-note")
    if not result.part("switches").frame.empty:
        st.header("What view switches do")
        say("P: the component that the goal needs is in sight. N: it is not. Before the switch, then after.", "es-note")
        show_chart(view, result, "switches", link, part="switches")
        with st.expander("View switches as a table"):
            show_table(view, result, "switches", link)


def _budget(view: View, controls: Any) -> None:
    with controls:
        chart = state.choose("Show", "curve", {"success": "Success rate", "gain": "Gain over a budget of 2"}, width=240)
    show_result(view, episode_budget(view.study, view.selection), chart, lambda row: _link(view, row))
