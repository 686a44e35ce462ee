"""The bar of keys that makes reviews, in Browse and in the audit."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import streamlit as st
from streamlit.components.v2 import component

from ....data.errors import EvalsightError
from ....data.review_log import why_unwritable
from ....queries.reviews.subjects import home_of
from ..text import notice
from ..view import View

STYLE = Path(__file__).with_suffix(".css")
_KEY, _ANSWERED, _PROBLEM = "review-bar", "review-bar-answered", "review-bar-problem"
_HTML = """<section class="es-bar" aria-label="Review"><form hidden><input list="es-tags" autocomplete="off">
<datalist id="es-tags"></datalist></form><div></div><style></style></section>"""


class Action(msgspec.Struct):
    action: str
    label: str
    key: str
    off: bool = False


class Target(msgspec.Struct):
    """A reply that can be selected."""

    response: str  # JavaScript's numbers are too short for it
    run: int = 0
    label: str = ""
    tags: Sequence[str] = ()
    note: str = ""


class Event(msgspec.Struct):
    """It names what was on the screen when the key was pressed."""

    id: str
    action: str
    value: str
    study: str
    item: int
    response: str


@functools.cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return component("review_bar", html=_HTML, js=script, isolate_styles=False)


def why_locked(view: View) -> str:
    return why_unwritable(home_of(view.study, view.benchmark))


def review_bar(
    view: View,
    item: int,
    targets: Sequence[Target],
    actions: Sequence[Action],
    save: Callable[[Event], None],
    tags: Sequence[str] = (),
    heading: str | None = None,
) -> None:
    locked = why_locked(view)
    data = {"study": view.study.version, "item": item, "replies": targets, "actions": actions, "tags": tags}
    data |= {"heading": heading, "locked": bool(locked), "answered": list(st.session_state.get(_ANSWERED, ()))[-200:]}
    with st.container(key="review-dock", gap="xsmall"):
        with st.container():  # always there, so that the bar keeps its place, and what is being typed in it
            if locked:
                notice("Reviewing is off", locked)
            elif problem := st.session_state.get(_PROBLEM):
                notice("That review was not saved", problem)
        _component()(key=_KEY, data=msgspec.to_builtins(data), on_events_change=lambda: _receive(view, save))


def _receive(view: View, save: Callable[[Event], None]) -> None:
    answered: dict[str, None] = st.session_state.setdefault(_ANSWERED, {})
    problems: list[str] = []
    for event in msgspec.convert(st.session_state[_KEY]["events"] or [], list[Event]):
        if event.id in answered:
            continue
        answered[event.id] = None
        try:
            if event.study != view.study.version:
                raise EvalsightError("The results were reloaded at that moment. Check the reply, and try again.")
            save(event)
        except EvalsightError as error:
            problems.append(f"{error}\nIts text was: {event.value}" if event.value else str(error))
    st.session_state[_PROBLEM] = "\n".join(dict.fromkeys(problems))
