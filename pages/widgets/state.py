"""The state of the view. It is kept across pages, and what the open page reads of it stands in the URL.

Streamlit's own binding is not used: it writes labels where we want names, and a link cannot set it from another page.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

import streamlit as st

from ...data.options import options_of, updated
from .text import plain

T = TypeVar("T")


@dataclass
class _State:
    values: dict[str, list[str]] = field(default_factory=dict)
    read: dict[str, None] = field(default_factory=dict)
    written: dict[str, list[str]] = field(default_factory=dict)
    page: str | None = None
    changed: bool = False  # by a widget, since the URL was last written
    pages: Mapping[str, Any] = field(default_factory=dict)


def _state() -> _State:
    return st.session_state.setdefault("view-state", _State())


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def begin(page: str, pages: Mapping[str, Any]) -> None:
    """Follow the URL where the user changed it: by a link, a reload or the Back button."""
    state, url = _state(), _url()
    from_menu = page != state.page and not url
    if url != state.written and not state.changed and not from_menu:
        state.values = {name: value for name, value in state.values.items() if name not in state.written} | url
    state.read, state.page, state.pages = {}, page, pages


def finish() -> None:
    state = _state()
    state.written = {name: state.values[name] for name in state.read if name in state.values}
    state.changed = False
    if state.written != _url():
        st.query_params.from_dict(state.written)


def is_ahead() -> bool:
    """Whether it has changed since the page was last drawn."""
    return _state().changed


def peek(name: str) -> str:
    """A value as it will be once `begin` has run, for building the menu."""
    kept = _state().values.get(name, [""])[0]
    return kept if _state().changed else st.query_params.get(name, kept)


def reset() -> None:
    put(**dict.fromkeys(_state().values.keys() - {"benchmark"}))


def get_all(name: str) -> list[str]:
    _state().read[name] = None
    return _state().values.get(name, [])


def get(name: str) -> str | None:
    return next(iter(get_all(name)), None)


def get_whole(name: str, least: int, most: int) -> int | None:
    """A whole number, brought within these bounds; None if the state holds none."""
    given = get(name) or ""
    return min(max(int(given[:18]), least), most) if given.isdecimal() else None


def put(**changes: object) -> None:
    """None and empty lists remove a name."""
    state = _state()
    state.changed = True
    for name, value in changes.items():
        members = value if isinstance(value, list | tuple) else [] if value is None else [value]
        state.values.pop(name, None)
        if members:
            state.values[name] = [str(each) for each in members]


def go(page: str, /, **changes: object) -> NoReturn:
    put(**changes)
    st.switch_page(_state().pages[page])


def read_options(options: T, names: Iterable[str] | None = None) -> T:
    """`options`, with the values that the state holds for its fields."""
    declared = options_of(type(options))
    return updated(
        options, {name: get_all(name) or None if declared[name].many else get(name) for name in names or declared}
    )


def bound(widget: Callable[..., Any], label: str, key: str, value: T, store: Callable[[T], None], **more: Any) -> T:
    """A widget that shows `value`, and hands the user's change to `store`."""
    key = f"widget-{key}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    widget(plain(label), key=key, on_change=lambda: store(st.session_state[key]), **more)
    return value


def _storing(name: str, default: object, resets: Sequence[str]) -> Callable[[Any], None]:
    return lambda value: put(**dict.fromkeys(resets), **{name: None if value == default else value})


def choose(
    label: str,
    name: str,
    choices: Mapping[str, str],
    default: str | None = None,
    *,
    resets: Sequence[str] = (),
    buttons: bool = False,
    **more: Any,
) -> str:
    """One of `choices`, which maps names to what is shown. A change clears the names in `resets`."""
    default = default if default is not None and default in choices else next(iter(choices))
    value = given if (given := get(name)) is not None and given in choices else default
    if buttons:
        more |= {"required": True, "format_func": lambda each: plain(choices[each])}
    more = {"options": list(choices), "format_func": choices.__getitem__} | more
    return bound(
        st.segmented_control if buttons else st.selectbox, label, name, value, _storing(name, default, resets), **more
    )


def choose_many(
    label: str, name: str, choices: Mapping[str, str], *, resets: Sequence[str] = (), **more: Any
) -> list[str]:
    value = [each for each in dict.fromkeys(get_all(name)) if each in choices]
    more = {"options": list(choices), "format_func": choices.__getitem__} | more
    return bound(st.multiselect, label, name, value, _storing(name, [], resets), **more)


def switch(label: str, name: str, default: bool = False, **more: Any) -> bool:
    value = default if (given := get(name)) is None else given.lower() == "true"
    return bound(st.toggle, label, name, value, _storing(name, default, ()), **more)


def type_in(label: str, name: str, *, resets: Sequence[str] = (), **more: Any) -> str:
    return bound(st.text_input, label, name, get(name) or "", _storing(name, "", resets), **more)
