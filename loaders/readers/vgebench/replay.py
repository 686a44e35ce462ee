"""An episode played again on its device's machine: what each step did, and the scores that follow."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ....data.episodes import ERRORS, Turn
from ....data.machines import DANGER, SWITCH, WAIT, Box, Machine, Move, Plan, goals_reached
from .trajectories import Given, view_name


@dataclass(frozen=True)
class Task:
    machine: Machine | None
    start: str | None
    view: str | None
    goals: tuple[str, ...]

    @property
    def plan(self) -> Plan | None:
        return self.machine.plan(self.start, self.view, self.goals) if self.machine and self.start else None


@dataclass(frozen=True)
class Played:
    action: str
    turn: Turn
    feedback: str
    on_target: bool
    distance: float | None  # to the nearest target box, where this view has one

    @property
    def physical(self) -> bool:
        return self.action not in (SWITCH, WAIT)


def replay(task: Task, steps: Sequence[Given]) -> list[Played]:
    """The states and views that the file records stand. Where it has none, the machine gives them."""
    machine, view = task.machine, task.view
    first = machine.settle(task.start) if machine and task.start else (task.start,)
    state, reached = first[-1], goals_reached(task.goals, 0, first)
    played: list[Played] = []
    for index, step in enumerate(steps):
        state, view = step.before or state, step.view or view
        move = machine.fired(state, view, step.action, step.point, step.params) if machine and state else None
        if move and (step.idle or step.after not in (None, move.states[0], move.states[-1])):
            move = None
        after = move.states[-1] if move else step.after or state
        passed = move.states[:-1] if move else tuple(each for each in step.passed or () if each != after)
        turn = Turn(point=step.point, params=step.params, view=view, before=state, after=after, passed=passed)
        turn.goal, turn.reached, turn.output = reached, goals_reached(task.goals, reached, turn.entered), step.output
        if step.action == SWITCH:
            recorded = steps[index + 1].view if index + 1 < len(steps) else None
            view = recorded or (view if step.idle else view_name(next(iter(step.params), view)))
        targets = machine.targets(state, task.goals[reached]) if machine and state and task.goals[reached:] else ()
        played.append(_judged(machine, step, turn, view, move, targets))
        state, reached = after, turn.reached
    return played


def _judged(
    machine: Machine | None,
    step: Given,
    turn: Turn,
    view_after: str | None,
    move: Move | None,
    targets: tuple[Move, ...],
) -> Played:
    physical = step.action not in (SWITCH, WAIT)
    boxes, turn.targets, turn.wanted = _described(targets, turn.view)
    hit = [target for target in targets if physical and target.under(turn.view, turn.point)]
    if machine and physical:
        named = move or next(iter(hit), None)
        turn.component = named.trigger if named else machine.component_at(turn.view, turn.point)
    if targets:
        turn.kind = _kind(step, turn, view_after, targets, hit)
    distances = [box.distance(step.point) for box in boxes if physical and step.point]
    feedback = step.feedback or (move.description if move else "")
    return Played(step.action, turn, feedback, bool(hit), min(distances, default=None))


@functools.lru_cache(4096)
def _described(targets: tuple[Move, ...], view: str | None) -> tuple[list[Box], Any, tuple[str, ...]]:
    """The targets' boxes in a view, the edges of those, and the targets in words."""
    boxes = [box for target in targets for box in target.boxes if box.view == view]
    edges = dict.fromkeys(tuple(round(edge, 1) for edge in box.edges) for box in boxes)
    return boxes, tuple(edges), tuple(dict.fromkeys(map(_in_words, targets)))


def _in_words(move: Move) -> str:
    parameters = f" [{', '.join(move.parameters)}]" if move.parameters else ""
    views = " or ".join(dict.fromkeys(box.view for box in move.boxes))
    return move.label + parameters + (f" in the {views} view" if views else "")


def _kind(step: Given, turn: Turn, view_after: str | None, targets: Sequence[Move], hit: Sequence[Move]) -> str | None:
    if step.action == WAIT:
        return None if turn.entered else "invalid_wait"
    if step.action == SWITCH:
        views = {box.view for target in targets for box in target.boxes}
        return "switch_" + "".join("np"[view in views] for view in (turn.view, view_after)) if views else None
    if not hit:
        return "wrong_component" if turn.component else "invalid_coord"
    if not (same := [target for target in hit if target.action == step.action]):
        return "wrong_action"
    return None if any(target.accepts(step.params) for target in same) else "wrong_params"


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None


def episode_values(task: Task, played: Sequence[Played], success: float | None) -> dict[str, float | None]:
    """Scores and measures, by their names in data/episodes.py. `success` is the file's own verdict, if it has one."""
    reached = played[-1].turn.reached if played else goals_reached(task.goals, 0, [task.start])
    operations = [each for each in played if each.action != SWITCH]
    useful = sum(each.action == SWITCH and each.turn.goal < reached for each in played)
    values: dict[str, float | None] = {
        "sr": float(reached == len(task.goals)),
        "ssr": reached / len(task.goals),
        "eer": _mean(_valid(operations)),
        "vsps": useful / reached if reached else None,
        "steps": len(played),
        "view_switches": len(played) - len(operations),
        "goals_achieved": reached,
        "operations": len(operations),
    }
    if (plan := task.plan) is None:
        return values
    actions = [each for each in played if each.physical]
    visited = {task.start, *(state for each in played for state in (each.turn.before, *each.turn.entered))}
    kinds = Counter(each.turn.kind for each in played if each.turn.kind)
    efficiency = plan.steps / longer if (longer := max(len(played), plan.steps)) else 1
    return values | {
        "spl": efficiency * (reached == len(task.goals) if success is None else success),
        "state_f1": max(2 * len(visited & states) / (len(visited) + len(states)) for states in plan.state_sets),
        "eir": _mean([each.turn.component is not None for each in actions]),
        "tir": _mean([each.on_target for each in actions]),
        "psr": sum(_perfect(task, played, goal) for goal in range(reached)) / len(task.goals),
        "distance": _mean([each.distance for each in actions if each.distance is not None]),
        "shortest_steps": plan.steps,
        "path_efficiency": efficiency,
        "actions": len(actions),
        "errors": sum(kinds[kind] for kind in ERRORS),
        **kinds,
    }


def _valid(operations: Sequence[Played]) -> list[bool]:
    """Whether each changed the state, safely, and for the first time in its goal."""
    tried: set[object] = set()
    valid: list[bool] = []
    for each in operations:
        turn = each.turn
        attempt = (turn.goal, turn.before, turn.component, each.action, turn.params, turn.after)
        valid.append(bool(turn.entered) and DANGER not in turn.entered and attempt not in tried)
        tried.add(attempt)
    return valid


def _perfect(task: Task, played: Sequence[Played], goal: int) -> bool:
    """Whether a goal that was reached took no more steps than needed, from where the agent then stood."""
    turns = [each.turn for each in played if each.turn.goal == goal]
    if not turns:
        return True
    plan = Task(task.machine, turns[0].before, turns[0].view, (task.goals[goal],)).plan
    return plan is not None and len(turns) <= plan.steps
