"""One step of the browser's Back button for each step of the user."""

from pathlib import Path

import streamlit as st

_SCRIPT = f'<script class="es-script">{Path(__file__).with_suffix(".js").read_text(encoding="utf-8")}</script>'


def mend_history() -> None:
    st.html(_SCRIPT, unsafe_allow_javascript=True)
