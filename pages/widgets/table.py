"""A table on screen, with the very cells that the exports print. A click on a heading sorts it.

Streamlit's own grid takes half a second to start, sorts p values and intervals as text, and hides its cells from the
browser's search.
"""

import dataclasses
from typing import Any

import pandas as pd
import streamlit as st

from ...data.display import Display
from ...data.result import Column, Table
from ...figures.tables import cells, heading, is_numeric, shown_columns
from .clickable import clickable
from .text import tag

_AT_ONCE = 200  # rows
_LONGEST = 300  # characters shown of a cell
_ORDERS = {False: "ascending", True: "descending"}


@dataclasses.dataclass
class _Arrangement:
    by: str | None = None  # a column's name
    descending: bool = False
    rows: int = _AT_ONCE


def table_widget(table: Table, display: Display, key: str, selectable: bool = False) -> int | None:
    """The position, in the table's frame, of the row that was just clicked."""
    kept: _Arrangement = st.session_state.setdefault(f"arrangement-{key}", _Arrangement())
    columns = shown_columns(table)
    frame = table.frame.reset_index(drop=True)
    if column := next((each for each in columns if each.name == kept.by), None):
        frame = frame.loc[_order(frame, column, display, kept.descending)]
    shown = dataclasses.replace(table, frame=frame.head(kept.rows))
    head = tag("tr", "", inner="".join(_heading(column, kept) for column in columns))
    body = zip(*(_cells(shown, column, display) for column in columns), strict=True)
    rows = "".join(
        tag("tr", "", inner="".join(row), **{"data_click": f"row {place}", "tabindex": 0} if selectable else {})
        for place, row in zip(shown.frame.index, body, strict=True)
    )
    html = tag("table", "", inner=tag("thead", "", inner=head) + tag("tbody", "", inner=rows), aria_label=table.title)
    if len(frame) > kept.rows:
        html += tag(
            "button", "es-more", f"Show more: these are {kept.rows:,} of {len(frame):,} rows", data_click="more"
        )
    kind, _, place = (clickable(key, "es-table", html, lambda said: _arrange(kept, said)) or "").partition(" ")
    return int(place) if kind == "row" and int(place) < len(frame) else None


def _arrange(kept: _Arrangement, said: str) -> None:
    """A heading sorts upwards, then downwards, then gives the table its own order back."""
    match said.partition(" "):
        case "sort", _, name if name == kept.by:
            kept.by, kept.descending = None if kept.descending else name, not kept.descending
        case "sort", _, name:
            kept.by, kept.descending = name, False
        case "more", _, _:
            kept.rows *= 3
        case _:
            pass


def _order(frame: pd.DataFrame, column: Column, display: Display, descending: bool) -> pd.Index:
    """Numbers by their unrounded value, and text as it is shown, with q2 before q10. What is undefined comes last."""
    values: Any = frame[column.name]
    numbers: Any = pd.to_numeric(values, errors="coerce")
    if numbers.count() < values.count():
        texts = pd.Series(cells(Table("", frame, ()), column, display), dtype="str").where(values.notna())
        numbers = texts.str.casefold().str.replace(r"\d+", lambda digits: digits[0].zfill(20), regex=True)
    return numbers.sort_values(ascending=not descending, kind="stable").index


def _heading(column: Column, kept: _Arrangement) -> str:
    button = tag("button", "", heading(column), data_click=f"sort {column.name}")
    order = _ORDERS[kept.descending] if column.name == kept.by else "none"
    return tag("th", "number" * is_numeric(column), inner=button, scope="col", aria_sort=order)


def _cells(table: Table, column: Column, display: Display) -> list[str]:
    texts = [text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…" for text in cells(table, column, display)]
    style = "number" if is_numeric(column) else "long" * any(len(text) > 40 for text in texts)
    return [tag("td", style, text) for text in texts]
