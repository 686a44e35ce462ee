"""The summary of a run: its model, its tasks and their groups, and the figures that it states."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...frames.json_files import load
from ...harness.headlines import figure
from ...source import BadFile

_SOURCE = ("dataset_path", "dataset_name", "dataset_kwargs", "test_split", "validation_split", "process_docs")


def metric_name(metric: str, filter_name: str | None) -> str:
    return metric if filter_name in (None, "none") else f"{metric},{filter_name}"


def model_in(arguments: dict[str, Any]) -> str | None:
    """From the arguments of the command: the checkpoint, or failing that the kind of model."""
    given = arguments.get("model_args") or ""
    pairs = given if isinstance(given, dict) else dict(re.findall(r"(\w+)=\"?([^,\"]+)", str(given)))
    keys = ("peft", "delta", "pretrained", "model", "model_version", "path", "engine")
    name = next((pairs[key] for key in keys if pairs.get(key)), arguments.get("model"))
    return name if isinstance(name, str) else None


@dataclass(frozen=True)
class Summary:
    """Where there is none, an empty one."""

    path: Path | None = None
    content: dict[str, Any] = field(default_factory=dict)
    fault: str | None = None

    def _section(self, *keys: str | None) -> dict[str, Any]:
        found: Any = self.content
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found if isinstance(found, dict) else {}

    @property
    def model(self) -> str | None:
        return self.content.get("model_name") or model_in(self._section("config") or self._section("model_configs"))

    def tasks(self) -> list[str]:
        return [name for name in self._section("results") if not self._section("group_subtasks").get(name)]

    def config(self, task: str | None) -> dict[str, Any]:
        return self._section("configs", task)

    def size(self, task: str | None, which: str = "effective") -> int | None:
        return self._section("n-samples", task).get(which)

    def shots(self, task: str | None) -> int | None:
        return self._section("n-shot").get(task or "")

    def _keys(self, task: str | None) -> list[list[str]]:
        return [key.split(",", 1) for key in self._section("results", task) if "," in key and "_stderr" not in key]

    def filters(self, task: str | None) -> list[str]:
        return list(dict.fromkeys(name for _, name in self._keys(task)))

    def metrics(self, task: str | None) -> dict[str, dict[str, Any]]:
        """Each one's settings, in the harness's order."""
        listed = [each for each in self.config(task).get("metric_list") or () if isinstance(each, dict)]
        settings = {str(each.get("metric")): each for each in listed}
        return settings | {metric: {} for metric, _ in self._keys(task) if metric not in settings}

    def figures(self, task: str | None) -> dict[str, float]:
        stated = self._section("results", task)
        found = {metric_name(*key): figure(stated[",".join(key)]) for key in self._keys(task)}
        return {name: value for name, value in found.items() if value is not None}

    def leaves(self, group: str, above: tuple[str, ...] = ()) -> list[str]:
        members = [each for each in self._section("group_subtasks").get(group) or () if each not in (*above, group)]
        return [leaf for each in members for leaf in self.leaves(each, (*above, group))] or [group]

    def groups_of(self, task: str | None) -> list[str]:
        """Those that hold a task, the widest first. A suite of benchmarks is left out."""
        groups: list[str] = []
        members = self._section("group_subtasks")
        while parent := next((name for name in members if task in (members[name] or ()) and name != task), None):
            if parent in groups or self._is_suite(parent):
                break
            groups.insert(0, task := parent)
        return groups

    def _is_suite(self, group: str) -> bool:
        """Its tasks have unlike metrics; or it has no pooled figure, and they are not the parts of one set of items."""
        leaves = self.leaves(group)
        if len({next(iter(self.metrics(leaf)), None) for leaf in leaves}) > 1:
            return True
        nested = leaves != self._section("group_subtasks")[group]
        unlike = len({re.split("[-_]", leaf)[0] for leaf in leaves}) > 1
        return not self.figures(group) and (nested or unlike or self._are_alternatives(leaves))

    def _are_alternatives(self, tasks: list[str]) -> bool:
        """They ask the same items with other prompts, or are a validation and a test split."""
        tasks = [task for task in tasks if self.config(task).get("dataset_path")]
        sources = {str([self.size(task, "original"), *map(self.config(task).get, _SOURCE)]) for task in tasks}
        splits = {str(self.config(task).get("test_split")) for task in tasks}
        return len(sources) < len(tasks) or ("test" in splits and not splits.isdisjoint(("val", "validation", "dev")))

    def task_ending(self, name: str) -> str | None:
        """Until version 0.4.3, lm-eval named a file of samples by the model's arguments and then the task."""
        return max((task for task in self.tasks() if name.endswith(f"_{task}")), key=len, default=None)


def read_summary(path: Path) -> Summary:
    try:
        content, _ = load(path)
    except (BadFile, OSError, RecursionError) as error:
        return Summary(path, fault=str(error))
    return Summary(path, content) if isinstance(content, dict) else Summary(path, fault="It is not one JSON object.")
