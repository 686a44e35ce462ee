"""A virtual device as a state machine: what an action does to it, and the shortest way to a list of goal states."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

WAIT = "timed_wait"
SWITCH = "switch_view"
AUTOMATIC = "immediate"
DANGER = "Error"  # the state that a dangerous operation passes through
SCALE = 1000  # points run from 0 to this, across and down

Point = tuple[float, float]

_MOST_TIES = 2000  # sets of states kept for equally short routes


@dataclass(frozen=True)
class Box:
    view: str
    edges: tuple[float, float, float, float]  # left, top, right, bottom, on the scale of points
    size: tuple[float, float]  # of the picture, in pixels

    def distance(self, point: Point) -> float:
        """To the nearest edge; 0 inside and on the edge."""
        left, top, right, bottom = self.edges
        return math.hypot(max(left - point[0], 0, point[0] - right), max(top - point[1], 0, point[1] - bottom))


@dataclass(frozen=True, eq=False)
class Move:
    """A transition, with the automatic ones that follow it."""

    start: str
    trigger: str  # a component, or WAIT
    action: str
    parameters: tuple[str, ...]
    boxes: tuple[Box, ...]
    states: tuple[str, ...]  # in the order entered; the device rests in the last
    description: str

    @property
    def label(self) -> str:
        return "wait" if self.trigger == WAIT else f"{self.action} {self.trigger}".strip()

    def under(self, view: str | None, point: Point | None) -> bool:
        return point is not None and any(box.view == view and not box.distance(point) for box in self.boxes)

    def accepts(self, parameters: Sequence[str]) -> bool:
        given = [*parameters, *[None] * len(self.parameters)]
        return all(wanted in ("*", each) for wanted, each in zip(self.parameters, given, strict=False))


@dataclass(frozen=True)
class Plan:
    """The fewest transitions to the goals, and along those the fewest view switches."""

    moves: tuple[Move, ...]
    switches: int
    state_sets: frozenset[frozenset[str]]  # the states on each route with that few transitions

    @property
    def steps(self) -> int:
        return len(self.moves) + self.switches


@dataclass
class _Ways:
    """The shortest ways to one state, with so many goals reached."""

    by_view: dict[str | None, tuple[int, tuple[Move, ...]]] = field(default_factory=dict)  # switches and moves
    state_sets: dict[frozenset[str], None] = field(default_factory=dict)

    def extend(self, before: "_Ways", move: Move) -> None:
        for view, (switches, moves) in before.by_view.items():
            for needed in dict.fromkeys(box.view for box in move.boxes) or [view]:
                cost = switches + (view is not None and needed != view)
                if needed not in self.by_view or cost < self.by_view[needed][0]:
                    self.by_view[needed] = (cost, (*moves, move))
        if len(self.state_sets) < _MOST_TIES:
            self.state_sets |= dict.fromkeys(states.union(move.states) for states in before.state_sets)


def goals_reached(goals: Sequence[str], reached: int, states: Iterable[str | None]) -> int:
    """How many goals are reached, in order, once the device has been through these states too."""
    for state in states:
        reached += reached < len(goals) and state == goals[reached]
    return reached


class Machine:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.name, self.path = str(document.get("name") or ""), str(document.get("path") or "").replace("\\", "/")
        self.initial: str = document["initial_state"]
        triggers = {state: about.get("on") or {} for state, about in document["states"].items()}
        self.automatic = {
            state: _listed(on[AUTOMATIC])[0]["next_state"] for state, on in triggers.items() if on.get(AUTOMATIC)
        }
        self.moves: dict[str, list[Move]] = {
            state: [self._move(state, name, each) for name in on if name != AUTOMATIC for each in _listed(on[name])]
            for state, on in triggers.items()
        }
        every = (move for moves in self.moves.values() for move in moves)
        self.states = {*triggers, *(state for moves in self.moves.values() for move in moves for state in move.states)}
        self.boxes = list(dict.fromkeys((move.trigger, box) for move in every for box in move.boxes))
        self.plan = functools.cache(self._plan)
        self.targets = functools.cache(self._targets)

    def settle(self, state: str) -> tuple[str, ...]:
        """This state and those that follow it by themselves."""
        states = [state]
        while (following := self.automatic.get(states[-1])) is not None and following not in states:
            states.append(following)
        return tuple(states)

    def _move(self, state: str, trigger: str, given: Mapping[str, Any]) -> Move:
        return Move(
            state,
            trigger,
            WAIT if trigger == WAIT else str(given.get("atomic_action") or "").lower(),
            tuple(str(each).strip() for each in _listed(given.get("parameter"))),
            tuple(_box(each["view"], *each["coordinate"]) for each in _listed(given.get("bbox"))),
            self.settle(given["next_state"]),
            str(given.get("transition_description") or ""),
        )

    def component_at(self, view: str | None, point: Point | None) -> str | None:
        """Whatever the state."""
        return next((name for name, box in self.boxes if point and box.view == view and not box.distance(point)), None)

    def fired(
        self, state: str, view: str | None, action: str, point: Point | None, parameters: Sequence[str]
    ) -> Move | None:
        for move in self.moves.get(state, ()):
            if move.action == action and (action == WAIT or (move.under(view, point) and move.accepts(parameters))):
                return move
        return None

    def _plan(self, start: str, view: str | None, goals: tuple[str, ...]) -> Plan | None:
        """Breadth first, and never through DANGER unless it is a goal. None if the goals cannot be reached."""
        first = self.settle(start)
        layer = {(goals_reached(goals, 0, first), first[-1]): _Ways({view: (0, ())}, {frozenset(first): None})}
        seen = set(layer)
        while layer:
            if done := [ways for (reached, _), ways in layer.items() if reached == len(goals)]:
                switches, moves = min((way for ways in done for way in ways.by_view.values()), key=lambda way: way[0])
                return Plan(moves, switches, frozenset(states for ways in done for states in ways.state_sets))
            following: dict[tuple[int, str], _Ways] = {}
            for (reached, state), ways in layer.items():
                for move in self._safe_moves(state, goals[reached]):
                    if (node := (goals_reached(goals, reached, move.states), move.states[-1])) not in seen:
                        following.setdefault(node, _Ways()).extend(ways, move)
            seen.update(layer := following)
        return None

    def _safe_moves(self, state: str, goal: str) -> list[Move]:
        return [move for move in self.moves.get(state, ()) if goal == DANGER or DANGER not in move.states]

    def _targets(self, state: str, goal: str) -> tuple[Move, ...]:
        """The moves that bring the device strictly closer to a goal."""

        def distance(start: str) -> float:
            plan = self.plan(start, None, (goal,))
            return math.inf if plan is None else len(plan.moves)

        moves = self._safe_moves(state, goal)
        return tuple(move for move in moves if goal in move.states or distance(move.states[-1]) < distance(state))


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def _box(view: str, left: float, top: float, width: float, height: float, across: float, down: float) -> Box:
    edges = (SCALE * left / across, SCALE * top / down, SCALE * (left + width) / across, SCALE * (top + height) / down)
    return Box(view.strip().lower(), edges, (across, down))
