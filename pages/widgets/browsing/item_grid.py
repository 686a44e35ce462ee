"""A page of items, as cards."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from ....data.catalog import Run
from ....data.errors import EvalsightError
from ....figures.pictures import thumbnail
from ....queries.item_details import Item, describe_items, item_scores
from ....queries.reviews.reviewed import overrides, readable, without_exclusions
from .. import state
from ..clickable import clickable
from ..text import tag
from ..view import View
from .chosen import chosen_ids, toggle
from .marks import mark, run_name

_PAGE_SIZE = 24
_MOST_MARKS = 8


def item_grid(view: View, found: pd.DataFrame, pinned: Sequence[Run], choosing: bool = False) -> None:
    """While `choosing`, a click puts an item in the qualitative figure, or takes it out."""
    runs = sorted(view.scope.runs, key=lambda run: run.human)
    many = len(runs) > _MOST_MARKS
    marked = list(pinned[:_MOST_MARKS]) if many else list(dict.fromkeys([*runs, *pinned]))
    pages = -(-len(found) // _PAGE_SIZE)
    page = state.get_whole("page", 1, pages) or 1
    rows = found.iloc[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
    items = describe_items(view.study, rows["item"].tolist())
    whole = view.narrowed(apply_reviews=without_exclusions(view.selection))
    scores = item_scores(whole.scope, rows["item"].tolist()) if marked else {}
    if marked:
        legend = "".join(run_name(view.study.label(run), view.look.colour(run.model)) for run in marked)
        st.html(tag("div", "es-legend", inner=tag("span", "es-note", "Marks, in order:") + legend))

    cards, chosen = [], chosen_ids(view)
    reviews, given = readable(view.study), overrides(view.study, view.selection)
    overridden = {(each.item, each.run) for each in reviews.verdicts.values() if each.response in given}
    for item, passed, scored in zip(items, rows["passed"], rows["scored"], strict=True):
        marks = [
            mark(
                scores[item.item, run.run],
                view.study.label(run),
                view.look.colour(run.model),
                (item.item, run.run) in overridden,
            )
            if (item.item, run.run) in scores
            else tag("span", "es-mark", title=f"{view.study.label(run)}: no reply")
            for run in marked
        ]
        tally = tag("span", "es-note", f"{passed} of {scored} right" if scored else "unscored") if many else ""
        place = chosen.index(item.id) + 1 if item.id in chosen else None
        cards.append(_card(view, item, "".join(marks) + tally, place, item.item in reviews.excluded))
    clickable(
        "item-grid", "es-grid", "".join(cards), lambda name: toggle(view, name) if choosing else state.put(item=name)
    )
    if pages > 1:
        with st.container(horizontal_alignment="center"):
            state.bound(lambda _, **more: st.pagination(pages, **more), "", "page", page, lambda to: state.put(page=to))


def page_of(position: int) -> int:
    return position // _PAGE_SIZE + 1


def _card(view: View, item: Item, marks: str, place: int | None, excluded: bool) -> str:
    face = tag("span", "es-face es-asks", (item.question or item.reference or f"Item {item.id}")[:400])
    if item.pictures:
        try:
            address = thumbnail(item.pictures[0].path, view.study.version)
            face = tag("span", "es-face", inner=tag("img", "", src=address, alt=""))
        except EvalsightError as error:
            face = tag("span", "es-face es-asks", error)
    main = next(iter(view.facets), "")
    about = " · ".join([*["Excluded"] * excluded, item.id, *map(view.study.display.name, item.facets.get(main, []))])
    lines = tag("span", "es-line es-note", about)
    if item.reference:
        lines += tag(
            "span", "es-line", inner=tag("span", "es-note", "Reference: ") + tag("span", "", item.reference[:200])
        )
    inner = face + tag("span", "es-foot", inner=lines + tag("span", "es-marks", inner=marks))
    inner += tag("span", "es-place", place, title="Its place in the figure") if place else ""
    classes = "es-card" + " es-chosen" * bool(place) + " es-excluded" * excluded
    return tag("button", classes, inner=inner, data_click=item.id, title=(item.question or "")[:400], type="button")
