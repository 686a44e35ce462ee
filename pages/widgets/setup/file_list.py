"""Every file with its whole message, those that need attention first."""

from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from ....data.catalog import Status
from ....queries.files import files_table
from .. import state
from ..downloads import csv_download
from ..text import say, tag
from ..view import View

_MOST_LISTED = 300
_WORTH_SEARCHING = 12
_TINTS = {"loaded": "es-right", "warning": "es-partial", "failed": "es-wrong", "skipped": "es-unscored"}


def badge(status: Status) -> str:
    return tag("span", f"es-badge {_TINTS[status]}", status)


def file_list(view: View) -> None:
    table = files_table(view.study)
    files = table.frame
    if files.empty:
        return
    if len(files) > _WORTH_SEARCHING:
        hint = "Search names, statuses and messages"
        words = state.type_in("Search", "find", placeholder=hint, label_visibility="collapsed").lower().split()
        texts = (files["file"] + " " + files["status"] + " " + files["message"]).str.lower()
        files = files[[all(word in text for word in words) for text in texts]]
    found = {each.name for each in view.desk.survey.listing.files.values()} if view.desk else set()
    kept = {name: st.query_params.get_all(name) for name in st.query_params if name != "find"}

    def row(file: str, status: Status, rows: int, message: str) -> str:
        address = "?" + urlencode(kept | {"section": "setup", "file": file}, doseq=True)
        name = tag("a", "", file, href=address, target="_self") if file in found else tag("span", "", file)
        size = tag("span", "es-rows", "" if pd.isna(rows) else f"{rows:,}")
        return tag("div", "es-file", inner=name + badge(status) + size + tag("span", "es-text", message))

    head = "".join(tag("span", "es-rows" * (each.name == "rows"), each.label) for each in table.columns)
    rows = "".join(row(*each) for each in files.head(_MOST_LISTED).itertuples(index=False))
    st.html(tag("div", "es-files", inner=tag("div", "es-file es-file-head", inner=head) + rows))
    with st.container(horizontal=True, vertical_alignment="center"):
        rest = f"Showing {_MOST_LISTED} of {len(files):,}; search for the others. " * (len(files) > _MOST_LISTED)
        say(f"{rest}Click a file to see its rows and to say how it is read. No result file is ever changed.", "es-note")
        csv_download(table, "files", "files")
