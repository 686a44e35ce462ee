"""The user's own queries."""

import pandas as pd
import streamlit as st

from ..data.errors import EvalsightError
from ..data.result import Table
from ..data.wording import count
from ..queries.scope import Scope
from ..queries.sql.tables import RELATIONS, tables_of
from ..queries.sql.user_sql import EXAMPLES, Answer, Limits, run_query
from .widgets import state
from .widgets.downloads import csv_download
from .widgets.links import open_items
from .widgets.text import say, tag
from .widgets.view import View

_LIMITS = Limits()
_MONOSPACE = "<style>.st-key-query textarea { font-family: ui-monospace, Menlo, Consolas, monospace; }</style>"


def show(view: View) -> None:
    st.html(_MONOSPACE)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Examples", icon=":material/lightbulb:"):
            for title, example in EXAMPLES.items():
                st.button(title, type="tertiary", on_click=state.put, kwargs={"query": example})
        reference = st.popover("Tables", icon=":material/table:")
        whole = state.switch("All runs and items", "whole", help="Pass over the sidebar's filters, but not its rules.")
    if whole:
        view = view.narrowed(benchmark=(), model=(), condition=(), where=())
    scope = view.scope
    with reference:
        _reference(scope)
    query = state.get("query") or next(iter(EXAMPLES.values()))
    with st.container(key="query"):
        more = {"height": "content", "label_visibility": "collapsed"}
        state.bound(st.text_area, "Query", "query", query, lambda text: state.put(query=text), **more)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run", icon=":material/play_arrow:", type="primary", help="Or Ctrl+Enter in the query.")
        held = "every run and item" if whole else f"what the sidebar selects: {count(len(scope.runs), 'run')}"
        say(" ".join([f"The tables hold {held}.", *scope.notes()]), "es-note")
    with st.spinner("Running the query"):
        answer = _remembered(view, query)
    if isinstance(answer, str):
        st.code(answer, language=None, wrap_lines=True)
    else:
        _show_answer(view, answer)


def _remembered(view: View, query: str) -> Answer | str:
    """A tab keeps its last answer, so that a click on it does not run the query again."""
    key = (view.study.version, view.study.reviews.now.version, view.selection, query)
    known, answer = st.session_state.get("sql-answer", (None, ""))
    if known != key:
        try:
            answer = run_query(view.scope, query, _LIMITS)
        except EvalsightError as error:
            return str(error)
        st.session_state["sql-answer"] = key, answer
    return answer


def _reference(scope: Scope) -> None:
    tables = tables_of(scope)
    st.html(
        "".join(
            tag("div", "", inner=tag("strong", "", name) + tag("span", "", f": {relation.row}"))
            + tag("div", "es-note", ", ".join(tables.columns(name)), style="margin-bottom: 0.6rem")
            for name, relation in RELATIONS.items()
        )
    )


def _show_answer(view: View, answer: Answer) -> None:
    frame = answer.frame
    shown = {
        f"c{place}": values.map(str, na_action="ignore") if values.dtype == object else values
        for place, (_, values) in enumerate(frame.items())
    }
    labels = {key: st.column_config.Column(str(name)) for key, name in zip(shown, frame, strict=True)}
    # An id names an item only within its benchmark.
    linked = "id" in frame and view.scope.benchmarks == [view.benchmark]
    event = st.dataframe(
        pd.DataFrame(shown),
        column_config=labels,
        hide_index=True,
        placeholder="NULL",
        on_select="rerun" if linked else "ignore",
        selection_mode="single-cell",
        alt="The rows of the query",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        rows = count(len(frame), "row")
        size = (
            f"Only the first {rows}, here and in the CSV; `evalsight sql` gives them all." if answer.cut else f"{rows}."
        )
        say(size + " Click a row to open its item." * linked, "es-note")
        csv_download(Table("", frame, ()), "query", "sql")
    if linked and (cells := event["selection"]["cells"]):  # pyright: ignore[reportIndexIssue]
        open_items(item=str(frame["id"].iloc[cells[0][0]]))
