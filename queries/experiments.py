"""The runs that stand beside a baseline: interventions, controls, upper bounds and probes."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from ..data.catalog import Role, Run
from ..data.result import Column, Counts
from ..data.study import Study
from ..data.wording import listing
from .outcomes import baseline_of
from .picking import among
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


def is_change(study: Study, run: Run) -> bool:
    """It has scores, and a baseline run to set them against."""
    return run.role in CHANGES and bool(run.metrics) and baseline_of(study, run) is not None


def peers(study: Study) -> list[Run]:
    """The runs of models that have several conditions, none of which is known to be the baseline of the others."""

    def found() -> list[Run]:
        planned = {run.benchmark for run in study.runs if is_change(study, run)}
        runs = [run for run in study.runs if run.role == "baseline" and run.metrics and run.benchmark not in planned]
        conditions = Counter((run.benchmark, run.model) for run in runs)
        return [run for run in runs if conditions[run.benchmark, run.model] > 1]

    return study.memo.get("peer runs", found)


def role_of(study: Study, run: Run) -> Role:
    return "intervention" if run in peers(study) else run.role


def counts_in(scope: Scope, kept: str, **values: Any) -> Counts:
    """The scope's counts, of only those rows of `picked` that meet an SQL condition."""
    query = f"SELECT count(DISTINCT item), count(score), count(*) - count(score) FROM picked WHERE {kept}"
    items, scored, unscored = map(int, scope.sql(query, **values).iloc[0])
    return dataclasses.replace(scope.counts(), items=items, scored=scored, unscored=unscored)


def on_shared_items(scope: Scope) -> str:
    """An SQL condition: of the scope's runs on the item's benchmark that have any score, all have one for it."""
    scored = f"""
        outcomes SEMI JOIN picked_items USING (item) JOIN runs USING (run)
        WHERE score IS NOT NULL AND {among(run.run for run in scope.runs)}"""
    return f"""item IN (
        SELECT item
        FROM (SELECT item, benchmark, count(DISTINCT run) AS runs FROM {scored} GROUP BY ALL)
        JOIN (SELECT benchmark, count(DISTINCT run) AS runs FROM {scored} GROUP BY ALL) USING (benchmark, runs))"""


def role_column(table: pd.DataFrame) -> list[Column]:
    """Shown where a row is a control or an upper bound, which no reader may take for an intervention."""
    return [Column("role", "Role")] * bool(table["role"].isin(["control", "upper bound"]).any())


def left_out(study: Study, runs: Iterable[Run], why: str) -> list[str]:
    labels = [study.label(run) for run in runs]
    return [f"Left out, {why}: {listing(labels)}."] if labels else []


def mixed_intervals(cells: pd.DataFrame, rates: str, *others: str) -> str:
    """Names the intervals of tallies and those of the other figures beside them, since a chart may draw either."""
    kinds = listing([f"Wilson for {rates}", *filter(None, others)])
    return f"Intervals are 95%{', at effective sample sizes' * (not cells['independent'].all())}: {kinds}."
