"""What the averages hide, the runs ranked, the harness's own metric, and what the data set is made of."""

import streamlit as st

from ..queries import composition, findings, headline, ranks
from .widgets.finding_cards import finding_cards
from .widgets.grouping import group_controls
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.text import say
from .widgets.view import View


def show(view: View) -> None:
    top = st.container()
    ranking = ranks(view.study, view.selection)
    if ranking.table["accuracy"].notna().any():
        show_result(view, ranking)
    else:
        show_finding(ranking)
        say("Browse shows the replies, and lets you score them. Data > Files can name a column of verdicts.")
    below = st.container()
    if any(run.headlines for run in view.scope.runs):
        _headline(view)
    if composition.needs.met(view.study, view.benchmark):
        _composition(view)
    # The search comes last, so that the rest of the page does not wait for it.
    if findings.needs.met(view.study, view.benchmark):
        with below, st.spinner("Searching the slices for findings"):
            result = findings(view.study, view.selection)
        with below if result.table["minor"].all() else top:
            finding_cards(view, result)


def _headline(view: View) -> None:
    st.header("The harness's own metric", anchor=False)
    result = headline(view.study, view.selection)
    show_finding(result)
    show_table(view, result, link=None)


def _composition(view: View) -> None:
    folded = st.expander("What the data set is made of", key="composition", on_change="rerun")
    if not folded.open:
        return
    with folded:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            view = group_controls(view, editable=False)
        result = composition(view.study, view.selection)
        say(" ".join([result.finding, *result.notes[: view.facets[str(view.selection.by)].multiple]]))
        if not result.table.empty:
            show_chart(view, result)
            show_table(view, result)
