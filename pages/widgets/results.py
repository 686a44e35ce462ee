"""A Result on screen: the finding, the chart, the table, and the method one click away."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ...data.result import Result
from ...figures.drawing import specification
from ...figures.pieces import PICK
from .downloads import chart_downloads, table_downloads
from .links import open_items, row_filters
from .table import table_widget
from .text import say
from .view import View

# From a clicked row to the filters that show its items in Browse.
Link = Callable[[pd.Series], dict[str, Any]]

# Streamlit draws much data on a canvas, where text cannot take the page's colour and vanishes in the dark theme.
_AS_SVG = {"usermeta": {"embedOptions": {"renderer": "svg"}}}


def show_result(view: View, result: Result, chart: str | None = None, link: Link | None = row_filters) -> None:
    show_finding(result)
    if not result.table.empty:
        show_chart(view, result, chart, link)
        show_table(view, result, link=link)


def show_finding(result: Result) -> None:
    say(result.finding, "es-finding")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        say(" ".join([str(result.counts), *result.notes]), "es-note")
        with st.popover("Method", icon=":material/function:", type="tertiary"):
            say(result.full_method)
            st.code(result.origin.command("table"), language=None, wrap_lines=True)


def _with_items(view: View, link: Link | None) -> Link | None:
    """Totals have no items to open."""
    return link if view.study.benchmarks[view.benchmark].items else None


def show_chart(
    view: View, result: Result, chart: str | None = None, link: Link | None = row_filters, part: str | None = None
) -> None:
    """`part` names the table whose rows the chart draws, where that is not the main one."""
    key, link = f"chart-{result.origin.name}-{chart}", _with_items(view, link)
    spec = view.study.memo.get(("chart", result.origin, chart), lambda: specification(result, view.look, chart))
    listens = link is not None and any(each["name"] == PICK for each in spec.get("params", ()))
    event: Any = st.vega_lite_chart(
        spec=spec | _AS_SVG, width="stretch", theme=None, key=key, on_select="rerun" if listens else "ignore"
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        how_to_read = spec.get("usermeta", {}).get("key", ())
        say(" ".join([*how_to_read, *["Click a mark to open its items."] * listens]), "es-note")
        chart_downloads(view, result, chart, key, part)
    if link and listens and (picked := event["selection"].get(PICK)) and (row := picked[0].get("row", -1)) >= 0:
        open_items(**link(result.part(part).frame.loc[row]))


def show_table(view: View, result: Result, part: str | None = None, link: Link | None = row_filters) -> None:
    table, key = result.part(part), f"table-{result.origin.name}-{part}"
    link = _with_items(view, link)
    row = table_widget(table, view.study.display, key, selectable=link is not None)
    with st.container(horizontal=True, vertical_alignment="center"):
        say("Click a row to open its items." if link else "", "es-note")
        table_downloads(view, result, part, key)
    if link and row is not None:
        open_items(**link(table.frame.iloc[row]))
