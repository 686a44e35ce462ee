"""Downloads of charts and tables. A file is built only when its button is clicked."""

import functools

import streamlit as st

from ...data.result import Result, Table
from ...figures.export import MEDIA_TYPES, figure_bytes
from ...figures.look import look_of
from ...figures.tables import to_csv
from .view import View

_QUIET = {"icon": ":material/download:", "type": "tertiary", "on_click": "ignore"}


def _stem(result: Result, part: str | None) -> str:
    return "-".join(filter(None, [result.origin.name, part, "simulated" * result.origin.simulated]))


def chart_downloads(view: View, result: Result, chart: str | None, key: str) -> None:
    for suffix, media_type in MEDIA_TYPES.items():
        build = functools.partial(figure_bytes, result, look_of(view.study), suffix, chart)
        name = f"{_stem(result, chart)}.{suffix}"
        st.download_button(suffix.upper(), build, name, media_type, f"{key}-{suffix}", **_QUIET)  # pyright: ignore[reportArgumentType]


def table_downloads(view: View, result: Result, part: str | None, key: str) -> None:
    csv_download(result.part(part), _stem(result, part), key)


def csv_download(table: Table, stem: str, key: str) -> None:
    st.download_button("CSV", lambda: to_csv(table.frame), f"{stem}.csv", "text/csv", f"{key}-csv", **_QUIET)  # pyright: ignore[reportArgumentType]
