"""Choosing, in Browse, the items of the qualitative figure."""

import streamlit as st

from ....data.catalog import Run
from ....data.styling import MOST_ITEMS
from ....data.wording import count
from ....queries.item_details import describe_items, item_number
from .. import state
from ..view import View


def _name(view: View) -> str:
    """Ids belong to one benchmark."""
    return "figure" if len(view.study.benchmarks) == 1 else f"figure-{view.benchmark}"


def chosen_ids(view: View) -> list[str]:
    ids = list(dict.fromkeys(state.get_all(_name(view))))[:MOST_ITEMS]
    return [name for name in ids if item_number(view.study, view.benchmark, name) is not None]


def toggle(view: View, name: str) -> None:
    ids = chosen_ids(view)
    if name not in ids and len(ids) == MOST_ITEMS:
        st.toast(f"A figure holds at most {MOST_ITEMS} items.")
        return
    state.put(**{_name(view): [each for each in ids if each != name] if name in ids else [*ids, name]})


def add_button(view: View, name: str) -> None:
    label, icon = ("In the figure", "check") if name in chosen_ids(view) else ("Add to figure", "add")
    st.button(label, "chosen-toggle", icon=f":material/{icon}:", on_click=toggle, args=(view, name))


def figure_buttons(view: View, pinned: list[Run]) -> None:
    """The figure starts with the replies of the `pinned` runs' models."""
    if not (ids := chosen_ids(view)):
        return
    if st.button(f"Figure of {count(len(ids), 'item')}", "chosen-export", icon=":material/ios_share:", type="primary"):
        from ..export_dialogs import items_dialog  # only now: it is slow to import

        numbers = [number for name in ids if (number := item_number(view.study, view.benchmark, name)) is not None]
        variants = (picture.variant for item in describe_items(view.study, numbers) for picture in item.pictures)
        items_dialog(view, ids, list(dict.fromkeys(variants)), [run.model for run in pinned])
    st.button("Clear", "chosen-clear", type="tertiary", on_click=state.put, kwargs={_name(view): None})
