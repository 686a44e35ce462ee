"""Two runs on their shared items, and every pair at once."""

import functools
from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import Run, run_key
from ..data.result import Result
from ..data.wording import percent
from ..queries import accuracy, compare
from ..queries.analyses.compare import CompareOptions
from ..stats.intervals import ALPHA
from .widgets import state
from .widgets.grouping import group_controls
from .widgets.links import open_items
from .widgets.results import Link, show_chart, show_finding, show_result, show_table
from .widgets.text import plain, say
from .widgets.view import View

_QUESTIONS = {"two": "Two runs", "all": "All pairs"}
_USUAL_GAP = 2.0  # points; where nothing is significant, the finding says how many items it would need


def show(view: View) -> None:
    question = state.choose("Question", "pairs", _QUESTIONS, buttons=True, label_visibility="collapsed")
    (_two_runs if question == "two" else _all_pairs)(view)


def _planned(view: View, options: dict[str, Any]) -> Result:
    result = compare(view.study, view.selection, **options)
    if options["gap"] is None and result.table["p_adjusted"].min() >= ALPHA:
        return compare(view.study, view.selection, **options | {"gap": _USUAL_GAP})
    return result


def _all_pairs(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = _planning()
    result = _planned(view, options)
    show_finding(result)
    if not result.table.empty:
        say("Each gap is the first run, or the row, minus the other.", "es-note")
        show_chart(view, result, link=_shared_items(view))
        show_table(view, result, link=_shared_items(view))


def _two_runs(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        a, b = _chosen_runs(view)
        options = _planning() | {"pair": (a.key, b.key)}
    models, conditions = (list(dict.fromkeys(each)) for each in ((a.model, b.model), (a.condition, b.condition)))
    both, link = view.narrowed(model=models, condition=conditions), _shared_items(view)
    result = _planned(both, options)
    show_finding(result)
    if result.table.empty:
        return
    row = result.table.iloc[0]
    if row["n"]:
        _four_cells(view, a, b, row)
    _left_out(view, both, result, a, b)
    if view.facets and row["n"]:
        st.header("Where the gap lies")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            both = group_controls(both)
        show_result(both, compare(both.study, both.selection, **options), link=link)
    elif row["n"]:
        show_chart(both, result, link=link)
        show_table(both, result, link=link)


def _chosen_runs(view: View) -> tuple[Run, Run]:
    """Any two of the benchmark's runs; by default, the two best of the selected models."""
    runs = {run.key: run for run in view.all_runs}
    table = accuracy(view.study, view.selection).table
    best = sorted(map(run_key, table["model"], table["condition"]), key=lambda key: runs[key].human)
    kin = [key for key, run in runs.items() if best and run.model == runs[best[0]].model]
    defaults, choices = [*best, *kin, *runs], view.run_choices(view.all_runs)
    a = state.choose("Run A", "a", choices, defaults[0], width=240)
    del choices[a]
    b = state.choose("Run B", "b", choices, next(key for key in defaults if key != a), width=240)
    return runs[a], runs[b]


def _planning() -> dict[str, Any]:
    return {
        "margin": _points("Equivalence margin", "margin", "Test whether the gap is smaller than this many points."),
        "gap": _points("Gap to plan for", "gap", "Work out how many items a gap of this many points would need."),
    }


def _points(label: str, name: str, explanation: str) -> float | None:
    least, most = 0.01, 99.0
    given = getattr(state.read_options(CompareOptions(), [name]), name)
    value = given if given is not None and least <= given <= most else None
    field = functools.partial(st.number_input, min_value=least, max_value=most, value=None, step=0.5, format="%g")
    more = {"help": explanation, "placeholder": "points", "width": 165}
    return state.bound(field, label, name, value, lambda number: state.put(**{name: number}), **more)


def _showing(view: View, *runs: Run) -> dict[str, Any]:
    """Browse lists the selected runs' items, so a link adds these runs to the filters if they are not selected."""
    filters: dict[str, Any] = {"pin": [run.key for run in runs]}
    for field in ("model", "condition"):
        selected, needed = getattr(view.selection, field), [getattr(run, field) for run in runs]
        if selected and not set(needed) <= set(selected):
            filters[field] = list(dict.fromkeys([*selected, *needed]))
    return filters


def _shared_items(view: View) -> Link:
    runs = {run.key: run for run in view.all_runs}

    def link(row: pd.Series) -> dict[str, Any]:
        keys = [run_key(row[f"model_{side}"], row[f"condition_{side}"]) for side in "ab"]
        groups = {"group": row.get("group"), "panel": row.get("within")}
        return _showing(view, *(runs[key] for key in keys)) | groups | {"scored": keys}

    return link


def _four_cells(view: View, a: Run, b: Run, row: pd.Series) -> None:
    cells = {
        "both": ("Both right", [a, b], []),
        "only_a": (f"Only {view.study.label(a)} right", [a], [b]),
        "only_b": (f"Only {view.study.label(b)} right", [b], [a]),
        "neither": ("Both wrong", [], [a, b]),
    }
    for column, (name, (title, right, wrong)) in zip(st.columns(4), cells.items(), strict=True):
        with column.container(border=True, height="stretch", gap="xsmall", vertical_alignment="distribute"):
            say(title, "es-note")
            say(f"{row[name]:,} ({percent(row[name] / row['n'])})", "es-finding")
            if st.button(
                "Open items",
                key=f"cell-{name}",
                icon=":material/photo_library:",
                type="tertiary",
                disabled=not row[name],
            ):
                open_items(right=[run.key for run in right], wrong=[run.key for run in wrong], **_showing(view, a, b))


def _left_out(view: View, both: View, result: Result, a: Run, b: Run) -> None:
    for part, table in result.extras.items():
        icon = ":material/warning:" if part == "reworded" else None
        with st.expander(plain(f"{table.title} ({len(table.frame):,})"), icon=icon):
            show_table(both, result, part, lambda row: _showing(view, a, b) | {"id": row["id"]})
