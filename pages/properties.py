"""Do two groups of items differ in anything but their name?"""

from typing import Any

import pandas as pd
import streamlit as st

from ..queries import properties
from ..queries.grouping import REST
from .widgets.grouping import grouping_state, two_group_controls
from .widgets.results import show_result
from .widgets.view import View


def show(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        view, between = two_group_controls(view)

    def link(row: pd.Series) -> dict[str, Any]:
        return {"group": [] if row["group_b"] == REST else [row["group_a"], row["group_b"]]} | grouping_state(view)

    show_result(view, properties(view.study, view.selection, between=between), link=link)
