"""Adding files, a folder or a zip from the browser."""

import streamlit as st

from ....data.wording import count
from ....loaders.uploads import FOLDER, MOST_BYTES, MOST_FILES
from .. import state
from ..saving import attempt
from ..text import say
from ..view import Desk, View


def uploader(view: View, desk: Desk) -> None:
    turn = st.session_state.setdefault("upload-turn", 0)  # a new key empties the widgets
    left, right = st.columns(2)
    files = left.file_uploader("Files or a zip", accept_multiple_files=True, key=f"upload-files-{turn}")
    folder = right.file_uploader("A folder", accept_multiple_files="directory", key=f"upload-folder-{turn}")
    if view.study.config.simulated:
        fate = "Your results will open in place of the simulated study, and be kept in your own data folder."
    else:
        fate = f"They are kept in a folder named {FOLDER}, and never replace a file."
    limits = f"One upload can unpack to {MOST_FILES:,} files and {MOST_BYTES >> 30} GiB."
    say(f"Add results, item tables and pictures. {fate} {limits}", "es-note")

    def add() -> str:
        stored = desk.upload([(file.name, file) for file in [*files, *folder]])
        st.session_state["upload-turn"] += 1
        state.put(section="list", find=None)
        known = f" Passed over {count(stored.known, 'file')} already there." if stored.known else ""
        return f"Added {count(stored.added, 'file')} to {stored.folder}.{known}"

    if st.button("Add to the results", type="primary", disabled=not (files or folder)):
        attempt("Reading the upload", add)
