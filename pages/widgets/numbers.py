"""A whole number that the user may set."""

from typing import Any

import streamlit as st

from . import state


def whole_number(label: str, name: str, least: int, most: int, default: int | None = None, **more: Any) -> int | None:
    value = default if (given := state.get_whole(name, least, most)) is None else given

    def store(number: int | None) -> None:
        state.put(**{name: None if number == default else number})

    return state.bound(st.number_input, label, name, value, store, min_value=least, max_value=most, step=1, **more)
