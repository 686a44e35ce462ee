"""One item: its pictures, its question and reference, and every run's reply."""

import string
from collections.abc import Sequence

import streamlit as st

from ...data.catalog import Run
from ...data.errors import EvalsightError
from ...figures.pictures import full_size
from ...figures.viewer import Pane, viewer_figure
from ...queries.item_details import Item, replies_to
from . import state
from .item_panels import item_panels
from .reply_cards import reply_cards
from .text import notice, passage, say, tag
from .view import View

_VIEWER = {"scrollZoom": True, "displaylogo": False, "modeBarButtons": [["zoomIn2d", "zoomOut2d", "resetScale2d"]]}


def item_view(view: View, item: Item, pinned: Sequence[Run]) -> None:
    runs = list(dict.fromkeys([*pinned, *view.scope.runs]))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        name = view.study.display.name
        facets = (f"{name(facet)}: {', '.join(map(name, values))}" for facet, values in item.facets.items())
        st.html(tag("div", "es-legend", inner="".join(tag("span", "es-chip", text) for text in facets)))
        outlines = any(picture.shapes for picture in item.pictures) and state.switch("Outlines", "outlines", True)
        maths = state.switch("Typeset maths", "maths")

    panes = _panes(item, outlines)
    if len(panes) == 1:
        left, right = st.columns(2, gap="medium")
    else:
        left, right = st.container(), st.container()
    if panes:
        tallest = max(pane.picture.height / pane.picture.width for pane in panes)
        height = int(min(max(view.look.width / max(len(panes), 2) * tallest, 200), 420)) + 26
        left.plotly_chart(viewer_figure(panes, height, item.id), config=_VIEWER, key="viewer")
    with right:
        _question(item, maths)
    replies = replies_to(view.scope.of_runs(runs), item.item)
    reply_cards(view, replies, runs, maths)
    item_panels(view, item, replies)


def _panes(item: Item, outlines: bool) -> list[Pane]:
    panes: list[Pane] = []
    for picture in item.pictures:
        try:
            panes.append(Pane(picture.variant, full_size(picture.path), picture.shapes if outlines else ()))
        except EvalsightError as error:
            notice(picture.variant, str(error))
    return panes


def _question(item: Item, maths: bool) -> None:
    if item.question:
        say("Question", "es-label")
        passage(item.question, maths)
    options = list(zip(string.ascii_uppercase, item.options or (), strict=False))
    if any(letter != text for letter, text in options):
        passage("\n".join(f"({letter}) {text}" for letter, text in options), maths)
    if item.reference:
        say("Reference", "es-label")
        with st.container(key="reference"):
            passage(item.reference, maths)
    if item.details:
        with st.expander("More about this item"):
            for name, text in item.details.items():
                say(name, "es-label")
                passage(text, maths)
