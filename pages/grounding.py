"""Does the model look? Degraded and missing pictures, hidden entities, and what happens inside."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ..data.catalog import run_key
from ..data.interventions import ENTITY_KINDS
from ..data.mme import PART_OF
from ..data.result import Result
from ..data.totals import AMBER
from ..data.wording import count
from ..figures.charts.layers import MEASURES
from ..queries import amber, degradation, layers, margins, mme, no_image, target_rank, unpaired, yes_no
from ..queries.answers import items_in_cell
from ..queries.interventions import treatments
from .widgets import state
from .widgets.downloads import table_downloads
from .widgets.grouping import grouping_state
from .widgets.links import open_items, row_filters
from .widgets.results import Link, show_chart, show_finding, show_result, show_table
from .widgets.table import table_widget
from .widgets.text import say
from .widgets.view import View

_MOST_LINKED = 1500  # ids in an address
_ALL, _NO_GROUPS = "all", "-"


def show(view: View) -> None:
    if not state.get_all("condition"):  # other pages open on the baselines
        view = view.narrowed(condition=())
    offered = {name: label for name, (label, each, _) in _TOPICS.items() if each.needs.met(view.study, view.benchmark)}
    kinds = {each.kind for run in view.all_runs if (each := treatments(view.study)[run.run]).clean}
    if "yes-no" in offered and kinds and kinds <= set(ENTITY_KINDS):  # the yes rate is what such a study is about
        offered = {"yes-no": offered["yes-no"]} | offered
    topic = state.choose("Topic", "topic", offered, buttons=True, label_visibility="collapsed")
    _TOPICS[topic][2](view)


def _controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _chart(topic: str, charts: dict[str, str]) -> str:
    return state.choose("Chart", f"{topic}-chart", charts, width=220)


def _grouped(view: View) -> View:
    names = {name: view.study.display.name(name) for name, facet in view.facets.items() if not facet.continuous}
    by = state.choose("Group by", "split", {_NO_GROUPS: "No groups", **names}, width=180) if names else _NO_GROUPS
    return view if by == _NO_GROUPS else view.narrowed(by=by)


def _chance() -> dict[str, Any]:
    typed = state.type_in("Chance, as a fraction", "chance", placeholder="From the options", width=180)
    return {"chance": typed.strip().replace(",", ".") or None}


def _has_items(view: View) -> bool:
    return view.study.benchmarks[view.benchmark].items > 0


def _link(view: View, opens: str = _ALL) -> Link | None:
    """To a row's items, with its run and its clean run pinned; or only to those that it lost, or gained."""

    def filters(row: pd.Series) -> dict[str, Any]:
        own = run_key(row["model"], row["condition"])
        clean = next(treatments(view.study)[run.run].clean for run in view.all_runs if run.key == own)
        found = row_filters(row) | grouping_state(view) | {"pin": [clean.key, own] if clean else own}
        if opens in ("lost", "gained") and clean:
            return found | dict(zip(("right", "wrong"), (clean.key, own)[:: 1 if opens == "lost" else -1], strict=True))
        return found | ({opens: own} if opens in ("right", "wrong") else {})

    return filters if _has_items(view) else None


def _opens(view: View, topic: str, choices: dict[str, str]) -> str:
    choices = {_ALL: "All its items", **choices}
    return state.choose("A click opens", f"{topic}-opens", choices, width=220) if _has_items(view) else _ALL


def _degradation(view: View) -> None:
    with _controls():
        chart = _chart("degradation", {"curves": "By severity", "bars": "By condition", "changes": "Change from clean"})
        view, options = _grouped(view), _chance()
        choices = {"lost": "Right only when clean", "gained": "Right only when degraded", "right": "Right answers"}
        opens = _opens(view, "degradation", choices)
    show_result(view, degradation(view.study, view.selection, **options), chart, _link(view, opens))


def _no_image(view: View) -> None:
    with _controls():
        chart = _chart("no-image", {"kept": "Score kept", "accuracy": "With and without"})
        view, options = _grouped(view), _chance()
    result = no_image(view.study, view.selection, **options)
    show_result(view, result, chart, _link(view, "right"))
    if len(result.extras["items"].frame):
        _unseen_items(view, result)


def _unseen_items(view: View, result: Result) -> None:
    items = result.extras["items"]
    st.header("Items answered rightly without a picture")
    say(f"{count(len(items.frame), 'item')}. Those that every model gets right may not test vision.", "es-note")
    row = table_widget(items, view.study.display, "unseen", True)
    keys = list(dict.fromkeys(map(run_key, result.table["model"], result.table["condition"])))
    with st.container(horizontal=True, vertical_alignment="center"):
        say("Click a row to open its item.", "es-note")
        if st.button("Browse those that all get right", icon=":material/photo_library:", type="tertiary"):
            open_items(right=keys, pin=keys)
        table_downloads(view, result, "items", "unseen")
    if row is not None:
        open_items(item=items.frame["id"].iloc[row], pin=keys)


def _yes_no(view: View) -> None:
    charts = {"yes-rate": "Yes rate", "changes": "Change from clean", "confusion": "Confusion counts"}
    charts |= {"f1": "F1", "recall": "Recall", "unknown": "Unknown rate"}
    cells = {"tp": "True yeses", "fp": "False yeses", "tn": "True noes", "fn": "False noes", "unknown": "Unknowns"}
    if not any(treatments(view.study)[run.run].clean for run in view.all_runs):
        del charts["changes"]
    with _controls():
        chart, view, opens = _chart("yes-no", charts), _grouped(view), _opens(view, "yes-no", cells)
        shared = (
            _has_items(view) and len(view.all_runs) > 1 and state.switch("Only items that all runs share", "shared")
        )
    link = _link(view)

    def in_cell(row: pd.Series) -> dict[str, Any]:
        assert link is not None
        run = next(run for run in view.all_runs if run.key == run_key(row["model"], row["condition"]))
        ids = items_in_cell(view.scope, run, opens, shared)
        verdict = "right" if opens in ("tp", "tn") else "wrong"
        if 0 < len(ids) <= _MOST_LINKED:
            return link(row) | {"id": ids}
        if not ids:
            return link(row) | {"right": run.key, "wrong": run.key}  # no item is both
        st.toast(f"There are too many to list alone, so all {verdict} answers are shown.")
        return link(row) | {verdict: run.key}

    result = yes_no(view.study, view.selection, shared=shared)
    show_result(view, result, chart, link if opens == _ALL else in_cell)
    if "means" in result.extras and not result.table.empty:
        with st.expander("Mean of groups"):
            show_table(view, result, "means", None)


def _mme(view: View) -> None:
    def link(row: pd.Series) -> dict[str, Any]:
        names = view.facets["category"].values
        group = [name for name in names if row["group"] in (name, PART_OF[name.lower()])]
        return row_filters(row) | {"group": group} | grouping_state(view.narrowed(by="category"))

    chart = _chart("mme", {"sums": "Perception and cognition", "subtasks": "Subtasks"})
    show_result(view, mme(view.study, view.selection), chart, link)


def _amber(view: View) -> None:
    result = amber(view.study, view.selection)
    show_result(view, result, _chart("amber", {"metrics": "All four", **{name.lower(): name for name in AMBER}}), None)
    if (result.table["splits"] > 1).any():
        with st.expander("With intervals"):
            show_table(view, result, "intervals", None)


def _margins(view: View) -> None:
    with _controls():
        chart = _chart(
            "margins", {"quartiles": "Quartiles", "distributions": "Distributions", "shifts": "Paired shifts"}
        )
        truth = state.choose(
            "Questions", "truth", {"yes": "Whose answer is yes", "no": "Whose answer is no", "any": "All"}, width=220
        )
        view = _grouped(view)
    result = margins(view.study, view.selection, truth=truth)
    show_finding(result)
    if not result.table.empty:
        show_chart(view, result, chart, _link(view), "bins" if chart == "distributions" else None)
        show_table(view, result, link=_link(view))


def _ranks(view: View) -> None:
    with _controls():
        chart, view = _chart("ranks", {"mrr": "Mean reciprocal rank", "median": "Median rank"}), _grouped(view)
    show_result(view, target_rank(view.study, view.selection), chart, _link(view))


def _layers(view: View) -> None:
    result = layers(view.study, view.selection)
    titles = {
        "similarity": "Block similarity",
        "gap": "Inter minus intra",
        "compactness": "Compactness",
        "rank": "Effective rank",
    }
    charts = {name: title for name, title in titles.items() if result.table["measure"].isin(MEASURES[name]).any()}
    charts |= {"blocks": "Block by block"} if "blocks" in result.extras else {}
    show_result(view, result, _chart("layers", charts) if charts else None, None)


def _unpaired(view: View) -> None:
    with _controls():
        view = _grouped(view)
    show_result(view, unpaired(view.study, view.selection), link=None)


_TOPICS: dict[str, tuple[str, Any, Callable[[View], None]]] = {
    "degradation": ("Degraded pictures", degradation, _degradation),
    "no-image": ("No picture", no_image, _no_image),
    "mme": ("MME", mme, _mme),
    "yes-no": ("Yes and no", yes_no, _yes_no),
    "amber": ("AMBER", amber, _amber),
    "margins": ("Margins", margins, _margins),
    "ranks": ("Target rank", target_rank, _ranks),
    "layers": ("Layers", layers, _layers),
    "unpaired": ("Models compared", unpaired, _unpaired),
}
