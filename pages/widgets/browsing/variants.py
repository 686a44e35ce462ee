"""Which of an item's pictures to show, where it has many."""

import re
from collections.abc import Sequence

import streamlit as st

from ....data.catalog import Run
from ....queries.item_details import Picture
from .. import state
from ..text import plain
from ..view import View

_ALL_SHOWN = 3  # up to this many, there is nothing to choose
_ROOM = 4
_MOST_BY_DEFAULT = 8


def own_pictures(pictures: Sequence[Picture], run: Run) -> list[Picture]:
    """Those named after the run's condition, such as `blue mask` or `inpaint (gpt-5.4)`; else the first."""

    def named(picture: Picture) -> bool:
        name = re.escape(picture.variant.partition(" (")[0])
        return bool(re.search(rf"(?:^|[,+] ){name}(?:$|[, ])", run.condition))

    own = [picture for picture in pictures if picture.variant == run.condition or named(picture)]
    return [picture for picture in own if picture.variant.endswith(f" ({run.model})")] or own or list(pictures[:1])


def default_pictures(pictures: Sequence[Picture], runs: Sequence[Run]) -> list[Picture]:
    """The first, the original and what these runs saw; then cue crops, while there is room."""
    wanted = [*pictures[:1], *(picture for picture in pictures if picture.variant == "original")]
    wanted += [picture for run in runs for picture in own_pictures(pictures, run)]
    names = list(dict.fromkeys(picture.variant for picture in wanted))[:_MOST_BY_DEFAULT]
    crops = [picture.variant for picture in pictures if "crop" in picture.variant and picture.variant not in names]
    names += crops[: max(_ROOM - len(names), 0)]
    return [picture for picture in pictures if picture.variant in names]


def chosen_pictures(view: View, pictures: Sequence[Picture], runs: Sequence[Run]) -> list[Picture]:
    """A choice holds from item to item. Numbered pictures are parts of one question, so they all show."""
    if len(pictures) <= _ALL_SHOWN or len({re.sub(r"\d+", "", picture.variant) for picture in pictures[1:]}) == 1:
        return list(pictures)
    names = [picture.variant for picture in pictures]
    default = [picture.variant for picture in default_pictures(pictures, runs)]
    chosen = [name for name in names if name in state.get_all("pictures")] or default
    state.bound(
        st.pills,
        "Pictures",
        "pictures",
        chosen,
        lambda picked: state.put(pictures=None if set(picked) == set(default) else picked),
        options=names,
        selection_mode="multi",
        format_func=lambda name: plain(view.study.display.name(name)),
        label_visibility="collapsed",
    )
    return [picture for picture in pictures if picture.variant in chosen]
