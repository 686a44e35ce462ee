"""One file: what it holds, what became of it, and the form that changes how it is read."""

import contextlib
from pathlib import Path

import streamlit as st

from ....data.config import FileSettings
from ....data.wording import count
from ....loaders.claims import specially_read
from ....loaders.plain.preview import Preview, part_number, preview
from ....loaders.settings import matches
from ....queries.files import files_table, first_responses, runs_in
from .. import state
from ..saving import save
from ..table import table_widget
from ..text import say, tag
from ..view import Desk, View
from .file_form import FileForm
from .file_list import badge


def file_setup(view: View, desk: Desk) -> None:
    listing, settings = desk.survey.listing, desk.survey.settings
    paths = {found.name: path for path, found in listing.files.items()}
    if not (names := [name for name in files_table(view.study).frame["file"] if name in paths]):
        say("There is no file to set up yet. Add results first.")
        return
    left, right = st.columns(2)
    with left:
        name = state.choose("File", "file", {name: name for name in names})
    # The order follows the files' statuses, which saving may change.
    if state.get("file") != name:
        state.put(file=name)
    path = paths[name]
    with right:
        key = _scope(desk, path)
    report = next(file for file in view.study.catalog.files if file.file == name)
    st.html(tag("div", "es-text", inner=f"{badge(report.status)} {tag('span', '', report.message)}"))

    part = None
    with contextlib.suppress(OSError):  # the cache was deleted, and the study is about to be loaded again
        part = part_number(view.study.catalog, path)
    look = Preview()
    about = "evalsight knows this format. Mapping a column makes it a plain table, without what the format adds."
    if path not in specially_read(desk.survey) or st.toggle("Map its columns myself", key=f"plain-{name}", help=about):
        with st.spinner("Reading the file"):
            look = preview(path, listing.files[path].stamp, settings.of(path).sheet)
    _rows(view, look, part)

    saved = settings.config.files.get(key, FileSettings())
    runs = [] if part is None else runs_in(view.study, part)
    fields = FileForm(desk.survey, path, key, saved, look, runs).draw()
    with st.container(horizontal=True):
        saving = st.button("Save and read again", type="primary")
        clearing = st.button("Clear these settings", disabled=saved == FileSettings())
    if saving or clearing:
        save(desk, "files", lambda: {key: FileSettings(**fields) if saving else FileSettings()})


def _scope(desk: Desk, path: Path) -> str:
    """The key of [files] that the form edits: the file's own, or a pattern that takes in others like it."""
    settings = desk.survey.settings
    own, everyone = settings.key(path), [settings.key(each) for each in desk.survey.listing.files]
    folder = "".join(own.rpartition("/")[:2])
    saved = [key for key in settings.config.files if key == own or matches(key, own)]
    sizes = {
        key: sum(matches(key, each) for each in everyone)
        for key in (*saved, f"{folder}*{path.suffix}", f"*{path.suffix}")
    }
    choices = {own: "This file only"} | {
        key: f"{key} ({count(size, 'file')})"
        for key, size in sizes.items()
        if key != own and matches(key, own) and (size > 1 or key in saved)
    }
    start = own if own in saved or not saved else saved[-1]
    return st.selectbox(
        "Settings apply to", list(choices), list(choices).index(start), choices.__getitem__, key=f"scope-{own}"
    )


def _rows(view: View, look: Preview, part: int | None) -> None:
    titles = ["As it was read"] * (part is not None) + ["As it is in the file"] * (not look.rows.empty)
    places = iter(st.tabs(titles) if titles else ())
    if part is not None:
        with next(places):
            table_widget(first_responses(view.study, part, view.selection), view.study.display, "first-responses")
    if not look.rows.empty:
        with next(places):
            numbered = look.rows.set_axis([f"c{index}" for index in range(look.rows.shape[1])], axis=1)
            labels = {
                key: st.column_config.TextColumn(name)
                for key, name in zip(numbered.columns, look.rows.columns, strict=True)
            }
            st.dataframe(numbered, column_config=labels, hide_index=True, placeholder="", alt="The first rows")
            say(f"The first {len(numbered)} of {count(look.size, 'row')}.", "es-note")
