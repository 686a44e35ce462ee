"""The runs of one benchmark: which pieces are one run, and what each is called."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ...data.catalog import BASE, Run
from ..source import RunInfo
from .facets import natural_order
from .pieces import Piece

_BASELINE_NAMES = (BASE, "baseline", "clean", "original", "none", "default", "standard", "control")
_DECIMALS = re.compile(r"(?<=\d)\.\d+")


@dataclass(eq=False)
class NamedRun:
    info: RunInfo
    members: list[tuple[Piece, int]]  # a piece, and the run's place in its part

    @property
    def source(self) -> Path:
        return self.members[0][0].part.source

    def without_rows(self, number: int, benchmark: str) -> Run:
        info = self.info
        names = (number, benchmark, info.model, info.condition, info.role or "baseline", info.baseline, info.severity)
        return Run(*names, note=info.note, headlines=info.headlines)


def name_runs(pieces: Sequence[Piece]) -> list[NamedRun]:
    """Baselines first; then by condition and model."""
    runs: dict[object, NamedRun] = {}
    for piece in pieces:
        for index, info in enumerate(piece.part.about.runs):
            if info.benchmark == piece.task:
                key = (info.model, info.condition, info.tag) if info.pooled else (piece, index)
                runs.setdefault(key, NamedRun(info, [])).members.append((piece, index))
    named = list(runs.values())
    _follow_model_column(named)
    _tell_apart(named)
    _assign_roles(named)

    def order(run: NamedRun) -> tuple[object, ...]:
        info = run.info
        condition = _DECIMALS.sub(lambda found: found[0].ljust(9, "0"), info.condition)  # 0.25 before 0.5
        return info.role != "baseline", natural_order(condition), natural_order(info.model)

    return sorted(named, key=order)


def _follow_model_column(runs: Sequence[NamedRun]) -> None:
    """Files that state one model and each another condition are that model's, whatever the files are called."""
    stated = [run for run in runs if run.info.stated_model]
    distinct = {(run.info.stated_model, run.info.condition) for run in stated}
    if len(distinct) == len(stated) and len({model for model, _ in distinct}) < len({run.source for run in stated}):
        for run in stated:
            run.info = replace(run.info, model=run.info.stated_model)


def _tell_apart(runs: Sequence[NamedRun]) -> None:
    """Runs of one name get their setting or tag, or as much of their path as it takes."""
    clashes: dict[tuple[str, str], list[NamedRun]] = defaultdict(list)
    for run in runs:
        clashes[run.info.model, run.info.condition].append(run)
    taken = {names for names, clashing in clashes.items() if len(clashing) == 1}
    for (model, condition), clashing in clashes.items():
        if len(clashing) == 1:
            continue
        top = len(Path(os.path.commonpath([run.source.parent for run in clashing])).parts)
        folders = [run.source.parent.parts[top:] or (run.source.parent.name,) for run in clashing]
        attempts = [
            [f"{model} ({run.info.setting})" if run.info.setting else model for run in clashing],
            [f"{model} ({run.info.tag})" if run.info.tag else model for run in clashing],
            [f"{folder[-1]}/{model}" for folder in folders],
            [f"{folder[0]}/{model}" for folder in folders],
            ["/".join([*folder, model]) for folder in folders],
            [f"{model} ({run.source.name})" for run in clashing],
        ]
        numbered = ([f"{model} ({first + step})" for step in range(len(clashing))] for first in itertools.count(1))
        names = next(
            names
            for names in itertools.chain(attempts, numbered)
            if len({(name, condition) for name in names} - taken) == len(clashing)
        )
        taken |= {(name, condition) for name in names}
        for run, name in zip(clashing, names, strict=True):
            run.info = replace(run.info, model=name)


def _assign_roles(runs: Sequence[NamedRun]) -> None:
    conditions = {run.info.condition.lower(): run.info.condition for run in runs}
    baseline = next((conditions[name] for name in _BASELINE_NAMES if name in conditions), None)
    for run in runs:
        if run.info.role is None:
            is_baseline = baseline in (None, run.info.condition)
            role = "baseline" if is_baseline else "intervention"
            run.info = replace(run.info, role=role, baseline=None if is_baseline else baseline)
