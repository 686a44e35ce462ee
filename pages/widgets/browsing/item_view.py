"""One item: its pictures, its question and reference, and every run's reply."""

import dataclasses
import math
import re
import string
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....data.catalog import Run
from ....data.errors import EvalsightError
from ....figures.pictures import full_size
from ....figures.viewer import Pane, viewer_figure
from ....queries.item_details import Item, Picture, replies_to
from ....queries.reviews.reviewed import readable
from .. import state
from ..text import notice, passage, say, tag
from ..view import View
from . import conditions_panel, episode_panel, review_panel, trace_panel
from .reply_cards import reply_cards
from .variants import chosen_pictures, default_pictures

_VIEWER = {"scrollZoom": True, "displaylogo": False, "modeBarButtons": [["zoomIn2d", "zoomOut2d", "resetScale2d"]]}
_LATEX = re.compile(r"(\$|\\[(\[])[^$]*(\\[a-z]{2}|[\^_]\{)")
_LONG_FRACTION = re.compile(r"^-?\d{1,4}\.\d{7,}$")
_MOST_ACROSS = 4  # pictures
_MOST_NUMBERS = 3  # as chips


def item_view(view: View, item: Item, pinned: Sequence[Run]) -> None:
    runs = list(dict.fromkeys([*pinned, *sorted(view.scope.runs, key=lambda run: run.human)]))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        chips = (f"{name}: {text}" for name, text in _facets(view, item, numeric=False).items())
        excluded = tag("strong", "es-chip es-wrong", "Excluded") * (item.item in readable(view.study).excluded)
        st.html(tag("div", "es-legend", inner=excluded + "".join(tag("span", "es-chip", text) for text in chips)))
        outlines = any(picture.shapes for picture in item.pictures) and state.switch("Outlines", "outlines", True)
        maths = maths_switch(item)

    with st.container():  # one element, whatever it holds, so that what follows is not drawn anew for each item
        with _beside_pictures(view, item, _panes(chosen_pictures(view, item.pictures, runs), outlines)):
            _question(item, maths)
            _more(item, _facets(view, item, numeric=True), maths)
        replies = replies_to(view.scope.of_runs(runs), item.item)
        reply_cards(view, replies, runs, maths)
    for panel in (review_panel, trace_panel, episode_panel, conditions_panel):  # each draws only where it applies
        panel.show(view, item, replies)


def maths_switch(item: Item) -> bool:
    """On from the start where the question holds LaTeX."""
    asked = " ".join([item.question or "", *(item.options or ())])
    return state.switch("Typeset maths", "maths", bool(_LATEX.search(asked)))


def question_and_pictures(view: View, item: Item, run: Run, maths: bool) -> None:
    """As this run saw them, and without naming it."""
    # The picture of a condition may bear the name of its model.
    own = item.pictures if len(item.pictures) <= _MOST_ACROSS else default_pictures(item.pictures, [run])
    panes = [dataclasses.replace(pane, title="") for pane in _panes(own, outlines=False)]
    with st.container(), _beside_pictures(view, item, panes):
        _question(item, maths)


def _beside_pictures(view: View, item: Item, panes: Sequence[Pane]) -> DeltaGenerator:
    """Draws them, and gives the place for the question: beside one or two, so that the replies stay in sight."""
    if len(panes) in (1, 2):
        left, right = st.columns([len(panes), 1], gap="medium")
    else:
        left, right = st.container(), st.container()
    with left:
        _viewers(view, panes, item.id)
    return right


def _facets(view: View, item: Item, numeric: bool) -> dict[str, str]:
    """The chips; or else the numeric facets, where they are too many to be chips."""
    numbers = [name for name in item.facets if name in view.facets and view.facets[name].numeric]
    folded = numbers if len(numbers) > _MOST_NUMBERS else []
    name = view.study.display.name
    return {
        name(facet).replace("_", " "): ", ".join(
            _LONG_FRACTION.sub(lambda found: f"{float(found[0]):.4g}", name(value)) if facet in numbers else name(value)
            for value in values
        )
        for facet, values in item.facets.items()
        if (facet in folded) == numeric
    }


def _viewers(view: View, panes: Sequence[Pane], revision: str) -> None:
    lines = math.ceil(len(panes) / _MOST_ACROSS)
    for line in range(lines):
        across = math.ceil(len(panes) / lines)
        own = panes[line * across : (line + 1) * across]
        tallest = max(pane.picture.height / pane.picture.width for pane in own)
        height = int(min(max(view.look.width / (across + (len(panes) <= 2)) * tallest, 200), 420)) + 26
        shown = " ".join([revision, *(pane.title for pane in own)])
        figure = viewer_figure(own, height, shown, across if lines > 1 else None)
        st.plotly_chart(figure, config=_VIEWER, key=f"viewer-{line}" if line else "viewer")


def _panes(pictures: Sequence[Picture], outlines: bool) -> list[Pane]:
    panes: list[Pane] = []
    for picture in pictures:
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


def _more(item: Item, numbers: dict[str, str], maths: bool) -> None:
    if item.details or numbers:
        with st.expander("More about this item"):
            if numbers:
                say("  ·  ".join(f"{name}: {text}" for name, text in numbers.items()), "es-note")
            for name, text in item.details.items():
                say(name, "es-label")
                passage(text, maths)
