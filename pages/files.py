"""What became of every file, and which file would add which page."""

import streamlit as st

from ..queries.files import files_finding, files_table
from .menu import PAGES
from .widgets.downloads import csv_download
from .widgets.results import table_widget
from .widgets.text import notice, say
from .widgets.view import View

_MOST_NOTICES = 5


def show(view: View) -> None:
    study = view.study
    say(files_finding(study), "es-finding")
    say(f"Read from {', '.join(map(str, study.paths))}. No file is ever changed.", "es-note")
    if not study.runs:
        notice("No results yet", "A result file has a row for each item, with an id and a reply or a verdict.")
    for file in [file for file in study.catalog.files if file.status == "failed"][:_MOST_NOTICES]:
        notice(f"{file.file} could not be read", file.message)
    table = files_table(study)
    if len(table.frame):
        table_widget(view, table, "files")
        with st.container(horizontal_alignment="right"):
            csv_download(table, "files", "files")
    if study.runs and (absent := [page for page in PAGES if not page.can_show(study, view.benchmark)]):
        st.header("More pages")
        for page in absent:
            say(f"{page.title} needs {page.lacking}.")
