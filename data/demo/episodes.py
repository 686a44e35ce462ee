"""Simulated agents and simulated people who operate the invented devices, step by step."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..machines import DANGER, SWITCH, WAIT, Machine, Point, goals_reached
from .devices import CATEGORIES, VIEWS, draw_view, machine_document
from .files import save_picture, write_json, write_lines

FOLDER = "simulated-virtual-devices"

# How far a click scatters, on the scale of points; and how often the agent knows what to do next.
_AGENTS = {"Sim-Alder": (45, 0.72), "Sim-Birch": (75, 0.7), "Sim-Cedar": (55, 0.45), "Sim-Dogwood": (115, 0.42)}
_PEOPLE = [(24 + 4 * rater, 0.84 - 0.03 * rater) for rater in range(6)]
_DEVICES, _TASKS, _BUDGET = 5, 4, 5

Record = dict[str, Any]


def write(folder: Path) -> None:
    root, tasks = folder / FOLDER, list[tuple[Machine, Record]]()
    for category in CATEGORIES:
        for device in range(1, _DEVICES + 1):
            place, document = root / "image_view" / category / str(device), machine_document(category, device)
            write_json(place / "state_machine.json", document)
            for view in VIEWS:
                save_picture(draw_view(category, device, view), place / f"{view}.png")
            machine = Machine(document)
            tasks += [(machine, task) for task in _tasks(machine, device)]
    runs = {model: [_play(*task, model, *skill) for task in tasks] for model, skill in _AGENTS.items()}
    runs["humans"] = [
        _play(*task, str(rater), *skill) | {"rater": f"simulated-{rater}"}
        for rater, skill in enumerate(_PEOPLE)
        for task in tasks[rater % 2 :: 2]
    ]
    for model, records in runs.items():
        write_lines(root / "results" / f"result_{model}.jsonl", ({"model": model} | record for record in records))


def _tasks(machine: Machine, device: int) -> Iterator[Record]:
    chance = random.Random(f"{machine.name} {device}")
    states = [state for state in machine.moves if state not in (machine.initial, DANGER, *machine.automatic)]
    for number in range(1, _TASKS + 1):
        goals = chance.sample(states, (1, 1, 2, 3)[number - 1])
        yield {
            "id": f"{machine.name.lower()}{device}-{number}",
            "benchmark": FOLDER,
            "category": machine.name,
            "device": str(device),
            "initial_state": machine.initial,
            "initial_view": "front",
            "goals": goals,
            "instructions": [f"Bring the {machine.name.lower()} to the state {goal}." for goal in goals],
        }


def _play(machine: Machine, task: Record, who: str, scatter: float, insight: float) -> Record:
    chance, goals = random.Random(f"{who} {task['id']}"), tuple(task["goals"])
    insight += random.Random(task["id"]).uniform(-0.22, 0.12)  # some tasks puzzle everyone
    state, view, reached, steps = machine.initial, task["initial_view"], 0, list[Record]()
    plan = machine.plan(state, view, goals)
    assert plan is not None
    while reached < len(goals) and len(steps) < _BUDGET * plan.steps:
        action, point, params = _choice(machine, state, view, goals[reached], chance, scatter, insight)
        move = machine.fired(state, view, action, point, params)
        entered = move.states if move else ()
        hint = "It can be operated, but not like this." if machine.component_at(view, point) else "Nothing happens."
        step = {"view": view, "action": action, "coord": point, "params": params, "state_before": state}
        state, view = (state, *entered)[-1], params[0] if action == SWITCH else view
        feedback = move.description if move else f"This is the {view} view." if action == SWITCH else hint
        steps.append(step | {"state_after": state, "passed_states": entered[:-1], "feedback": feedback})
        reached = goals_reached(goals, reached, entered)
        if not move and action != SWITCH and chance.random() < 0.1:
            break  # it gives up
    return task | {"steps": steps}


def _choice(
    machine: Machine, state: str, view: str, goal: str, chance: random.Random, scatter: float, insight: float
) -> tuple[str, Point | None, list[str]]:
    knows = chance.random() < insight
    move = machine.targets(state, goal)[0] if knows else chance.choice(machine.moves[chance.choice([state, "Off"])])
    if move.action == WAIT or (not knows and chance.random() < 0.06):
        return WAIT, None, []
    box = move.boxes[0]
    if box.view != view:
        return SWITCH, None, [box.view if chance.random() < insight else chance.choice([v for v in VIEWS if v != view])]
    left, top, right, bottom = box.edges
    x, y = (min(max(round(chance.gauss(mid / 2, scatter)), 0), 1000) for mid in (left + right, top + bottom))
    slip = chance.random() / (1 - insight)
    return "grasp" if slip < 0.12 else move.action, (x, y), ["2"] if 0.12 < slip < 0.4 else list(move.parameters)
