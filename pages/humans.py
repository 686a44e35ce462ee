"""Do models fail where people do?"""

import functools
from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import HUMANS, Run, run_key
from ..queries import (
    accuracy,
    error_consistency,
    human_bins,
    human_difficulty,
    human_gap,
    human_profile,
    humans,
    learning,
    surprises,
)
from ..queries.people import people_of, reference_for, selected_people
from .widgets import state
from .widgets.grouping import group_controls
from .widgets.links import row_filters, scored_filters
from .widgets.numbers import whole_number
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.view import View

_MODELS_ARE = {"all wrong": {"solved": (0, 0)}, "split": {"only": "disagree"}, "all right": {"solved": (100, 100)}}


def show(view: View) -> None:
    questions = {
        "correlation": ("Same items hard?", _correlation, True),
        "bins": ("By difficulty", _bins, True),
        "consistency": ("Same errors?", _consistency, True),
        "profile": ("Same profile?", _profile, bool(view.facets)),
        "gap": ("Same gaps?", _gap, bool(view.facets)),
        "surprises": ("Surprises", _surprises, True),
        "categories": ("By category", _categories, bool(view.facets)),
        "difficulty": ("Item difficulty", _difficulty, True),
        "learning": ("Learning", _learning, learning.needs.met(view.study, view.benchmark)),
    }
    offered = {name: label for name, (label, _, possible) in questions.items() if possible}
    first = "correlation" if any(not run.human for run in view.scope.runs) else "difficulty"
    questions[state.choose("Question", "ask", offered, first, buttons=True, label_visibility="collapsed")][1](view)


def _people(view: View, row: pd.Series) -> Run:
    run = next(run for run in view.all_runs if run.condition == row["condition"])
    return reference_for(view.study, run) or run


def _in_group(view: View, filters: dict[str, Any]) -> dict[str, Any]:
    """Browse must group the items as this view did."""
    chosen = view.selection
    grouping = {"by": chosen.by, "within": chosen.within or "-", "merge": chosen.merge, "cut": chosen.cut}
    return filters | grouping if filters["group"] else filters


def _beside_people(view: View, row: pd.Series) -> dict[str, Any]:
    """The items behind a row that people answered too, with their answers first."""
    people, filters = _people(view, row).key, _in_group(view, row_filters(row))
    span = [f"{100 * row[end]:.8g}" for end in ("least", "most")] if pd.notna(row.get("least")) else None
    runs = list(dict.fromkeys(filter(None, [people, filters["run"]])))
    return filters | {"run": None, "scored": runs, "pin": runs, "people": span, "among": people if span else None}


def _correlation(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = state.choose("Correlation", "correlation", {"pearson": "Pearson", "spearman": "Spearman"}, width=160)
        view = _split(view)
    show_result(view, humans(view.study, view.selection), kind, functools.partial(_beside_people, view))


def _split(view: View, together: bool = True) -> View:
    if not view.facets:
        return view
    names = ({"": "All items together"} if together else {}) | {
        name: view.study.display.name(name) for name in view.facets
    }
    return view.narrowed(by=state.choose("Split by", "split", names, width=200) or None)


def _bins(view: View) -> None:
    result = human_bins(view.study, view.selection, bins=whole_number("Bins", "people-bins", 2, 20, 5, width=160))
    show_result(view, result, link=functools.partial(_beside_people, view))


def _consistency(view: View) -> None:
    view = _split(view)
    show_result(view, error_consistency(view.study, view.selection), link=functools.partial(_beside_people, view))


def _profile(view: View) -> None:
    over = "groups"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(levels := [run.condition for run in people_of(view.study, view.benchmark)]) > 1:
            over = state.choose("Over", "over", {"groups": "Groups of items", "conditions": "Conditions"}, width=200)
        view = _split(view, together=False) if over == "groups" else view.narrowed(condition=levels)
    result = human_profile(view.study, view.selection, over=over)
    show_finding(result)
    if not result.table.empty:
        show_chart(view, result, link=lambda row: _in_group(view, scored_filters(row)), part="points")
        show_table(view, result, link=row_filters if over == "groups" else None)


def _gap(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = group_controls(view)
    show_result(view, human_gap(view.study, view.selection), link=functools.partial(_beside_people, view))


def _surprises(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        easy = whole_number("Easy from (% of people right)", "easy-from", 51, 100, 80, width=220)
        hard = whole_number("Hard up to (% of people right)", "hard-to", 0, 50, 20, width=220)
    result = surprises(view.study, view.selection, easy=easy, hard=hard)

    def cell(row: pd.Series) -> dict[str, Any]:
        ends = {"hard": (0, hard), "easy": (easy, 100), "in between": ((hard or 0) + 1e-3, (easy or 100) - 1e-3)}
        people = _people(view, row).key
        filters = {"pin": people, "among": people, "people": ends[row["people_find"]]} | _MODELS_ARE[row["models_are"]]
        return filters | ({"condition": row["condition"]} if len(view.selection.condition) > 1 else {})

    def item(row: pd.Series) -> dict[str, Any]:
        corner = ("easy", "all wrong") if row["passed"] == 0 else ("hard", "all right")
        named = pd.Series([row["condition"], *corner], ["condition", "people_find", "models_are"])
        return cell(named) | {"item": row["id"]}

    show_finding(result)
    if not result.table.empty:
        show_chart(view, result, link=cell)
    if not result.extras["items"].frame.empty:
        show_table(view, result, "items", item)


def _categories(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = group_controls(view)
    conditions = [run.condition for run in selected_people(view.scope)] if view.selection.condition else []
    view = view.narrowed(model=HUMANS, condition=conditions)
    show_result(view, accuracy(view.study, view.selection))


def _difficulty(view: View) -> None:
    view = _split(view)
    result = human_difficulty(view.study, view.selection)
    show_finding(result)
    if result.table.empty:
        return
    link = functools.partial(_beside_people, view)
    if view.selection.by:
        show_chart(view, result, "solved", link)
    else:
        show_chart(view, result, "distribution", link, "bins")
    show_table(view, result, link=link)


def _learning(view: View) -> None:
    first = whole_number("Only the first trials", "first-trials", 2, 1_000_000, width=200, placeholder="All")
    result = learning(view.study, view.selection, first=first)
    show_finding(result)
    if result.table.empty:
        return
    show_chart(view, result, "accuracy", None)
    show_table(view, result, link=lambda row: dict.fromkeys(("scored", "pin"), run_key(HUMANS, row["condition"])))
    if result.extras["trials"].frame["time"].notna().any():
        st.header("Response time")
        show_chart(view, result, "time", None)
    show_table(view, result, "trials", None)
