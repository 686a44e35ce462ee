"""The controls that group items: a facet, its parent, merged values and bins."""

import streamlit as st

from ...data.catalog import Facet
from ...queries.grouping import REST
from ...queries.two_groups import dividing_facets
from . import state
from .text import plain, say
from .view import View

GROUPING_NAMES = ("by", "within", "merge", "cut")
_NONE = "-"


def _parents(view: View, by: str) -> list[str]:
    return [name for name, facet in view.facets.items() if name != by and not facet.continuous]


def grouped(view: View) -> View:
    """The view, grouped as the state says: by default by the main facet, within its parent."""
    by = given if (given := state.get("by")) is not None and given in view.facets else next(iter(view.facets))
    within = given if (given := state.get("within")) in (_NONE, *_parents(view, by)) else view.facets[by].parent
    changes = {"merge": state.get_all("merge"), "cut": state.get_all("cut")}
    return view.narrowed(by=by, within=None if within == _NONE else within, **changes)


def group_controls(view: View, editable: bool = True) -> View:
    """The view, grouped as the user chooses. Place it in a horizontal container."""
    names = {name: view.study.display.name(name) for name in view.facets}
    by = state.choose("Group by", "by", names, resets=("within", "merge", "cut", "group", "panel"), width=200)
    facet = view.facets[by]
    if parents := {name: names[name] for name in _parents(view, by)}:
        state.choose(
            "Within", "within", {_NONE: "No panels", **parents}, facet.parent, resets=("group", "panel"), width=200
        )
    view = grouped(view)
    if editable:
        changed = view.selection.merge or view.selection.cut
        label = "Bins" if facet.numeric else "Merge values"
        with st.popover(label, icon=":material/merge:", type="primary" if changed else "secondary"):
            (_bins if facet.numeric else _merges)(view, facet)
    return view


def optional_groups(view: View) -> View:
    """The view, ungrouped unless the user picks a facet. Place it in a horizontal container."""
    names = {name: view.study.display.name(name) for name in view.facets}
    by = state.choose("Split by", "split", {_NONE: "All items", **names}, width=200) if names else _NONE
    return view if by == _NONE else view.narrowed(by=by, within=view.facets[by].parent)


def two_group_controls(view: View) -> tuple[View, tuple[str, ...]]:
    """The view, grouped, and the groups to set against each other. Place it in a horizontal container."""
    name = view.study.display.name
    facets = {facet.name: facet for facet in dividing_facets(list(view.facets.values()))}
    by = state.choose(
        "Groups of", "sides", {each: name(each) for each in facets}, resets=("first", "second"), width=170
    )
    values = {value: name(value) for value in view.study.display.ordered(facets[by].values)}
    between = (state.choose("First group", "first", values, resets=("second",), width=190),)
    if len(values) > 2 and not facets[by].multiple:
        others = {"": REST.capitalize(), **{key: shown for key, shown in values.items() if key != between[0]}}
        between += tuple(filter(None, [state.choose("Against", "second", others, width=190)]))
    return view.narrowed(by=by), between


def grouping_state(view: View) -> dict[str, str | None]:
    """For a link to Browse from a page that has its own controls: the state that groups items as this view does."""
    return (
        {"by": view.selection.by, "within": view.selection.within or _NONE, "merge": None, "cut": None}
        if view.selection.by
        else {}
    )


def _merges(view: View, facet: Facet) -> None:
    merges = view.selection.merge
    free = [value for value in facet.values if not any(pair.startswith(f"{value}=") for pair in merges)]

    def add() -> None:
        members = st.session_state["merge-values"]
        name = st.session_state["merge-name"].strip() or " + ".join(members)
        state.put(merge=[*merges, *(f"{value}={name}" for value in members)], group=None)

    with st.form("merge", border=False, clear_on_submit=True):
        st.multiselect("Count these values as one", free, key="merge-values")
        st.text_input("Under the name", key="merge-name")
        st.form_submit_button("Merge", on_click=add)
    if merges:
        say("\n".join(pair.replace("=", " → ", 1) for pair in merges), "es-note")
        st.button("Undo all merges", on_click=lambda: state.put(merge=None, group=None))


def _bins(view: View, facet: Facet) -> None:
    def store(text: str) -> None:
        try:
            cuts = [float(word.rstrip(",;")) for word in text.split()]
        except ValueError:
            st.toast(plain(f"'{text}' is not a list of numbers. Write them like this: 3 5.5 10"))
        else:
            state.put(cut=[f"{cut:.10g}" for cut in cuts], group=None)

    shown = " ".join(f"{cut:.10g}" for cut in view.selection.cut)
    default = "at the quartiles" if facet.continuous else "at every value"
    state.bound(st.text_input, "A new bin starts at", "cut", shown, store, placeholder=default)
    st.caption("Numbers with spaces between them. `3 5` makes three bins: under 3, 3 to under 5, and 5 or more.")
