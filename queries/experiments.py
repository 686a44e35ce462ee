"""The runs that stand beside a baseline: interventions, controls, upper bounds and probes."""

from collections.abc import Callable, Iterable

import pandas as pd

from ..data.catalog import Role, Run
from ..data.result import Column
from ..data.study import Study
from ..data.wording import listing
from .scope import Scope

CHANGES: tuple[Role, ...] = ("intervention", "upper bound", "control")


def experiments(scope: Scope, wanted: Callable[[Run], bool]) -> Scope:
    """The wanted runs among those selected. If the selection names only other conditions, all that follow from them.

    So `--condition base`, on which pages open, stands for the experiments whose baseline it is.
    """
    every = scope.narrowed(condition=())
    candidates = [run for run in every.runs if wanted(run)]
    named = scope.selection.condition
    following = [run for run in candidates if run.baseline in (*named, None)]
    chosen = [run for run in candidates if run.condition in named] or (following if named else []) or candidates
    return every.of_runs(chosen)


def benchmark_has(wanted: Callable[[Study, Run], bool]) -> Callable[[Study, str], bool]:
    """For a Need that one run can meet."""
    return lambda study, benchmark: any(run.benchmark == benchmark and wanted(study, run) for run in study.runs)


def role_column(table: pd.DataFrame) -> list[Column]:
    """Shown where a row is a control or an upper bound, which no reader may take for an intervention."""
    return [Column("role", "Role")] * bool(table["role"].isin(["control", "upper bound"]).any())


def left_out(study: Study, runs: Iterable[Run], why: str) -> list[str]:
    labels = [study.label(run) for run in runs]
    return [f"Left out, {why}: {listing(labels)}."] if labels else []
