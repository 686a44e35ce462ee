"""The editor of names, order and colours. A change holds at once, on every page and in every tab."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from msgspec import structs

from ...data.config import config_path, save_section
from ...data.display import Display
from ...data.errors import EvalsightError
from ...data.study import Study
from ...figures.look import look_of
from ...figures.paper.naming import nameable, saved_display
from .text import plain, say

_PAGE_SIZE = 40
_OPEN_ROWS = 8  # before the list scrolls
_UNORDERED = ("Facets",)


def naming_editor(study: Study) -> None:
    kinds = nameable(study)
    kind = st.selectbox("What to edit", list(kinds), key="naming-kind", label_visibility="collapsed")
    names = study.display.ordered(kinds[kind])
    page = st.pagination(-(-len(names) // _PAGE_SIZE), key=f"naming-{kind}") if len(names) > _PAGE_SIZE else 1
    colours = look_of(study)
    with st.container(height=380 if len(names) > _OPEN_ROWS else "content", border=False, gap="xsmall"):
        for name in names[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
                _row(study, names, name, colours.colour(name) if kind == "Models" else None, kind not in _UNORDERED)
    _saving(study)


def _change(study: Study, **changes: Any) -> None:
    study.restyle(structs.replace(study.own_display, **changes))


def _field(widget: Callable[..., Any], label: str, value: str, store: Callable[[str], None], **more: Any) -> None:
    """Its default is the value in force: when a dialog closes, its widgets can report their defaults as a change."""
    key = f"naming-{label}-{value}"

    def changed() -> None:
        if (given := st.session_state[key]) != value:
            store(given)

    widget(plain(label), value, key=key, on_change=changed, label_visibility="collapsed", **more)


def _row(study: Study, names: list[str], name: str, colour: str | None, ordered: bool) -> None:
    def rename(shown: str) -> None:
        others = {key: value for key, value in study.own_display.names.items() if key != name}
        _change(study, names=others | ({name: shown.strip()} if shown.strip() else {}))

    def recolour(chosen: str) -> None:
        _change(study, colours=study.display.colours | {name: chosen})

    def move(to: int) -> None:
        moved = [each for each in names if each != name]
        moved.insert(to, name)
        _change(study, order=[*(each for each in study.display.order if each not in moved), *moved])

    if colour:
        _field(st.color_picker, f"Colour of {name}", colour, recolour)
    shown = study.own_display.names.get(name, "")
    _field(
        st.text_input,
        f"Name of {name}",
        shown,
        rename,
        placeholder=study.catalog.short_names.get(name, name),
        width="stretch",
    )
    at = names.index(name)
    for word, icon, to in (("up", "arrow_upward", at - 1), ("down", "arrow_downward", at + 1)) * ordered:
        off = not 0 <= to < len(names)
        st.button("", f"{word}-{name}", f"Move {word}", move, (to,), icon=f":material/{icon}:", disabled=off)


def _saving(study: Study) -> None:
    path = config_path(study.paths)
    try:
        with st.container(horizontal=True, vertical_alignment="center"):
            unsaved = study.own_display != (saved := saved_display(study))
            if st.button(plain(f"Save to {path.name}"), icon=":material/save:", disabled=not unsaved):
                save_section(path, "display", study.own_display)
                unsaved = False
            label, back = ("Undo", saved) if unsaved else ("Clear all", Display())
            st.button(label, type="tertiary", disabled=study.own_display == back, on_click=study.restyle, args=(back,))
        if unsaved or study.own_display != Display():
            say("Not saved: these last until the dashboard stops." if unsaved else f"Saved in {path}.", "es-note")
    except EvalsightError as error:
        say(str(error), "es-text es-error")
