"""The replies to one item, a card for each run."""

import itertools
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ....data.catalog import Run, Step
from ....data.wording import listing
from ....queries.item_details import Reply
from ..text import say, tag, with_maths
from ..view import View
from .episode_marks import episode_summary, is_episode
from .marks import badge, mean_badge, run_name

_COLUMNS = 3
_LONGEST_ANSWER = 60
_MOST_REPLIES = 50  # of one run: repeats or raters


class _Passage(str):
    """A model's own words, as against the HTML around them."""


def in_card_order(replies: Sequence[Reply]) -> list[Reply]:
    """Those that have a place on a card."""
    return [
        each for _, own in itertools.groupby(replies, lambda reply: reply.run) for each in list(own)[:_MOST_REPLIES]
    ]


def who_replied(reply: Reply) -> str:
    return f"Rater {reply.rater}" if reply.rater is not None else f"Repeat {reply.repeat}" if reply.repeat else ""


def blind_card(reply: Reply, maths: bool) -> None:
    """With no trace of the model or the verdict."""
    say("Reply", "es-label")
    _boxed(st.container(border=True, gap="xsmall", key="blind-reply"), _words(reply), maths)


def _boxed(box: DeltaGenerator, pieces: Sequence[str], maths: bool) -> None:
    for piece in pieces:
        if isinstance(piece, _Passage) and maths:
            box.markdown(with_maths(piece))
        else:
            box.html(tag("div", "es-text", piece) if isinstance(piece, _Passage) else piece)


def reply_cards(view: View, replies: Sequence[Reply], runs: Sequence[Run], maths: bool) -> None:
    cards = [_card(view, run, list(own)) for run, own in itertools.groupby(replies, lambda reply: reply.run)]
    say("Replies", "es-label")
    if maths:
        for start in range(0, len(cards), _COLUMNS):
            for place, column in zip(range(start, len(cards)), st.columns(min(len(cards), _COLUMNS)), strict=False):
                box = column.container(border=True, height="stretch", gap="xsmall", key=f"reply-card-{place}")
                _boxed(box, cards[place], maths)
    elif cards:
        # One element for all: the browser draws it several times faster than a container for each.
        pieces = (
            "".join(tag("div", "es-text es-scroll", each) if isinstance(each, _Passage) else each for each in card)
            for card in cards
        )
        st.html(tag("div", "es-replies", inner="".join(tag("div", "es-reply", inner=each) for each in pieces)))
    answered = {reply.run for reply in replies}
    if silent := [view.study.label(run) for run in runs if run not in answered]:
        say(f"No reply from {listing(silent, 12)}.", "es-note")


def _card(view: View, run: Run, replies: Sequence[Reply]) -> list[str]:
    name = run_name(view.study.label(run), view.look.colour(run.model))
    marks = _selectable(replies[0]) if len(replies) == 1 else {"data_rated": ""} if run.human else {}
    pieces = [tag("div", "es-head", inner=name + mean_badge(replies), **marks)]
    for reply in replies[:_MOST_REPLIES]:
        if len(replies) > 1:
            head = tag("span", "es-note", who_replied(reply)) + badge(reply.score)
            pieces.append(tag("div", "es-head es-turn", inner=head, **_selectable(reply)))
        pieces += [*_words(reply, summed=True), *_facts(reply), *_reviews(view, reply)]
    if len(replies) > _MOST_REPLIES:
        pieces.append(tag("div", "es-note", f"And {len(replies) - _MOST_REPLIES:,} more."))
    return pieces


def _selectable(reply: Reply) -> dict[str, str]:
    """What review_bar.js knows a reply by."""
    return {} if reply.carried else {"data_reply": str(reply.response)}


def _reviews(view: View, reply: Reply) -> list[str]:
    off = "" if view.selection.apply_reviews in ("all", "verdicts") else " (switched off)"
    said = [f"You: {reply.verdict}{off}"] * bool(reply.verdict)
    said += [f"Audit label: {reply.label}".replace("unsure", "can't tell")] * bool(reply.label)
    chips = "".join(tag("span", "es-tag", each) for each in (*said, *reply.tags))
    pieces = [tag("div", "es-legend", inner=chips)] * bool(chips)
    return pieces + [tag("div", "es-text es-remark", reply.note)] * bool(reply.note)


def _words(reply: Reply, summed: bool = False) -> list[str]:
    """An episode can be `summed` up, where the replay below shows its steps."""
    error = [tag("div", "es-text es-error", f"Error: {reply.error}")] * bool(reply.error)
    if summed and is_episode(reply):
        return [episode_summary(reply), *error]
    pieces = [tag("div", "es-note", "Not retried: this is the baseline's reply.")] * reply.carried
    pieces += [piece for step in reply.steps for piece in _step(step)]
    if reply.reply and reply.reply.strip():
        if not any(step.kind == "reply" and step.text == reply.reply for step in reply.steps[-1:]):
            pieces += [tag("div", "es-note es-turn", "graded reply")] * bool(reply.steps) + [_Passage(reply.reply)]
    elif not reply.error:
        pieces.append(tag("div", "es-note", "The file keeps no reply." if reply.reply is None else "Empty reply."))
    return pieces + error


def _facts(reply: Reply) -> list[str]:
    measures = {} if is_episode(reply) else reply.measures
    facts = [f"{name.replace('_', ' ')}: {value:,.6g}" for name, value in measures.items()]
    if reply.answer and reply.answer.strip().lower() != (reply.reply or "").strip().lower():
        facts.insert(0, f"extracted: {reply.answer[:_LONGEST_ANSWER]}" + "…" * (len(reply.answer) > _LONGEST_ANSWER))
    judges = "".join(badge(score, judge) for judge, score in reply.verdicts.items())
    foot = (judges and tag("span", "es-note", "Judges") + judges) + "".join(
        tag("span", "es-note", each) for each in facts
    )
    return [tag("div", "es-legend", inner=foot)] * bool(foot)


def call_text(step: Step) -> str:
    arguments = ", ".join(f"{key}={value}" for key, value in step.data.items() if key != "skipped")
    return f"{step.name}({arguments[:300]})" + ", not run" * (step.data.get("skipped") is True)


def _step(step: Step) -> list[str]:
    heading = step.name if step.kind == "reply" else call_text(step)
    return [tag("div", "es-note es-turn", heading), *([_Passage(step.text)] if step.text else [])]
