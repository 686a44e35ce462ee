"""The state machines of the devices, and what each says of the items played on it."""

import functools
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....data.catalog import Shape
from ....data.machines import SCALE, Machine, Move
from ....data.wording import count
from ...frames.json_files import load
from ...names import normal
from ...source import BadFile, Report, report

_PICTURE_KINDS = ("png", "jpg", "jpeg", "webp")


@dataclass(frozen=True)
class Device:
    machine: Machine
    file: Path

    @property
    def names(self) -> set[tuple[str, str]]:
        """The (category, device) by which an episode may name it."""
        steps = self.machine.path.strip("/").split("/")
        if len(steps) > 1:
            return {(_key(category), _key(steps[-1])) for category in (steps[-2], self.machine.name)}
        name = self.file.parent.name if "machine" in self.file.stem.lower() else self.file.stem
        return {(_key(self.machine.name), _key(name))}

    def picture(self, view: str) -> str:
        folders = [self.file.parent, *[self.machine.path] * bool(self.machine.path)]
        return "\n".join(f"{folder}/{view}.{kind}" for folder in folders for kind in _PICTURE_KINDS)

    @functools.cached_property
    def shapes(self) -> dict[str, list[Shape]]:
        """The components, by view."""
        shapes: dict[str, list[Shape]] = {}
        for name, box in self.machine.boxes:
            pixels = (round(edge * size / SCALE, 1) for edge, size in zip(box.edges, box.size * 2, strict=True))
            shapes.setdefault(box.view, []).append(Shape.box(name, *pixels))
        return shapes

    @functools.cached_property
    def transitions(self) -> str:
        return transition_lines([move for moves in self.machine.moves.values() for move in moves], distinct=True)


def transition_lines(moves: Sequence[Move], distinct: bool = False) -> str:
    lines = [
        json.dumps([start, "" if index else move.label, end], ensure_ascii=False)
        for move in moves
        for index, (start, end) in enumerate(zip((move.start, *move.states), move.states, strict=False))
    ]
    return "\n".join(dict.fromkeys(lines) if distinct else lines)


def _key(name: str) -> str:
    return normal(name).replace("_", "")


def _documents(value: Any, depth: int = 3) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "states" in value and "initial_state" in value:
        yield value
    elif depth and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _documents(each, depth - 1)


def _machines(path: Path) -> list[Machine]:
    try:
        return [Machine(document) for document in _documents(load(path)[0])]
    except (KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
        needs = "Each transition needs a next_state, and each box a view and six numbers"
        raise BadFile(path, f"Not a usable state machine ({error!r}). {needs}.") from error


def machine_report(path: Path) -> Report:
    try:
        machines = _machines(path)
    except (BadFile, OSError) as error:
        return Report(str(path), "failed", message=str(error))
    if devices := sum(bool(machine.boxes) for machine in machines):
        return report(path, None, f"The state machine of {count(devices, 'device')}, for scoring episodes.")
    return Report(str(path), "skipped", message="State machines with no boxes. Episodes need those of the devices.")


class Devices:
    """Of two machines with one name, that which lies nearer to the episodes."""

    def __init__(self, files: Sequence[Path], near: Path) -> None:
        self._by_name: dict[tuple[str, str], Device] = {}
        for path in sorted(files, key=lambda path: len(os.path.commonpath([path, near]))):
            try:
                devices = [Device(machine, path) for machine in _machines(path) if machine.boxes]
            except (BadFile, OSError):
                continue  # machine_report says why
            self._by_name |= {name: device for device in devices for name in device.names}

    def find(self, category: str | None, device: str | None) -> Device | None:
        return self._by_name.get((_key(category or ""), _key(device or ""))) if self._by_name else None
