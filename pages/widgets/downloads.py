"""Buttons that download or export. A file is built, and the dialogs are imported, only on a click."""

from collections.abc import Callable

import streamlit as st

from ...data.analyses import ANALYSES
from ...data.result import Result, Table
from ...data.styling import MEDIA_TYPES
from ...figures.paper.captions import stem
from ...figures.tables import to_csv
from .view import View

_MEDIA = MEDIA_TYPES | {"csv": "text/csv", "tex": "application/x-tex", "md": "text/markdown"}
_MEDIA |= {"html": "text/html", "zip": "application/zip"}


def download(label: str, build: Callable[[], bytes | str], name: str, key: str, kind: str = "secondary") -> None:
    """The name's suffix gives the media type."""
    quiet = {"icon": ":material/download:", "type": kind, "on_click": "ignore"}
    st.download_button(label, build, name, _MEDIA[name.rpartition(".")[2]], key, **quiet)  # pyright: ignore[reportArgumentType]


def csv_download(table: Table, stem: str, key: str) -> None:
    download("CSV", lambda: to_csv(table.frame), f"{stem}.csv", f"{key}-csv", "tertiary")


def _opens(key: str) -> bool:
    return st.button("Export", f"{key}-export", icon=":material/ios_share:", type="tertiary")


def chart_downloads(view: View, result: Result, chart: str | None, key: str, part: str | None = None) -> None:
    if _opens(key):
        from .export_dialogs import chart_dialog

        chart_dialog(view, result, chart, part)


def table_downloads(view: View, result: Result, part: str | None, key: str) -> None:
    csv_download(result.part(part), stem(result.origin, part), key)
    if result.origin.name in ANALYSES and _opens(key):
        from .export_dialogs import table_dialog

        table_dialog(view, result, part)
