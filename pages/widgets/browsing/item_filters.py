"""Browse's own filters."""

import dataclasses
from collections.abc import Iterable, Sequence

import streamlit as st

from ....data.wording import listing
from ....queries.browsing import ItemFilter
from ....queries.counting import UNIT_NAMES
from .. import state
from ..grouping import grouped
from ..text import plain
from ..view import View

_PLACE = ("item", "page")
_ONLY = {
    "all": "All items",
    "disagree": "Runs disagree",
    "judges": "Judges disagree",
    "unscored": "Has an unscored reply",
    "reviewed": "Has a review",
    "overridden": "Has your verdict",
    "excluded": "Excluded",
}
_SORT = {"pictures": "Pictures first", "hardest": "Hardest first", "easiest": "Easiest first"}


def current_filter(view: View) -> tuple[View, ItemFilter]:
    """The filter that the state holds, and the view grouped as that filter needs."""
    wanted = state.read_options(ItemFilter())
    keys = {run.key for run in view.all_runs}
    known = {
        name: tuple(key for key in getattr(wanted, name) if key in keys) for name in ("run", "scored", "right", "wrong")
    }
    wanted = dataclasses.replace(wanted, **known)
    return grouped(view) if (wanted.group or wanted.panel) and view.facets else view, wanted


def filter_controls(view: View, wanted: ItemFilter) -> None:
    runs = view.run_choices(view.all_runs)
    only = {
        key: text for key, text in _ONLY.items() if key != "judges" or any(len(run.judges) > 1 for run in view.all_runs)
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        state.type_in(
            "Search", "search", resets=_PLACE, placeholder="Question, reference or reply", icon=":material/search:"
        )
        state.choose_many("Right", "right", runs, resets=_PLACE, placeholder="Any run")
        state.choose_many("Wrong", "wrong", runs, resets=_PLACE, placeholder="Any run")
        state.choose("Show", "only", only, resets=_PLACE, width=170)
        with st.popover("More", icon=":material/tune:"):
            state.choose("Order", "sort", _SORT, resets=_PLACE)
            _share_slider("Difficulty: share of models that are right", "solved", wanted.solved)
            if any(run.human for run in view.all_runs):
                _share_slider("Share of people who are right", "people", wanted.people)
            state.choose_many(
                "Pinned runs",
                "pin",
                runs,
                placeholder="None",
                help="Marked on every card, and first among the replies.",
            )


def _share_slider(label: str, name: str, given: Sequence[float]) -> None:
    def store(span: tuple[int, ...]) -> None:
        state.put(**dict.fromkeys(_PLACE), **{name: None if span == (0, 100) else span})

    span = tuple(sorted(round(min(max(0, end), 100)) for end in given)) if len(given) == 2 else (0, 100)
    state.bound(st.slider, label, name, span, store, min_value=0, max_value=100, step=5, format="%d%%")


def _range(ends: Iterable[str]) -> str:
    return " to ".join(dict.fromkeys(ends))


def filter_chips(view: View, wanted: ItemFilter) -> None:
    """The filters that have no control in sight, each as a button that removes it."""
    name, runs = view.study.display.name, view.run_choices(view.all_runs)
    reply = "a reply" if wanted.length_of == "any" else f"a {wanted.length_of} reply"
    chips = {
        "panel": f"{view.selection.within}: {listing(map(name, wanted.panel))}",
        "group": f"{view.selection.by}: {listing(map(name, wanted.group))}",
        "run": f"answered by {listing(runs[key] for key in wanted.run)}",
        "scored": f"scored for {listing(runs[key] for key in wanted.scored)}",
        "judges": f"judges {listing(map(name, wanted.judges))}",
        "solved": _range(f"{end}%" for end in wanted.solved) + " of models right",
        "people": _range(f"{end:.0f}%" for end in wanted.people) + " of people right",
        "length": f"{reply} of {_range(f'{end:,}' for end in wanted.length)} {UNIT_NAMES[wanted.length_unit]}",
        "band": f"{wanted.band} items",
        "id": f"{len(wanted.id):,} chosen items",
    }
    for key, text in chips.items():
        if getattr(wanted, key) != getattr(ItemFilter(), key):
            cleared = dict.fromkeys((key, *_PLACE))
            st.button(
                plain(text),
                icon=":material/close:",
                icon_position="right",
                size="small",
                on_click=state.put,
                kwargs=cleared,
            )
