"""Findings as cards, each with its evidence and a way to its items."""

import functools
from typing import Any

import pandas as pd
import streamlit as st

from ...data.catalog import run_key
from ...data.result import Result
from ...data.wording import count
from ...queries.slicing import model_runs
from .links import open_items
from .results import show_chart, show_table
from .text import say, tag
from .view import View

_KINDS = {"weak": "Weak spot", "swap": "Swap", "hard": "Hard slice"}
_IN_SIGHT = 3


def slice_filters(view: View, row: pd.Series) -> dict[str, Any]:
    """The state in which Browse lists the items of a finding, within the sidebar's filters."""
    named = [run_key(model, row["condition"]) for model in row[["model", "rival"]].dropna()] * (row["kind"] != "hard")
    scored = named or [run.key for run in model_runs(view.scope) if run.condition == row["condition"]]
    paired = pd.notna(row["facet_2"])
    grouping = {"by": row["facet"], "within": row["facet_2"] if paired else "-", "merge": None, "cut": None}
    groups = {"group": row["value"], "panel": row["value_2"] if paired else None}
    return grouping | groups | {"scored": scored, "pin": named}


def finding_cards(view: View, result: Result) -> None:
    table = result.table
    if table.empty:
        say(f"Findings: {result.finding[0].lower()}{result.finding[1:]}", "es-note")
        return
    in_sight = table[~table["minor"]].iloc[:_IN_SIGHT]
    rest = table.drop(in_sight.index)
    if in_sight.empty:
        more = f"{count(len(rest), 'finding')} about the lowest-scoring models"
    else:
        _cards(view, in_sight)
        more = f"{len(rest)} more, and how they were found" if len(rest) else "How these were found"
    folded = st.expander(more, key="all-findings", on_change="rerun", type="compact")
    if folded.open:
        with folded:
            for first in range(0, len(rest), _IN_SIGHT):
                _cards(view, rest.iloc[first : first + _IN_SIGHT])
            show_chart(view, result, link=functools.partial(slice_filters, view))
            show_table(view, result, link=functools.partial(slice_filters, view))
            say(" ".join([result.full_method, str(result.counts), *result.notes]), "es-note")
            st.code(result.origin.command("table"), language=None, wrap_lines=True)


def _cards(view: View, rows: pd.DataFrame) -> None:
    several = len(view.selection.condition) > 1
    for column, (number, row) in zip(st.columns(len(rows)), rows.iterrows(), strict=True):
        with column, st.container(border=True, height="stretch", gap="xsmall", vertical_alignment="distribute"):
            kind = _KINDS[row["kind"]] + f" · {view.study.display.name(row['condition'])}" * several
            st.html(
                tag("div", "es-label", kind, style="margin: 0")
                + tag("div", "es-text", row["statement"], style="font-weight: 600; margin: 0.3rem 0; line-height: 1.35")
                + tag("div", "es-note", row["evidence"])
            )
            if st.button("Open the items", key=f"finding-{number}", icon=":material/photo_library:", type="tertiary"):
                open_items(**slice_filters(view, row))
