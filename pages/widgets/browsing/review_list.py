"""All of a benchmark's reviews at a glance: the tags as filters, and the reviews that no longer apply."""

from collections.abc import Collection

import pandas as pd
import streamlit as st

from ....data.result import Column, Table
from ....data.wording import count
from ....queries.reviews.reviewed import readable
from ....queries.reviews.reviewing import discard_stale
from .. import state
from ..table import table_widget
from ..text import plain, say
from ..view import View
from .review_bar import why_locked


def tag_filters(view: View, items: Collection[int]) -> None:
    """Each tag with the number of `items` on which a selected run has it."""
    counts = readable(view.study).tag_counts({run.run for run in view.scope.runs}, items)
    chosen = state.get_all("tag")
    for index, tag in enumerate(dict.fromkeys([*(tag for tag, _ in counts.most_common()), *chosen])):
        others = [each for each in chosen if each != tag]
        st.button(
            plain(f"{tag} · {counts[tag]:,}"),
            key=f"tag-{index}",
            icon=":material/sell:",
            size="small",
            type="primary" if tag in chosen else "secondary",
            on_click=state.put,
            kwargs={"tag": others if tag in chosen else [*others, tag], "page": None},
        )


def stale_reviews(view: View) -> None:
    for line in view.study.reviews.now.damage:
        say(line, "es-note")
    stale = [each for each in readable(view.study).stale if each.benchmark in (None, view.benchmark)]
    if not stale:
        return
    with st.expander(
        f"{count(len(stale), 'review')} not applied, since the results have changed", icon=":material/history:"
    ):
        rows = [
            (on.item, on.model, each.record.kind, each.record.value, each.stale, f"{each.record.time:%Y-%m-%d}")
            for each in stale
            if (on := each.record.on)
        ]
        frame = pd.DataFrame(rows, columns=["Item", "Model", "Review", "Said", "Why", "Made"])
        columns = tuple(Column(name, name) for name in frame.columns)
        table_widget(Table("Reviews that are not applied", frame, columns), view.study.display, "stale-reviews")
        say("They apply again if the results change back. Review a reply again to settle it.", "es-note")
        st.button(
            "Discard them", on_click=discard_stale, args=(view.study, view.benchmark), disabled=bool(why_locked(view))
        )
