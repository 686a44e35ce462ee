"""Reviewing the replies to one item."""

from collections.abc import Sequence

import streamlit as st

from ....queries.item_details import Item, Reply
from ....queries.reviews import reviewing
from ....queries.reviews.reviewed import readable
from ..view import View
from .reply_cards import in_card_order, who_replied
from .review_bar import Action, Event, Target, review_bar

_NOUNS = {"verdict": "verdict", "tag": "tag", "untag": "removal of a tag", "note": "note", "exclude": "exclusion"}


def show(view: View, item: Item, replies: Sequence[Reply]) -> None:
    study = view.study
    if study.reviews.now.problem:
        return
    state = readable(study)
    targets = {
        reply.response: Target(
            str(reply.response),
            reply.run.run,
            " · ".join(filter(None, [study.label(reply.run), who_replied(reply)])),
            reply.tags,
            reply.note,
        )
        for reply in in_card_order(replies)
        if not reply.carried
    }
    none = not targets
    actions = [
        Action("right", "✓ Right", "r", none),
        Action("wrong", "✗ Wrong", "w", none),
        Action("tag", "Tag", "t", none),
        Action("note", "Note", "n", none),
        Action("include", "Include item", "x")
        if item.item in state.excluded
        else Action("exclude", "Exclude item", "x"),
        Action("undo", "Undo", "u", reviewing.last_review(study, item.item) is None),
    ]
    tags = [tag for tag, _ in state.tag_counts(range(len(study.runs))).most_common()]
    review_bar(view, item.item, list(targets.values()), actions, lambda event: _save(view, event), tags)


def _save(view: View, event: Event) -> None:
    study = view.study
    match event.action:
        case "right" | "wrong":
            reviewing.set_verdict(study, int(event.response), event.action, view.selection.metric)
        case "tag" | "untag":
            reviewing.set_tag(study, int(event.response), event.value, event.action == "tag")
        case "note":
            reviewing.set_note(study, int(event.response), event.value)
        case "exclude" | "include":
            reviewing.set_excluded(study, event.item, event.action == "exclude")
        case _:
            if last := reviewing.last_review(study, event.item):
                reviewing.undo(study, last)
                st.toast(f"Undid the last {_NOUNS[last.record.kind]} on this item.")
