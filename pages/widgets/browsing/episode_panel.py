"""An episode, step by step: the view with the click and the target, what happened, and the way through the states."""

from collections.abc import Sequence

import msgspec
import streamlit as st

from ....data.catalog import Step
from ....data.episodes import ERRORS, GOALS, MACHINE, SHORTEST, SWITCHES, Turn
from ....data.errors import EvalsightError
from ....data.machines import SCALE
from ....data.wording import count
from ....figures.pictures import full_size
from ....figures.state_graph import Transition, state_graph
from ....queries.item_details import Item, Reply
from .. import state
from ..text import say, tag
from ..view import View
from .marks import verdict

_TAKEN, _SHORTEST, _CLICK = "#2B7FC0", "#009E73", "#D55E00"
_TALLEST = 380  # pixels


def show(view: View, item: Item, replies: Sequence[Reply]) -> None:
    played = {_key(reply): reply for reply in replies if is_episode(reply)}
    if not played:
        return
    st.header("Replay")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = {key: _name(view, reply) for key, reply in played.items()}
        reply = played[state.choose("Episode of", "replay", names, resets=("step",), width=320)]
        number = _step_controls(item, len(reply.steps))
    turns = [msgspec.convert(step.data, Turn) for step in reply.steps]
    goals = item.details.get(GOALS, "").splitlines()
    st.html(_timeline(turns, number, f"Step {number} of {len(turns)}"))
    left, right = st.columns(2, gap="medium")
    with left:
        _scene(item, turns[number - 1])
    with right:
        _account(reply.steps[number - 1], turns[number - 1], goals)
    _paths(item, turns[:number], goals)


def is_episode(reply: Reply) -> bool:
    return bool(reply.steps) and all(
        step.kind == "action" and {"before", "after"} <= step.data.keys() for step in reply.steps
    )


def episode_summary(reply: Reply) -> str:
    """For a reply's card: a mark for each step, the states passed, and the main counts."""
    turns = [msgspec.convert(step.data, Turn) for step in reply.steps]
    shortest = reply.measures.get("shortest_steps")
    facts = [
        count(len(turns), "step") + (f" ({shortest:g} would do)" if shortest else ""),
        f"{count(turns[-1].reached, 'goal')} reached",
    ]
    states = " → ".join([turns[0].before or "unknown", *(state for turn in turns for state in turn.entered)])
    return _timeline(turns, 0, "") + tag("div", "es-text", states) + tag("div", "es-note", "; ".join(facts))


def _key(reply: Reply) -> str:
    return "#".join([reply.run.key, *(str(each) for each in (reply.rater, reply.repeat) if each is not None)])


def _name(view: View, reply: Reply) -> str:
    who = [f"{kind} {each}" for kind, each in (("rater", reply.rater), ("repeat", reply.repeat)) if each is not None]
    return f"{verdict(reply.score)[1]} {', '.join([view.study.label(reply.run), *who])}"


def _step_controls(item: Item, steps: int) -> int:
    """The step shown, from 1. That of another item is not carried over."""
    given = state.get("step") or ""
    is_own = state.get("step_of") in (None, item.id)
    number = min(max(int(given[:9]), 1), steps) if given.isdecimal() and is_own else 1

    def go(to: int) -> None:
        state.put(step=to, step_of=item.id)

    st.button("Back", icon=":material/skip_previous:", disabled=number == 1, on_click=go, args=(number - 1,))
    st.button("Forward", icon=":material/skip_next:", disabled=number == steps, on_click=go, args=(number + 1,))
    if steps > 1:
        state.bound(st.slider, "Step", "step", number, go, min_value=1, max_value=steps)
    return number


def _judgement(turn: Turn) -> tuple[str, str, str]:
    """The style, the sign and the words."""
    if turn.reached > turn.goal:
        return "right", "✓", "Goal reached"
    if turn.kind in ERRORS:
        return "wrong", "✗", f"Error: {ERRORS[turn.kind][0]}"
    if turn.kind in SWITCHES:
        return "unscored", "↻", SWITCHES[turn.kind]
    return ("partial", "→", "The state changed") if turn.entered else ("unscored", "–", "No change of state")


def _timeline(turns: Sequence[Turn], current: int, caption: str) -> str:
    marks: list[str] = []
    for number, turn in enumerate(turns, 1):
        style, sign, words = _judgement(turn)
        ring = f"outline: 2px solid {_TAKEN}" if number == current else ""
        marks.append(tag("span", f"es-mark es-{style}", sign, title=f"Step {number}: {words}", style=ring))
    return tag("div", "es-marks", inner="".join(marks) + tag("span", "es-note", caption), style="flex-wrap: wrap")


def _scene(item: Item, turn: Turn) -> None:
    """Only a picture that the study found for this item is opened, whatever the step calls its view."""
    picture, shape, missing = "", 4 / 3, "No picture of this view was found. "
    if path := next((each.path for each in item.pictures if each.variant == turn.view), None):
        try:
            shown = full_size(path)
        except EvalsightError as error:
            missing = f"{error} "
        else:
            picture = tag("img", "", src=shown.address, alt=f"The {turn.view} view", style="width:100%; display:block")
            shape, missing = shown.width / shown.height, ""

    def at(left: float, top: float, style: str) -> str:
        return f"position:absolute; box-sizing:border-box; left:{left / SCALE:.2%}; top:{top / SCALE:.2%}; {style}"

    overlays: list[str] = []
    for left, top, right, bottom in turn.targets:
        size = f"width:{(right - left) / SCALE:.2%}; height:{(bottom - top) / SCALE:.2%}"
        edge = f"border:3px solid {_SHORTEST}; box-shadow:0 0 0 1px white"
        overlays.append(tag("span", "es-target", style=at(left, top, f"{size}; {edge}"), title="Target"))
    if turn.point:
        dot = f"width:16px; height:16px; margin:-8px; border-radius:50%; background:{_CLICK}; border:2px solid white"
        overlays.append(
            tag("span", "es-click", style=at(*turn.point, f"{dot}; box-shadow:0 0 0 1px black"), title="Click")
        )
    frame = (
        f"position:relative; overflow:hidden; aspect-ratio:{shape:.4f}; max-width:{_TALLEST * shape:.0f}px; "
        "background:var(--es-wash); border-radius:0.4rem"
    )
    st.html(tag("div", "", inner=picture + "".join(overlays), style=frame))
    keys = ["Dot: the click."] * bool(turn.point) + ["Box: the component that leads to the goal."] * bool(turn.targets)
    say(f"{missing}View: {turn.view or 'not recorded'}. {' '.join(keys)}", "es-note")


def _account(step: Step, turn: Turn, goals: Sequence[str]) -> None:
    style, sign, words = _judgement(turn)
    st.html(tag("span", f"es-badge es-{style}", f"{sign} {words}"))
    action = step.name + (f" [{', '.join(turn.params)}]" if turn.params else "")
    action += f" at ({turn.point[0]:g}, {turn.point[1]:g})" if turn.point else ""
    facts = {
        f"Goal {turn.goal + 1} of {len(goals)}": next(iter(goals[turn.goal :]), None),
        "Action": action + (f", on {turn.component}" if turn.component else ""),
        "Best next move": "\n".join(turn.wanted),
        "State": " → ".join([turn.before or "unknown", *turn.entered]),
        "Feedback": step.text,
        "The agent wrote": turn.output,
    }
    cells = (
        tag("span", "es-note", name) + tag("span", "es-text es-scroll", text) for name, text in facts.items() if text
    )
    grid = "display:grid; grid-template-columns:max-content 1fr; gap:0.45rem 1rem; align-items:baseline"
    st.html(tag("div", "", inner="".join(cells), style=grid))


def _transitions(item: Item, detail: str) -> list[Transition]:
    return msgspec.json.Decoder(Transition).decode_lines(item.details.get(detail, ""))


def _paths(item: Item, turns: Sequence[Turn], goals: Sequence[str]) -> None:
    start = [turns[0].before] if turns[0].before else []
    machine, shortest = _transitions(item, MACHINE), _transitions(item, SHORTEST)
    paths = [("Path taken, up to this step", [*start, *(each for turn in turns for each in turn.entered)], _TAKEN)]
    if shortest:
        paths.append(("A shortest path", [shortest[0][0], *(end for _, _, end in shortest)], _SHORTEST))
    st.html("<style>.stGraphVizChart text { fill: currentColor; }</style>")  # Graphviz knows no themes
    for column, (title, path, colour) in zip(st.columns(2, gap="medium"), paths, strict=False):
        with column:
            say(title, "es-label")
            say(" → ".join(path), "es-note")
            st.graphviz_chart(state_graph(machine, path, goals, colour))
    lacking = "" if machine else " This device's state machine was not found, so only the path is drawn."
    say(f"Goal states have a double border.{lacking}", "es-note")
