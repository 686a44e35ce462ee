"""An episode at a glance: a mark for each step."""

from collections.abc import Sequence

import msgspec

from ....data.episodes import ERRORS, SWITCHES, Turn
from ....data.wording import count
from ....queries.item_details import Reply
from ..text import tag


def turns_of(reply: Reply) -> list[Turn]:
    return [msgspec.convert(step.data, Turn) for step in reply.steps]


def is_episode(reply: Reply) -> bool:
    return bool(reply.steps) and all(
        step.kind == "action" and {"before", "after"} <= step.data.keys() for step in reply.steps
    )


def episode_summary(reply: Reply) -> str:
    """For a reply's card: a mark for each step, the states passed, and the main counts."""
    turns = turns_of(reply)
    shortest = reply.measures.get("shortest_steps")
    facts = [
        count(len(turns), "step") + (f" ({shortest:g} would do)" if shortest else ""),
        f"{count(turns[-1].reached, 'goal')} reached",
    ]
    states = " → ".join([turns[0].before or "unknown", *(state for turn in turns for state in turn.entered)])
    return timeline(turns, 0, "") + tag("div", "es-text", states) + tag("div", "es-note", "; ".join(facts))


def judgement(turn: Turn) -> tuple[str, str, str]:
    """The style, the sign and the words."""
    if turn.reached > turn.goal:
        return "right", "✓", "Goal reached"
    if turn.kind in ERRORS:
        return "wrong", "✗", f"Error: {ERRORS[turn.kind][0]}"
    if turn.kind in SWITCHES:
        return "unscored", "↻", SWITCHES[turn.kind]
    return ("partial", "→", "The state changed") if turn.entered else ("unscored", "–", "No change of state")


def timeline(turns: Sequence[Turn], current: int, caption: str) -> str:
    marks: list[str] = []
    for number, turn in enumerate(turns, 1):
        style, sign, words = judgement(turn)
        marks.append(
            tag(
                "span",
                f"es-mark es-{style}" + " es-current" * (number == current),
                sign,
                title=f"Step {number}: {words}",
            )
        )
    return tag("div", "es-marks", inner="".join(marks) + tag("span", "es-note", caption))
