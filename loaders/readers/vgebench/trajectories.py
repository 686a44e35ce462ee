"""An episode's steps as a file gives them: objects or action calls, in a list or in the text of one cell."""

import ast
import functools
import re
from typing import Any

from msgspec import Struct

from ....data.machines import SWITCH, WAIT, Point
from ...frames.json_files import decode
from ...names import normal
from ...values import text_of
from .columns import STEP, roles_of

_CALL = re.compile(r"([A-Za-z_]+)\s*\(([^()]*)\)")
_HEADING = re.compile(r"(?P<line>^[\W_]{0,8})?(?<![a-z/])action[*_ ]{0,4}[:：>]", re.IGNORECASE | re.MULTILINE)
_KNOWN = ("press", "rotate", "push", "pull", "grasp", WAIT, SWITCH)
_ACTIONS = {"wait": WAIT, "switch": SWITCH, "view_switch": SWITCH}
_IDLE = ("rejected", "no_effect", "wrong_operation")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Given(Struct, frozen=True, gc=False):
    """One step. What the file does not say is None."""

    action: str
    point: Point | None
    params: tuple[str, ...]
    view: str | None
    before: str | None
    after: str | None
    passed: tuple[str, ...] | None
    feedback: str | None
    output: str | None
    idle: bool  # the file says that it changed nothing


def members(cell: Any) -> list[Any] | None:
    """A list, as it is or written as JSON or Python. None for anything else, such as a list that was cut short."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "(")):
        try:
            cell = decode(cell)
        except ValueError:
            try:
                cell = ast.literal_eval(cell.strip())
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                return None
    return list(cell) if isinstance(cell, list | tuple) else None


def label(value: Any) -> str | None:
    return (text_of(value) or "").strip() or None


def labels(cell: Any, separators: str = r"->|→|[,;|\n]") -> tuple[str, ...]:
    if cell is None:
        return ()
    if (listed := members(cell)) is None:
        listed = [each.strip(" '\"") for each in re.split(separators, (text_of(cell) or "").strip("[] "))]
    return tuple(text for each in listed if (text := label(each)))


def view_name(value: Any) -> str | None:
    return (label(value) or "").lower() or None


def steps_in(cell: Any) -> list[Given] | None:
    """None unless the cell is a list of steps that each name an action or hold the agent's words."""
    listed = members(cell)
    if listed is None:
        return None
    steps = [_step(each if isinstance(each, dict) else {"raw_output": each}) for each in listed]
    return [step for step in steps if step] if all(steps) else None


@functools.lru_cache(256)
def _roles(keys: tuple[str, ...]) -> dict[str, str]:
    return roles_of(map(str, keys), STEP)


def _call_in(output: str) -> re.Match[str] | None:
    """The first call under the last `Action:`, however that is marked up; with no such heading, the last call.

    Prose has brackets too, so a known action or one with named arguments goes first.
    """
    headings = list(_HEADING.finditer(output))
    headings = [each for each in headings if each["line"] is not None] or headings
    calls = list(_CALL.finditer(output, headings[-1].end() if headings else 0))
    likely = [call for call in calls if "=" in call[2] or _action(call[1]) in _KNOWN]
    return next(iter(likely or calls) if headings else reversed(likely), None)


def _action(name: str | None) -> str:
    action = normal(name or "") or "no_action"
    return _ACTIONS.get(action, action)


def _step(record: dict[str, Any]) -> Given | None:
    given = {role: record[key] for role, key in _roles(tuple(record)).items()}
    if isinstance(inner := given.get("action"), dict):
        given |= {"action": inner.get("name") or inner.get("type")}
        given |= {role: inner[key] for role, key in _roles(tuple(inner)).items()}
    if not given.keys() & {"action", "output"}:
        return None
    action, output = label(given.get("action")), label(given.get("output"))
    if call := _CALL.search(action) if action else _call_in(output or ""):
        action = call[1]
        for role, name in (("point", "coord"), ("params", "params")):
            if given.get(role) is None and (found := re.search(rf"{name}\w*\s*=\s*\[([^\]]*)\]", call[2])):
                given[role] = found[1]
    numbers = [float(each) for each in _NUMBER.findall(str(given.get("point") or ""))]
    return Given(
        _action(action),
        (numbers[0], numbers[1]) if len(numbers) == 2 else None,
        labels(given.get("params")),
        view_name(given.get("view")),
        label(given.get("before")),
        label(given.get("after")),
        None if given.get("passed") is None else labels(given["passed"]),
        label(given.get("feedback")),
        output,
        normal(label(given.get("outcome")) or "") in _IDLE,
    )
