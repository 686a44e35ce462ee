"""Pictures and replies: a grid of items, or one of them."""

import dataclasses

import numpy as np
import pandas as pd
import streamlit as st

from ..data.catalog import Run
from ..data.result import Counts
from ..data.wording import count
from ..queries.browsing import ItemFilter, find_items
from ..queries.item_details import describe_items, item_number
from ..queries.needs import why_no_rows
from ..queries.reviews.counts import plus_reviews
from ..queries.reviews.reviewed import readable, without_exclusions
from .widgets import state
from .widgets.browsing.chosen import add_button, figure_buttons
from .widgets.browsing.item_filters import current_filter, filter_chips, filter_controls
from .widgets.browsing.item_grid import item_grid, page_of
from .widgets.browsing.item_view import item_view
from .widgets.browsing.review_list import stale_reviews, tag_filters
from .widgets.text import notice, say
from .widgets.view import View

_LIST = "browse-list"


def show(view: View) -> None:
    if not view.study.benchmarks[view.benchmark].items:
        notice("No items to browse", why_no_rows(view.study, view.benchmark).strip())
        return
    view, wanted = current_filter(view)
    keys = [*state.get_all("pin"), *wanted.right, *wanted.wrong]
    pinned = [run for key in dict.fromkeys(keys) for run in view.all_runs if run.key == key]
    if (name := state.get("item")) is not None:
        _one_item(view, _steady_list(view, wanted), name, pinned)
        return
    st.session_state.pop(_LIST, None)
    found = find_items(view.scope, wanted)
    filter_controls(view, wanted)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            say(_finding(found), "es-finding")
        filter_chips(view, wanted)
        st.space("stretch")
        choosing = state.switch("Choose for a figure", "choosing")
        figure_buttons(view, pinned)
    _review_summary(view, wanted)
    stale_reviews(view)
    if found.empty:
        notice("Nothing to show", "Remove a filter above, or one in the sidebar.")
    else:
        item_grid(view, found, pinned, choosing)


def _steady_list(view: View, wanted: ItemFilter) -> pd.DataFrame:
    """The list as it was when an item was opened. A review may move an item out of it, and Next must still go on."""
    key = (view.study.version, view.selection, wanted)
    if st.session_state.get(_LIST, (None,))[0] != key:
        st.session_state[_LIST] = key, find_items(view.scope, wanted)
    return st.session_state[_LIST][1]


def _review_summary(view: View, wanted: ItemFilter) -> None:
    counts = plus_reviews(view.scope, Counts())
    said = [f"{count(counts.overridden, 'verdict')} overridden"] * bool(counts.overridden)
    said += [f"{count(counts.excluded, 'item')} excluded"] * bool(counts.excluded)
    tagged = readable(view.study).tags or wanted.tag
    if said or tagged:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            with st.container(width="content"):
                say(f"Your reviews: {' and '.join(said)}{'.' * bool(said)}", "es-note")
            if tagged:
                tag_filters(view, set(find_items(view.scope, dataclasses.replace(wanted, tag=()))["item"].tolist()))


def _finding(found: pd.DataFrame) -> str:
    several = found[found["scored"] > 1]
    none, every = (several["passed"] == 0).sum(), (several["passed"] == several["scored"]).sum()
    said = [f"every run solves {every:,}"] * bool(every) + [f"no run solves {none:,}"] * bool(none)
    return f"{count(len(found), 'item')}{'; ' * bool(said)}{', and '.join(said)}."


def _one_item(view: View, found: pd.DataFrame, name: str, pinned: list[Run]) -> None:
    number = item_number(view.study, view.benchmark, name)
    place = next(iter(np.flatnonzero(found["item"] == number).tolist()), None)

    def step(label: str, icon: str, shortcut: str, to: int | None) -> None:
        if to is None or not 0 <= to < len(found):
            st.button(label, icon=icon, shortcut=shortcut, key=shortcut, disabled=True)
        else:
            changes = {"item": found["id"].iloc[to], "page": page_of(to)}
            st.button(label, icon=icon, shortcut=shortcut, key=shortcut, on_click=state.put, kwargs=changes)

    state.get("page")  # stays in the URL, for the way back
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("All items", icon=":material/grid_view:", shortcut="Esc", on_click=state.put, kwargs={"item": None})
        say(f"Item {name}" + ("" if place is None else f"  ·  {place + 1:,} of {len(found):,}"), "es-title")
        if number is not None:
            add_button(view, name)
            figure_buttons(view, pinned)
        step("Previous", ":material/chevron_left:", "Left", None if place is None else place - 1)
        step("Next", ":material/chevron_right:", "Right", 0 if place is None else place + 1)
    if number is None:
        notice("No such item", f"{view.study.display.name(view.benchmark)} has no item with the id {name}.")
    else:
        whole = view.narrowed(apply_reviews=without_exclusions(view.selection))
        item_view(whole, describe_items(view.study, [number])[0], pinned)
