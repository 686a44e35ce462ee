"""Tool traces replayed: each view that a model asked for, and whether it held the cue."""

from collections.abc import Sequence

import streamlit as st

from ....data.catalog import Shape
from ....data.errors import EvalsightError
from ....data.outlines import CUE
from ....data.wording import count
from ....figures.pictures import encoded
from ....figures.replay import Sight, cue_coverage, is_replayable, replay
from ....queries.item_details import Item, Reply, replies_to
from .. import state
from ..text import say, tag
from ..view import View
from .marks import badge, run_name
from .reply_cards import call_text
from .variants import own_pictures

_COVERED = 0.5  # of the cue's area
_MOST_TRACES, _MOST_CALLS = 8, 24


def show(view: View, item: Item, replies: Sequence[Reply]) -> None:
    if not item.pictures:
        return
    traces = _with_views(replies)
    if not traces:
        runs = [run for run in view.models_runs if run.has_tool_calls]
        traces = _with_views(replies_to(view.scope.of_runs(runs), item.item)) if runs else []
        if not traces or not state.switch("Replay the tool calls of other conditions", "replay"):
            return
    say("What the tools showed", "es-label")
    for reply in traces[:_MOST_TRACES]:
        _trace(view, item, reply)
    if len(traces) > _MOST_TRACES:
        say(f"And {count(len(traces) - _MOST_TRACES, 'more trace')}. Select fewer runs to see them.", "es-note")


def _with_views(replies: Sequence[Reply]) -> list[Reply]:
    return [reply for reply in replies if any(map(is_replayable, reply.steps))]


def _trace(view: View, item: Item, reply: Reply) -> None:
    picture = own_pictures(item.pictures, reply.run)[0]
    cues = [shape for shape in picture.shapes if shape.label == CUE]
    calls = list(filter(is_replayable, reply.steps))
    try:
        sights = replay(picture.path, calls[:_MOST_CALLS])
    except EvalsightError as error:
        say(f"{view.study.label(reply.run)}: {error}", "es-note")
        return
    summary = _summary(sights, cues) + f" Only the first {_MOST_CALLS} calls show." * (len(calls) > _MOST_CALLS)
    heading = run_name(view.study.label(reply.run), view.look.colour(reply.run.model)) + badge(reply.score)
    cards = "".join(_card(number, sight, cues) for number, sight in enumerate(sights, 1))
    st.html(
        tag("div", "es-legend", inner=heading + tag("span", "es-note", summary), style="margin: 0.4rem 0")
        + tag("div", "es-grid", inner=cards)
    )


def _summary(sights: Sequence[Sight], cues: Sequence[Shape]) -> str:
    boxes = [sight.box for sight in sights if sight.box]
    if not cues:
        return "No cue is marked on this picture."
    if not boxes:
        return "It never looked closer."
    covered = sum(cue_coverage(box, cues) >= _COVERED for box in boxes)
    return f"{covered} of {count(len(boxes), 'close view')} held at least half of the cue."


def _card(number: int, sight: Sight, cues: Sequence[Shape]) -> str:
    title = f"{number}. {call_text(sight.step)}"
    if sight.picture is None:
        face, verdict = tag("span", "es-face es-asks", sight.remark), ""
    else:
        face = tag("span", "es-face", inner=tag("img", "", src=encoded(sight.picture).address, alt=title))
        verdict = _coverage(sight, cues)
    foot = tag("span", "es-line es-note", title, title=title) + verdict
    return tag("div", "es-card", inner=face + tag("span", "es-foot", inner=foot), style="cursor: default")


def _coverage(sight: Sight, cues: Sequence[Shape]) -> str:
    if sight.box is None:
        return tag("span", "es-badge es-unscored", "the whole picture")
    if not cues:
        return ""
    share = cue_coverage(sight.box, cues)
    if share >= _COVERED:
        return tag("span", "es-badge es-right", f"✓ covers {share:.0%} of the cue")
    if share > 0:
        return tag("span", "es-badge es-partial", f"◐ only {share:.0%} of the cue")
    return tag("span", "es-badge es-wrong", "✗ misses the cue")
