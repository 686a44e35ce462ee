"""A whole number that the user may set."""

from typing import Any

import streamlit as st

from . import state


def whole_number(label: str, name: str, least: int, most: int, default: int | None = None, **more: Any) -> int | None:
    given = state.get(name) or ""
    value = min(max(int(given), least), most) if given.isdecimal() and len(given) < 19 else default

    def store(number: int | None) -> None:
        state.put(**{name: None if number == default else number})

    return state.bound(st.number_input, label, name, value, store, min_value=least, max_value=most, step=1, **more)
