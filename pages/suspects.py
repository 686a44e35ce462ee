"""Items that may be at fault themselves, and the ranking without them."""

from typing import Any

import pandas as pd
import streamlit as st

from ..queries import suspects
from .widgets.links import open_items
from .widgets.results import show_chart, show_finding, show_table
from .widgets.text import notice, say
from .widgets.view import View

_MOST_OPENED = 300  # their ids stand in the URL


def show(view: View) -> None:
    result = suspects(view.study, view.selection)
    items = result.part("items").frame
    show_finding(result)
    if items.empty:
        notice(
            "Nothing to read",
            "An item is suspect if strong models agree on an answer that is marked wrong, or if weak models beat "
            "strong ones. Agreement shows only in short replies and extracted answers, and more models show more.",
        )
        return
    ids = list(dict.fromkeys(items["id"]))

    def one_of_them(row: pd.Series) -> dict[str, Any]:
        return {"id": ids[:_MOST_OPENED], "item": row["id"]}

    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Open them in Browse" if len(ids) <= _MOST_OPENED else f"Open the first {_MOST_OPENED} in Browse"
        if st.button(label, icon=":material/photo_library:"):
            open_items(id=ids[:_MOST_OPENED])
        say("Nothing is left out of other pages until you exclude it there.", "es-note")
    show_table(view, result, "items", one_of_them)
    st.header("The ranking without them", anchor=False)
    say("Dropping items on which strong models fail favours those models, so read the items before you quote this.")
    show_chart(view, result, link=None)
    show_table(view, result, link=None)
