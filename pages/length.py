"""Do long replies do worse?"""

from typing import Any

import pandas as pd
import streamlit as st

from ..data.result import Result
from ..queries import length, length_bands, length_bins, length_limit, length_spread, length_within
from ..queries.counting import UNIT_NAMES, has_unit
from ..queries.lengths import measured_runs
from .widgets import state
from .widgets.links import row_filters
from .widgets.numbers import whole_number
from .widgets.results import show_chart, show_finding, show_result, show_table
from .widgets.view import View

_LONGEST = 10**9
_QUESTIONS = {
    "curve": ("Accuracy by length", length_bins),
    "odds": ("Is it significant?", length),
    "spread": ("Right and wrong", length_spread),
    "bands": ("By difficulty", length_bands),
    "within": ("Within items", length_within),
    "limit": ("Token limit", length_limit),
}


def show(view: View) -> None:
    offered = {name: label for name, (label, each) in _QUESTIONS.items() if each.needs.met(view.study, view.benchmark)}
    question = state.choose("Question", "ask", offered, buttons=True, label_visibility="collapsed")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = _controls(view, question)
    with st.spinner("Counting the replies' lengths"):
        result = _QUESTIONS[question][1](view.study, view.selection, **options)
    if question == "spread":
        _spread(view, result)
    elif question == "curve" and not result.table.duplicated(["model", "condition"]).any():
        show_finding(result)  # one bin makes no curve
    else:
        show_result(view, result, link=_filters)


def _controls(view: View, question: str) -> dict[str, Any]:
    runs = measured_runs(view.scope)
    units = {unit: name for unit, name in UNIT_NAMES.items() if any(has_unit(run, unit) for run in runs)}
    if "reasoning" not in units:
        units.pop("output", None)
    options: dict[str, Any] = {"unit": state.choose("Unit", "unit", {"auto": "Automatic", **units}, width=210)}
    if question == "limit":
        return options | {"limit": whole_number("Limit", "length-limit", 1, _LONGEST, placeholder="Find it", width=170)}
    if question in ("curve", "bands"):
        usual = 6 if question == "curve" else 3
        options["bins"] = whole_number("Bins", f"{question}-bins", 2, 50, usual, width=140)
        options["bin_width"] = whole_number("Or bins of width", "bin-width", 1, _LONGEST, placeholder="Any", width=170)
    why = "Leave out each run's replies above its 95th percentile, as the OccludeBench paper does."
    return options | {"trim": state.switch("Trim the longest 5%", "trim", help=why)}


def _spread(view: View, result: Result) -> None:
    show_finding(result)
    if not result.table.empty:
        show_chart(view, result, "histogram", _filters, "bins")
        show_table(view, result, link=_filters)


def _filters(row: pd.Series) -> dict[str, Any]:
    if "start" in row:
        span = (row["start"], row["limit"] if row["start"] < row["limit"] else _LONGEST)
    else:
        span = (row["shortest"], row["longest"])
    which = "repeated" if "mixed" in row else row.get("outcome")
    return row_filters(row) | {"length": span, "length_unit": row["unit"], "length_of": which, "band": row.get("band")}
