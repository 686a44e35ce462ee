"""Episodes become rows: the file's own scores where it has them, and the replay's where it has not."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa

from ....data.catalog import BASE, HUMANS, Step
from ....data.episodes import GOALS, MACHINE, METRICS, RATES, SHORTEST
from ....data.wording import count, listing
from ...arrow import Cells, names_in
from ...frames.frame import typed
from ...frames.packed import plain_name
from ...rows import FIXED, Row, column, parsed
from ...source import RunInfo
from .devices import Device, Devices, transition_lines
from .replay import Played, Task, episode_values, replay
from .sheets import FIELD, HAS_STEPS, Table
from .trajectories import labels, steps_in, view_name

Values = dict[str, float | None]  # scores and measures

_AFFIXES = r"(?:results?|scores?|scored|evaluation|evaluated|eval|metrics|trajectories|episodes)"
# Running out of steps is how an episode fails, not an error that broke it off.
_OUT_OF_STEPS = re.compile(
    r"(?i)(step|turn|global|local)s?[ _-](budget|limit)|max(imum)?[ _-]*(step|turn)s|out of steps"
)
_UNREADABLE = (
    "whose steps or goals cannot be read, so that nothing was computed (a workbook cuts a cell at 32,767 characters)"
)
_NO_MACHINE = (
    "whose device has no state machine under the folders given, so that SPL, State-F1, EIR, TIR and error types were "
    "not computed"
)
_NO_STATES = "with neither a state machine nor the state after each step, so that nothing was computed"
_NO_ROUTE = "whose goals the state machine cannot reach, so that SPL, State-F1, EIR, TIR and errors were not computed"
_NO_SUCH_GOAL = "with a goal that is no state of the device's machine, so that nothing was computed"
_NO_VIEW = "that name no view, so that SPL, State-F1, EIR, TIR and errors were not computed"
_FROM_START = "whose goals begin with the starting state, which was not counted as a goal"
_DISAGREES = "whose own verdict, which stands, differs from what the steps show"
_BROKEN_OFF = "broken off by an error, and so unscored; --errors wrong makes SR count them as failures"
_NO_VERDICT = "with no value for SR, and so unscored"


def model_in(path: Path) -> str:
    """`result_gpt_5_mini_scores.xlsx` is gpt_5_mini's."""
    stem = plain_name(path).stem
    return re.sub(rf"(?i)^({_AFFIXES}[-_ ])+|([-_ ]{_AFFIXES})+$", "", stem) or stem


class _Item(NamedTuple):
    device: Device | None
    goals: tuple[str, ...]
    from_start: bool  # the starting state was given as its first goal
    category: str | None
    device_name: str | None
    question: str | None


class Episodes:
    """Makes the rows of one source, and keeps what the user should hear of them. Only replays go row by row."""

    def __init__(self, path: Path, table: Table, own: Sequence[str], devices: Devices) -> None:
        """`own` are the scores and measures that the files give themselves."""
        self._model, self._own, self._devices = model_in(path), own, devices
        self._table: Table = defaultdict(lambda: [None] * len(table["item"]), table)
        self._errors = [None if each and _OUT_OF_STEPS.search(each) else each for each in self._table["error"]]
        self._troubles: dict[str, list[int]] = defaultdict(list)  # the rows that have each
        self._computed: set[str] = set()

    def problems(self) -> list[str]:
        ids = self._table["item"]
        return [
            f"{count(len(rows), 'episode')} ({listing(ids[row] or 'no id' for row in rows)}) {what}"
            for what, rows in self._troubles.items()
            if rows
        ]

    def provenance(self) -> str:
        ours = self._computed | ({"gvpe"} if self._computed >= {"view_switches", "goals_achieved"} else set())
        own, computed = (
            listing((metric.label for name, metric in METRICS.items() if name in names), len(METRICS))
            for names in (set(self._own) - {"gvpe"}, ours)
        )
        said = [f"Given by the file: {own}."] * bool(own)
        return " ".join(said + [f"Computed from the steps, by our reading of VGEBench: {computed}."] * bool(computed))

    def rows(self) -> tuple[list[RunInfo], pa.Table]:
        table = self._table
        named = list(zip(*(table[role] for role in ("model", "condition", "benchmark", "rater")), strict=True))
        runs: dict[RunInfo, int] = {}
        numbers = {names: runs.setdefault(self._run(*names), len(runs)) for names in dict.fromkeys(named)}
        described = (
            _hashable(table[role]) for role in ("category", "device", "goals", "initial_state", "instructions")
        )
        items = list(map(functools.cache(self._item), *described))
        self._troubles[_FROM_START] = [row for row, item in enumerate(items) if item.from_start]
        computed, shown = self._replays(items)

        fixed = {role: table[role] for role in ("item", "repeat", "rater")} | {
            "run": [numbers[names] for names in named],
            "error": self._errors,
            "question": [item.question for item in items],
            "reference": [" → ".join(item.goals) or None for item in items],
            "cluster": [item.device_name for item in items],
        }
        columns = {name: pa.array(values, FIXED[name]) for name, values in fixed.items()}
        families = self._numbers(computed) | shown
        families[column("facet", "category")] = pa.array([item.category or None for item in items], pa.string())
        families[column("facet", "task_length")] = pa.array([len(item.goals) or None for item in items], pa.float64())
        families[column("facet", "device")] = columns["cluster"]
        columns |= {name: cells for name, cells in families.items() if cells.null_count < len(cells)}
        fields = {name.removeprefix(FIELD): values for name, values in table.items() if name.startswith(FIELD)}
        return list(runs), pa.table(columns | {column("field", name): typed(each) for name, each in fields.items()})

    def _run(self, model: str | None, condition: str | None, benchmark: str | None, rater: str | None) -> RunInfo:
        model = model or self._model
        human = bool(rater) or model.lower() in ("human", HUMANS)
        return RunInfo(HUMANS if human else model, condition or BASE, benchmark, pooled=human)

    def _item(self, category: str | None, device: str | None, targets: Any, start: str | None, asked: Any) -> _Item:
        *above, name = (device or "").replace("\\", "/").strip("/").split("/")
        category = category or (above[-1].strip() if above else None)
        goals, instructions = labels(targets), labels(asked, r"\n")
        from_start = len(goals) > 1 and goals[0] == start
        numbered = [f"{number}. {text}" for number, text in enumerate(instructions, 1)]
        question = "\n".join(numbered if len(instructions) > 1 else instructions) or None
        full_name = f"{category or ''} {name}".strip() if name else None
        return _Item(self._devices.find(category, name), goals[from_start:], from_start, category, full_name, question)

    def _numbers(self, computed: Sequence[Values]) -> dict[str, Cells]:
        """The columns of scores and measures."""
        own = {name: self._table[name] for name in self._own if name != "gvpe"}
        names = names_in([*computed[:1], own, *computed])
        values = {name: own[name] if name in own else [each.get(name) for each in computed] for name in names}
        if "sr" not in own and "ssr" in values:
            pairs = zip(values.get("sr") or [None] * len(computed), values["ssr"], strict=True)
            values["sr"] = [float(share == 1) if sr is None and share is not None else sr for sr, share in pairs]
        self._computed = {name for name in values if name not in self._own and set(values[name]) - {None}}

        unjudged = [row for row, verdict in enumerate(self._table["sr"]) if verdict is None]
        self._troubles[_BROKEN_OFF] = [row for row in unjudged if self._errors[row] and not computed[row]]
        self._troubles[_NO_VERDICT] = [row for row in unjudged if "sr" in own and not self._errors[row]]
        keys = {name: column("score", "success" if name == "sr" else name, "") for name in RATES if name in values}
        keys |= {name: column("measure", name) for name in values if name not in RATES}
        return {key: pa.array(values[name], pa.float64()) for name, key in keys.items()}

    def _replays(self, items: Sequence[_Item]) -> tuple[list[Values], dict[str, Cells]]:
        """What the steps of each episode show; and the columns of steps, pictures and details."""
        computed: list[Values] = [{}] * len(items)
        if not any(self._table[HAS_STEPS]):
            return computed, {}
        shown = [Row(None) for _ in items]
        for row in (row for row, played in enumerate(self._table[HAS_STEPS]) if played):
            values = self._replayed(row, items[row], shown[row])
            if values.get("sr") or not self._errors[row]:
                computed[row] = values
            if {self._table["sr"][row], computed[row].get("sr")} == {0, 1}:
                self._troubles[_DISAGREES].append(row)
        table = parsed(shown, ()).rows
        return computed, dict(zip(table.column_names, table.columns, strict=True))

    def _replayed(self, row: int, item: _Item, shown: Row) -> Values:
        given = {role: self._table[role][row] for role in ("steps", "initial_state", "initial_view", "sr")}
        steps, device, goals = steps_in(given["steps"]), item.device, item.goals
        if steps is None or not goals:
            if not self._errors[row]:
                self._troubles[_UNREADABLE].append(row)
            return {}
        machine, first = device and device.machine, next(iter(steps), None)
        start = given["initial_state"] or (first and first.before) or (machine and machine.initial)
        task = Task(machine, start, view_name(given["initial_view"]) or (first and first.view), goals)
        followed = all(step.after for step in steps) or bool(task.plan and task.view)
        played = replay(task, steps)
        _describe(shown, task, played, device)
        if machine and not machine.states.issuperset(goals):
            self._troubles[_NO_SUCH_GOAL].append(row)
            return {}
        if not followed:
            self._troubles[_NO_STATES].append(row)
            return {}
        if task.view is None and steps:  # without views, no point can be placed
            task = Task(None, task.start, None, goals)
            played = replay(task, steps)
        if task.plan is None:
            self._troubles[_NO_MACHINE if device is None else _NO_ROUTE if task.view else _NO_VIEW].append(row)
        return episode_values(task, played, given["sr"])


def _hashable(cells: Iterable[Any]) -> list[Any]:
    return [tuple(cell) if isinstance(cell, list) else cell for cell in cells]


def _describe(row: Row, task: Task, played: Sequence[Played], device: Device | None) -> None:
    row.steps = [Step("action", each.action, each.feedback, msgspec.to_builtins(each.turn)) for each in played]
    row.details = {GOALS: "\n".join(task.goals)}
    if device is None:
        return
    views = dict.fromkeys(filter(None, [task.view, *device.shapes, *(each.turn.view for each in played)]))
    row.pictures = {view: device.picture(view) for view in views if re.fullmatch(r"\w{1,40}", view)}
    row.shapes = device.shapes
    row.details |= {MACHINE: device.transitions, SHORTEST: transition_lines(task.plan.moves) if task.plan else None}
