"""HTML, made with `text.tag`, that reports clicks."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v2 import component


@functools.cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return component("clickable", html="<div></div>", js=script, isolate_styles=False)


def clickable(key: str, classes: str, html: str, on_click: Callable[[str], object]) -> str | None:
    """The `data-click` of what was just clicked, which `on_click` has been given before this run."""
    key = key.replace("__", "_.")  # Streamlit keeps a double underscore for itself

    def report() -> None:
        if (said := st.session_state[key]["clicked"]) is not None:
            on_click(said)

    return _component()(key=key, data={"classes": classes, "html": html}, on_clicked_change=report)["clicked"]
