"""Changes to the files behind the study, and the word on how each went."""

from collections.abc import Callable, Mapping

import streamlit as st

from ...data.config import ConditionSettings, FileSettings, save_entries
from ...data.errors import EvalsightError
from .text import notice, plain
from .view import Desk

_OUTCOME = "files-outcome"


def attempt(doing: str, change: Callable[[], str]) -> None:
    """Make the change, and draw the page again with what it says. If it fails, the form stays as it was filled."""
    try:
        with st.spinner(doing):
            st.session_state[_OUTCOME] = change()
    except EvalsightError as error:
        notice("That did not work", str(error))
    else:
        st.rerun()


def save(desk: Desk, section: str, entries: Callable[[], Mapping[str, FileSettings | ConditionSettings]]) -> None:
    def change() -> str:
        try:
            checked = entries()
        except ValueError as error:
            raise EvalsightError(f"Nothing was saved: {error}.") from error
        save_entries(desk.survey.settings.path, section, checked)
        desk.refresh()
        return f"Saved in {desk.survey.settings.path}."

    attempt("Reading the files again", change)


def show_outcome() -> None:
    if outcome := st.session_state.pop(_OUTCOME, None):
        st.success(plain(outcome), icon=":material/check:")
