"""What became of every file; and the place to add files, and to say how they are read."""

from pathlib import Path

import streamlit as st

from ..data.config import FILE_NAME
from ..queries.files import files_finding
from .menu import PAGES
from .widgets import state
from .widgets.saving import show_outcome
from .widgets.setup.condition_roles import condition_roles
from .widgets.setup.file_list import file_list
from .widgets.setup.file_setup import file_setup
from .widgets.setup.uploader import uploader
from .widgets.text import notice, say
from .widgets.view import Desk, View

_SECTIONS = {
    "list": "All files",
    "add": "Add results",
    "setup": "Set up a file",
    "roles": "Conditions",
    "toml": FILE_NAME,
}


def show(view: View) -> None:
    study, desk = view.study, view.desk
    st.html(Path(state.__file__).with_name("files.css"))
    say(files_finding(study), "es-finding")
    say(f"Read from {', '.join(map(str, study.paths))}. New results there appear by themselves.", "es-note")
    if not study.runs and state.get("section") != "setup":
        advice = " If yours names its columns otherwise, click it below to map them." * bool(study.catalog.files)
        notice("No results yet", f"A result file has a row for each item, with an id and a reply or a verdict.{advice}")
    if desk is None:
        file_list(view)
        return
    first = "list" if study.catalog.files else "add"
    section = state.choose("Section", "section", _SECTIONS, first, buttons=True, label_visibility="collapsed")
    show_outcome()
    if section == "list":
        file_list(view)
        _more_pages(view)
    elif section == "add":
        uploader(view, desk)
    elif section == "setup":
        file_setup(view, desk)
    elif section == "roles":
        condition_roles(view, desk)
    else:
        _settings_file(desk)


def _more_pages(view: View) -> None:
    if view.study.runs and (absent := [page for page in PAGES if not page.can_show(view.study, view.benchmark)]):
        st.header("More pages", anchor=False)
        say("\n".join(f"{page.title} needs {page.lacking}." for page in absent))


def _settings_file(desk: Desk) -> None:
    path = desk.survey.settings.path
    if not path.is_file():
        say(f"Nothing is saved yet. What you set up here goes into {path}.")
        return
    say(f"{path} is read by the command line and by Python too. You can edit it while this is open.", "es-note")
    if not desk.problem:  # what does not parse as settings could be any file behind a link
        text = path.read_text(encoding="utf-8-sig")
        st.code(text, language="toml", wrap_lines=True)
        st.download_button("Download", text, FILE_NAME, icon=":material/download:", type="tertiary", on_click="ignore")
