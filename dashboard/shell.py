"""What surrounds every page: the menu, the sidebar, and the loading and error states."""

import concurrent.futures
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
from ..pages.widgets.sidebar import filters
from ..pages.widgets.view import View
from .live import LiveStudy

_LOGO, _ICON = (str(Path(__file__).with_name(name)) for name in ("logo.svg", "icon.svg"))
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
    st.logo(_LOGO, size="large", icon_image=_ICON)
    try:
        study = _loaded(live)
    except (EvalsightError, OSError) as error:
        text.notice("The results could not be opened", str(error))
        return
    benchmark = state.peek("benchmark")
    benchmark = benchmark if benchmark in study.benchmarks else next(iter(study.benchmarks), "")
    offered = [page for page in PAGES if page.can_show(study, benchmark)]
    # A page that this benchmark cannot fill leaves the menu, but its address still answers.
    pages = {
        page.module: st.Page(
            functools.partial(_show, study, page),
            title=page.title,
            icon=f":material/{page.icon}:",
            url_path=page.module,
            default=page is offered[0],
            visibility="visible" if page in offered else "hidden",
        )
        for page in PAGES
    }
    groups = {page.group: [pages[each.module] for each in PAGES if each.group == page.group] for page in PAGES}
    current = st.navigation(groups, position="top")
    state.begin(current.title, pages)
    current.run()
    state.finish()


def _loaded(live: LiveStudy) -> Study:
    place = st.empty()
    while not concurrent.futures.wait([live.study], timeout=0.2).done:
        share, doing = live.progress
        place.progress(share, text.plain(doing))
    place.empty()
    return live.study.result()


def _show(study: Study, page: Page) -> None:
    st.set_page_config(page_title=f"{page.title} · evalsight")
    benchmark, selection = filters(study) if study.runs else ("", Selection())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(page.title, anchor=False, width="content")
        if study.config.simulated:
            st.badge(
                "Simulated data",
                icon=":material/science:",
                color="orange",
                help="Models, replies and pictures are invented.",
            )
        for status, words, colour in (("failed", "could not be read", "red"), ("warning", "with a warning", "gray")):
            if page.module != "files" and (files := sum(file.status == status for file in study.catalog.files)):
                st.badge(f"{count(files, 'file')} {words}", color=colour, help="The Files page says why.")  # pyright: ignore[reportArgumentType]
    if not page.can_show(study, benchmark):
        text.notice("Nothing to show here yet", f"This page needs {page.lacking}.")
        return
    try:
        view = View(study, benchmark, selection, look_of(study, **_ON_SCREEN))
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
