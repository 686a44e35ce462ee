"""Runs ranked, and what the data set is made of."""

import streamlit as st

from ..queries import composition, ranks
from .widgets.grouping import group_controls
from .widgets.results import show_chart, show_result, show_table
from .widgets.text import say
from .widgets.view import View


def show(view: View) -> None:
    show_result(view, ranks(view.study, view.selection))
    if not view.facets:
        return
    st.header("What the data set is made of")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view = group_controls(view, editable=False)
    result = composition(view.study, view.selection)
    say(" ".join([result.finding, *result.notes[: view.facets[str(view.selection.by)].multiple]]))
    if not result.table.empty:
        show_chart(view, result)
        with st.expander("As a table"):
            show_table(view, result)
