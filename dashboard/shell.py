"""What surrounds every page: the menu, the sidebar, and the loading and error states."""

import functools
import importlib
import logging
from pathlib import Path

import streamlit as st

from ..data.errors import EvalsightError
from ..data.selection import Selection
from ..data.study import Study
from ..data.wording import count
from ..figures.look import look_of
from ..pages.menu import PAGES, Page
from ..pages.widgets import state, text
from ..pages.widgets.browsing.review_bar import STYLE
from ..pages.widgets.history import mend_history
from ..pages.widgets.sidebar import OF_BENCHMARK, filters, unmet_filters
from ..pages.widgets.view import Desk, View
from ..queries.needs import why_no_rows
from .live import LiveStudy

_LOGO, _ICON = (str(Path(__file__).with_name(name)) for name in ("logo.svg", "icon.svg"))
_MOST_OFFERED = 5  # benchmarks
_FOLLOW_SECONDS = 2
# Text takes the page's own colour, so a chart follows the theme without being drawn again.
_ON_SCREEN = {
    "width": 1000,
    "font_size": 13,
    "font": '"Source Sans", sans-serif',
    "ink": "currentColor",
    "background": "transparent",
}


def main(live: LiveStudy) -> None:
    st.set_page_config(page_icon=_ICON, layout="wide")
    st.html(Path(text.__file__).with_name("style.css"))
    st.html(STYLE)
    mend_history()
    st.logo(_LOGO, size="large", icon_image=_ICON)
    _wait_for(live)
    generation, opened, problem = live.generation, live.opened, live.problem
    if opened is None:
        text.notice("The results could not be opened", f"{problem}\nThis page opens them once that is mended.")
        _follow(live, generation, None)
        return
    with opened[0].reviews.held():
        _navigate(opened[0], Desk(opened[1], problem, live.refresh, live.upload))
        reviews = opened[0].reviews.now.version
    _follow(live, generation, reviews)


@st.fragment(run_every=_FOLLOW_SECONDS)
def _follow(live: LiveStudy, generation: int, reviews: object) -> None:
    """Draw the page again once the study has changed, or a review was made elsewhere. This reads no file."""
    live.keep_watching()
    reviewed = live.opened and live.opened[0].reviews.version() != reviews
    # On a busy server a click can reach this fragment alone, which would leave old numbers beside the new filter.
    if live.generation != generation or reviewed or state.is_ahead():
        st.rerun()


def _navigate(study: Study, desk: Desk) -> None:
    benchmark = state.peek("benchmark")
    benchmark = benchmark if benchmark in study.benchmarks else next(iter(study.benchmarks), "")
    offered = [page for page in PAGES if page.can_show(study, benchmark)]
    # Streamlit serves the default page only at the root, so a hidden twin answers under the Overview's name. Files, the
    # default while nothing has loaded, keeps its own, or the first result would take its user away from it.
    twinned = PAGES[0] if PAGES[0] in offered else None
    # A page that this benchmark cannot fill leaves the menu, but its address still answers.
    pages = {
        page.module: st.Page(
            functools.partial(_show, study, desk, page),
            title=page.title,
            icon=f":material/{page.icon}:",
            url_path="home" if page is twinned else page.module,
            default=page is offered[0],
            visibility="visible" if page in offered else "hidden",
        )
        for page in PAGES
    }
    groups = {page.group: [pages[each.module] for each in PAGES if each.group == page.group] for page in PAGES}
    if twinned:
        twin = functools.partial(_show, study, desk, twinned)
        groups[twinned.group].append(st.Page(twin, title=twinned.title, url_path=twinned.module, visibility="hidden"))
    current = st.navigation(groups, position="top")
    state.begin(current.title, pages)
    current.run()
    state.finish()


def _wait_for(live: LiveStudy) -> None:
    place = st.empty()
    while not live.tried.wait(0.2):
        share, doing = live.progress
        place.progress(share, text.plain(doing))
    place.empty()


def _show(study: Study, desk: Desk, page: Page) -> None:
    st.set_page_config(page_title=f"{page.title} · evalsight")
    benchmark, selection = filters(study, page.every_condition) if study.runs else ("", Selection())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(page.title, anchor=False, width="content")
        if study.simulated(benchmark):
            st.badge(
                "Simulated data",
                icon=":material/science:",
                color="orange",
                help="Models, replies and pictures are invented.",
            )
        for status, words, colour in (("failed", "could not be read", "red"), ("warning", "with a warning", "gray")):
            if page.module != "files" and (files := sum(file.status == status for file in study.catalog.files)):
                st.badge(f"{count(files, 'file')} {words}", color=colour, help="The Files page says why.")  # pyright: ignore[reportArgumentType]
    if study.runs:
        unmet_filters(study, benchmark, selection)
    if desk.problem:
        text.notice("Showing the results as they last loaded", desk.problem)
    if not page.can_show(study, benchmark):
        text.notice("Nothing to show here yet", f"This page needs {page.lacking}.{why_no_rows(study, benchmark)}")
        for other in [name for name in study.benchmarks if page.can_show(study, name)][:_MOST_OFFERED]:
            changes = dict.fromkeys(OF_BENCHMARK) | {"benchmark": other}
            st.button(text.plain(f"Open it on {study.display.name(other)}"), on_click=state.put, kwargs=changes)
        return
    try:
        view = View(study, benchmark, selection, look_of(study, **_ON_SCREEN), desk)
        importlib.import_module(f"..pages.{page.module}", __package__).show(view)
    except EvalsightError as error:
        text.notice("This view cannot be shown", str(error))
        st.button("Reset the view", on_click=state.reset)


def apologise(error: Exception) -> bool:
    """For faults of our own. The terminal has the details."""
    logging.getLogger("evalsight").error("A page failed.", exc_info=error)
    text.notice("Something went wrong in evalsight", f"Your files are untouched. The cause: {error!r}"[:500])
    st.button("Reset the view", on_click=state.reset)
    return True
