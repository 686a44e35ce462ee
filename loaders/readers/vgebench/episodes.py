"""Records of episodes become rows: the file's own scores where it has them, and the replay's where it has not."""

import functools
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ....data.catalog import BASE, HUMANS, Step
from ....data.episodes import GOALS, MACHINE, METRICS, RATES, SHORTEST
from ....data.wording import count, listing
from ...rows import Row
from ...source import RunInfo
from .devices import Device, Devices, transition_lines
from .replay import Played, Task, episode_values, replay
from .sheets import Record
from .trajectories import labels, steps_in, view_name

_SCORES = tuple(("success" if name == "sr" else name, "") for name in RATES)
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
_FROM_START = "whose goals begin with the starting state, which was not counted as a goal"
_DISAGREES = "whose own verdict, which stands, differs from what the steps show"
_BROKEN_OFF = "broken off by an error, and so unscored; --errors wrong makes SR count them as failures"
_NO_VERDICT = "with no value for SR, and so unscored"


def model_in(path: Path) -> str:
    """`result_gpt_5_mini_scores.xlsx` is gpt_5_mini's."""
    return re.sub(rf"(?i)^({_AFFIXES}[-_ ])+|([-_ ]{_AFFIXES})+$", "", path.stem) or path.stem


class Episodes:
    """Makes the rows of one source, and keeps what the user should hear of them."""

    def __init__(self, path: Path, own: Sequence[str], devices: Devices) -> None:
        self._model, self._own, self._devices = model_in(path), own, devices
        self._troubles: dict[str, list[str]] = defaultdict(list)
        self._computed: set[str] = set()

    def problems(self) -> list[str]:
        return [f"{count(len(ids), 'episode')} ({listing(ids)}) {what}" for what, ids in self._troubles.items()]

    def provenance(self) -> str:
        ours = self._computed | ({"gvpe"} if self._computed >= {"view_switches", "goals_achieved"} else set())
        own, computed = (
            listing((metric.label for name, metric in METRICS.items() if name in names), len(METRICS))
            for names in (set(self._own) - {"gvpe"}, ours)
        )
        said = [f"Given by the file: {own}."] * bool(own)
        return " ".join(said + [f"Computed from the steps, by our reading of VGEBench: {computed}."] * bool(computed))

    def row(self, record: Record) -> Row:
        *above, name = (record.get("device") or "").replace("\\", "/").strip("/").split("/")
        category = record.get("category") or (above[-1] if above else None)
        device, goals = self._devices.find(category, name), labels(record.get("goals"))
        from_start = len(goals) > 1 and goals[0] == record.get("initial_state")
        goals = goals[from_start:]
        full_name = f"{category or ''} {name}".strip() if name else None
        instructions = labels(record.get("instructions"), r"\n")
        numbered = [f"{number}. {text}" for number, text in enumerate(instructions, 1)]
        row = Row(
            record["item"],
            _run(record.get("model") or self._model, *map(record.get, ("condition", "benchmark", "rater"))),
            repeat=record.get("repeat"),
            rater=record.get("rater"),
            error=None if _OUT_OF_STEPS.search(record.get("error") or "") else record.get("error"),
            question="\n".join(numbered if len(instructions) > 1 else instructions) or None,
            reference=" → ".join(goals) or None,
            cluster=full_name,
            facets={"category": category, "task_length": len(goals) or None, "device": full_name},
        )
        if from_start:
            self._trouble(row, _FROM_START)
        computed = self._replayed(row, record, device, goals) if "steps" in record else {}
        if row.error and not computed.get("sr"):
            computed = {}
            if record.get("sr") is None:
                self._trouble(row, _BROKEN_OFF)
        if {record.get("sr"), computed.get("sr")} == {0, 1}:
            self._trouble(row, _DISAGREES)
        if "sr" in self._own and record.get("sr") is None and not row.error:
            self._trouble(row, _NO_VERDICT)
        if computed:
            self._computed |= {name for name, value in computed.items() if value is not None and name not in self._own}
        values = computed | {name: record.get(name) for name in self._own if name != "gvpe"}
        if "sr" not in self._own and values.get("sr") is None and (share := values.get("ssr")) is not None:
            values["sr"] = float(share == 1)
            self._computed.add("sr")
        row.scores = dict(zip(_SCORES, map(values.get, RATES), strict=True))
        row.measures = {name: value for name, value in values.items() if name not in RATES}
        return row

    def _trouble(self, row: Row, what: str) -> None:
        self._troubles[what].append(row.item or "no id")

    def _replayed(
        self, row: Row, record: Record, device: Device | None, goals: tuple[str, ...]
    ) -> dict[str, float | None]:
        steps = steps_in(record["steps"])
        if steps is None or not goals:
            if not row.error:
                self._trouble(row, _UNREADABLE)
            return {}
        machine, first = device and device.machine, next(iter(steps), None)
        start = record.get("initial_state") or (first and first.before) or (machine and machine.initial)
        task = Task(machine, start, view_name(record.get("initial_view")) or (first and first.view), goals)
        followed = all(step.after for step in steps) or bool(task.plan and task.view)
        played = replay(task, steps)
        _describe(row, task, played, device)
        if machine and not machine.states.issuperset(goals):
            self._trouble(row, _NO_SUCH_GOAL)
            return {}
        if not followed:
            self._trouble(row, _NO_STATES)
            return {}
        if task.view is None and steps:  # without views, no point can be placed
            task = Task(None, task.start, None, goals)
            played = replay(task, steps)
        if task.plan is None:
            self._trouble(row, _NO_MACHINE if device is None else _NO_ROUTE if task.view else "that name no view")
        return episode_values(task, played, record.get("sr"))


@functools.lru_cache(1024)
def _run(model: str, condition: str | None, benchmark: str | None, rater: str | None) -> RunInfo:
    human = bool(rater) or model.lower() in ("human", HUMANS)
    return RunInfo(HUMANS if human else model, condition or BASE, benchmark, pooled=human)


def _describe(row: Row, task: Task, played: Sequence[Played], device: Device | None) -> None:
    row.steps = [Step("action", each.action, each.feedback, msgspec.to_builtins(each.turn)) for each in played]
    row.details = {GOALS: "\n".join(task.goals)}
    if device is None:
        return
    views = dict.fromkeys(filter(None, [task.view, *device.shapes, *(each.turn.view for each in played)]))
    row.pictures = {view: device.picture(view) for view in views if re.fullmatch(r"\w{1,40}", view)}
    row.shapes = device.shapes
    row.details |= {MACHINE: device.transitions, SHORTEST: transition_lines(task.plan.moves) if task.plan else None}
