"""Pages and analyses run without a browser, and what is amiss in what they say."""

import contextlib
import dataclasses
import html
import io
import json
import re
from unittest import mock

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from evalsight.dashboard import shell
from evalsight.dashboard.terminal import FORMATS, print_table
from evalsight.data.errors import EvalsightError
from evalsight.data.styling import FigureStyle, TableStyle
from evalsight.figures.drawing import specification, views_of
from evalsight.figures.look import look_of
from evalsight.figures.paper.export import figure_of
from evalsight.figures.paper.printed import printed
from evalsight.loaders.loading import survey
from evalsight.pages.menu import PAGES
from evalsight.pages.widgets import clickable, state
from evalsight.pages.widgets.browsing import review_bar
from evalsight.pages.widgets.view import Desk

# The dash that stands for an undefined number belongs in a cell, never in a sentence.
_UNDEFINED = re.compile(r"\b(nan|NaN|inf|None(?! [a-z]))\b|<NA>|(?<=[ (])–(?=[ ).,;%])")
NAMED = {page.module: page for page in PAGES}


def undefined_in(sentences):
    return [sentence for sentence in sentences if _UNDEFINED.search(sentence)]


@dataclasses.dataclass
class Drawn:
    address: dict  # the parameters of its URL
    elements: list  # Streamlit's messages, those of containers too
    names: list  # the parameters that the page read
    tabs: list  # the addresses of its other tabs

    def html(self):
        return [each.body for each in self.elements if type(each).__name__ == "Html"]

    def sentences(self):
        found = (re.findall(r'class="es-(?:finding|note|text)\b[^>]*>([^<]+)', body) for body in self.html())
        return [html.unescape(text) for texts in found for text in texts]

    def notices(self):
        bodies = [body for body in self.html() if "es-notice" in body]
        return [" ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split()) for body in bodies]


def _elements(node):
    yield from [node.proto] if getattr(node, "proto", None) is not None else []
    for child in getattr(node, "children", {}).values():
        yield from _elements(child)


def desk_of(study):
    return Desk(survey(study.paths), "", lambda: None, lambda files: None)


def draw(study, page, desk=None, /, **address):
    """One page at one address. Whatever it raises is raised here."""
    desk = desk or desk_of(study)
    names, tabs, raised, choose = [], [], [], state.choose

    def noting(label, name, choices, *rest, **more):
        chosen = choose(label, name, choices, *rest, **more)
        tabs.extend(address | {name: each} for each in choices if more.get("buttons") and each != chosen)
        return chosen

    def run():
        try:
            state.begin(page.title, {})
            shell._show(study, desk, page)
            names.extend(st.session_state["view-state"].read)
        except Exception as error:
            raised.append(error)

    for module in (clickable, review_bar):  # each AppTest has a registry of components of its own
        module._component.cache_clear()
    app = AppTest.from_string("import streamlit as st\nst.session_state.run()", default_timeout=300)
    app.session_state.run = run
    app.query_params.update(address)
    # The search for installed components would take most of the time.
    no_search = mock.patch.object(BidiComponentManager, "discover_and_register_components")
    with mock.patch.object(state, "choose", noting), no_search:
        app.run()
    for error in raised:
        error.add_note(f"On {page.module}, with {address}")
        raise error
    assert not app.exception
    return Drawn(address, list(_elements(app._tree)), names, tabs)


def every_tab(study, page, desk=None, /, **address):
    desk = desk or desk_of(study)
    first = draw(study, page, desk, **address)
    return [first, *(draw(study, page, desk, **each) for each in first.tabs)]


def home_of(study, page):
    """The first benchmark that can fill a page."""
    return next(name for name in study.benchmarks if page.can_show(study, name))


def each_page(test):
    return pytest.mark.parametrize("menu_page", PAGES, ids=lambda page: page.module)(test)


def written(study, result):
    """Every table of a Result in every format. A table without rows has no form for a paper."""
    texts = []
    for part in (None, *result.extras):
        for form in FORMATS:
            with contextlib.redirect_stdout(io.StringIO()) as out:
                print_table(result.part(part), form, study.display)
            texts.append(out.getvalue())
            if form == "json":
                json.loads(texts[-1], parse_constant=lambda name: {}[name])
        if len(result.part(part).frame):
            table = printed(study, result, TableStyle(), part)
            texts += [table.text("markdown"), table.text("latex")]
    return texts


def figures(study, result, rendered):
    """The caption and the words of the first view, if `rendered`, which is slow. The others are only specified."""
    texts = []
    for place, view in enumerate(views_of(result.origin.name)):
        with contextlib.suppress(EvalsightError):
            if rendered and not place:
                figure = figure_of(study, result, FigureStyle(view=view))
                texts += [figure.caption, *re.findall(r">([^<>]+)<", figure.sheet.file("svg", 72).decode())]
            else:
                specification(result, look_of(study), view)
    return texts
