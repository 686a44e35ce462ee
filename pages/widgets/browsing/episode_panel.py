"""An episode, step by step: the view with the click and the target, what happened, and the way through the states."""

from collections.abc import Sequence

import msgspec
import streamlit as st

from ....data.catalog import Step
from ....data.episodes import GOALS, MACHINE, SHORTEST, Turn
from ....data.errors import EvalsightError
from ....data.machines import SCALE
from ....figures.pictures import full_size
from ....figures.state_graph import Transition, state_graph
from ....queries.item_details import Item, Reply
from .. import state
from ..text import say, tag
from ..view import View
from .episode_marks import is_episode, judgement, timeline, turns_of
from .marks import verdict

_TAKEN, _SHORTEST = "#2B7FC0", "#009E73"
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
    turns = turns_of(reply)
    goals = item.details.get(GOALS, "").splitlines()
    st.html(timeline(turns, number, f"Step {number} of {len(turns)}"))
    left, right = st.columns(2, gap="medium")
    with left:
        _scene(item, turns[number - 1])
    with right:
        _account(reply.steps[number - 1], turns[number - 1], goals)
    _paths(item, turns[:number], goals)


def _key(reply: Reply) -> str:
    return "#".join([reply.run.key, *(str(each) for each in (reply.rater, reply.repeat) if each is not None)])


def _name(view: View, reply: Reply) -> str:
    who = [f"{kind} {each}" for kind, each in (("rater", reply.rater), ("repeat", reply.repeat)) if each is not None]
    return f"{verdict(reply.score)[1]} {', '.join([view.study.label(reply.run), *who])}"


def _step_controls(item: Item, steps: int) -> int:
    """The step shown, from 1. That of another item is not carried over."""
    given, is_own = state.get_whole("step", 1, steps), state.get("step_of") in (None, item.id)
    number = given if given and is_own else 1

    def go(to: int) -> None:
        state.put(step=to, step_of=item.id)

    st.button("Back", icon=":material/skip_previous:", disabled=number == 1, on_click=go, args=(number - 1,))
    st.button("Forward", icon=":material/skip_next:", disabled=number == steps, on_click=go, args=(number + 1,))
    if steps > 1:
        state.bound(st.slider, "Step", "step", number, go, min_value=1, max_value=steps)
    return number


def _scene(item: Item, turn: Turn) -> None:
    """Only a picture that the study found for this item is opened, whatever the step calls its view."""
    picture, shape, missing = "", 4 / 3, "No picture of this view was found. "
    if path := next((each.path for each in item.pictures if each.variant == turn.view), None):
        try:
            shown = full_size(path)
        except EvalsightError as error:
            missing = f"{error} "
        else:
            picture = tag("img", "", src=shown.address, alt=f"The {turn.view} view")
            shape, missing = shown.width / shown.height, ""

    def placed(classes: str, title: str, *edges: float) -> str:
        sides = zip(("left", "top", "width", "height"), edges, strict=False)
        return tag("span", classes, title=title, style="; ".join(f"{side}: {at / SCALE:.2%}" for side, at in sides))

    overlays = [placed("es-target", "Target", x, y, right - x, bottom - y) for x, y, right, bottom in turn.targets]
    overlays += [placed("es-click", "Click", *turn.point)] if turn.point else []
    size = f"aspect-ratio: {shape:.4f}; max-width: {_TALLEST * shape:.0f}px"
    st.html(tag("div", "es-scene", inner=picture + "".join(overlays), style=size))
    keys = ["Dot: the click."] * bool(turn.point) + ["Box: the component that leads to the goal."] * bool(turn.targets)
    say(f"{missing}View: {turn.view or 'not recorded'}. {' '.join(keys)}", "es-note")


def _account(step: Step, turn: Turn, goals: Sequence[str]) -> None:
    style, sign, words = judgement(turn)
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
    st.html(tag("div", "es-facts", inner="".join(cells)))


def _transitions(item: Item, detail: str) -> list[Transition]:
    return msgspec.json.Decoder(Transition).decode_lines(item.details.get(detail, ""))


def _paths(item: Item, turns: Sequence[Turn], goals: Sequence[str]) -> None:
    start = [turns[0].before] if turns[0].before else []
    machine, shortest = _transitions(item, MACHINE), _transitions(item, SHORTEST)
    paths = [("Path taken, up to this step", [*start, *(each for turn in turns for each in turn.entered)], _TAKEN)]
    if shortest:
        paths.append(("A shortest path", [shortest[0][0], *(end for _, _, end in shortest)], _SHORTEST))
    for column, (title, path, colour) in zip(st.columns(2, gap="medium"), paths, strict=False):
        with column:
            say(title, "es-label")
            say(" → ".join(path), "es-note")
            st.graphviz_chart(state_graph(machine, path, goals, colour))
    lacking = "" if machine else " This device's state machine was not found, so only the path is drawn."
    say(f"Goal states have a double border.{lacking}", "es-note")
