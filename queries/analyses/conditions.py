"""What did each intervention change, against the same model's baseline?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...data.catalog import Run
from ...data.errors import unknown
from ...data.options import option
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Result, Table, interval
from ...data.study import Study
from ...data.wording import count, hundredths, p_clause, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..experiments import CHANGES, benchmark_has, experiments, left_out, role_column
from ..group_tests import corrected, correction_method
from ..needs import Need
from ..outcomes import baseline_of
from ..pairing import paired, paired_method
from ..scope import Scope
from ..tallies import tallies

UPPER_BOUND = "none: an upper bound"
_RETRIED = "all that were retried"
_RENAMED = {
    "run_a": "run",
    "accuracy_a": "accuracy",
    "accuracy_b": "baseline_accuracy",
    "only_a": "fixed",
    "only_b": "broke",
}
_FIELDS = [
    *("run", "panel", "grp", "role", "baseline", "n", "baseline_accuracy", "accuracy", "difference", "low", "high"),
    *("fixed", "broke", "unpaired", "detectable", "test", "p"),
]
_COLUMNS = (
    Column("n", "n", "count"),
    Column("baseline_accuracy", "Before", "rate"),
    Column("accuracy", "After", "rate"),
    Column("difference", "Change", "points"),
    interval("points"),
    Column("fixed", "Fixed", "count"),
    Column("broke", "Broke", "count"),
    *P_COLUMNS,
)


def _has_baseline(study: Study, run: Run) -> bool:
    return run.role in CHANGES and bool(run.metrics) and baseline_of(study, run) is not None


CONDITIONS = Need(
    "one model's results under a baseline and under another condition: a condition column, or a folder for each",
    benchmark_has(_has_baseline),
)


@dataclass(frozen=True)
class Options:
    against: str | None = option(None, "compare with this condition (default: each one's own baseline)", "CONDITION")
    role: Literal["all", "intervention", "control"] = option("all", "only conditions of this role")


@analysis("Conditions against their baseline", Options, CONDITIONS)
def conditions(scope: Scope, options: Options) -> Result:
    study = scope.study
    if options.against not in (None, *(run.condition for run in study.runs)):
        raise unknown("condition", str(options.against), (run.condition for run in study.runs))
    roles = {"all": CHANGES, "intervention": ("intervention", "upper bound"), "control": ("control",)}[options.role]
    chosen = experiments(scope, lambda run: run.role in roles and run.condition != options.against)
    baselines = {run: baseline_of(study, run, options.against) for run in chosen.runs}
    pairs = [(run, baseline) for run, baseline in baselines.items() if baseline]
    frame = _changes(chosen, pairs)
    shared = set(frame["run"])
    used = chosen.of_runs(dict.fromkeys(run for pair in pairs if pair[0].run in shared for run in pair))
    table = corrected(chosen.named(frame), ["benchmark", "model"], scope.selection.correction)
    notes = [
        *left_out(study, (run for run, baseline in baselines.items() if not baseline), "with no baseline run"),
        *left_out(study, (run for run, _ in pairs if run.run not in shared), "with no scored item in common"),
    ]
    scope.note_only(used.runs)
    against = [Column("baseline", "Against", "name")] * (table["baseline"].nunique() > 1 or bool(options.against))
    method = (
        f"{paired_method(table)} Fixed items were wrong before and right after; broken ones the reverse. An upper "
        "bound cannot fall, so it gets no test. Intervals are not corrected. "
    )
    return Result(
        table,
        (*scope.columns(), *role_column(table), *against, *_COLUMNS),
        _finding(scope, table),
        method + correction_method(table, "one model's rows in this table", scope.selection.correction),
        used.counts(),
        tuple(notes),
        {"recovery": _recovery(chosen.of_runs(run for run in chosen.runs if run.role == "upper bound"))},
    )


def _changes(scope: Scope, pairs: list[tuple[Run, Run]]) -> pd.DataFrame:
    runs = scope.study.runs
    found = paired(scope, pairs, grouped=bool(scope.by or scope.within)).rename(columns=_RENAMED)
    found = found[found["n"] > 0]
    found = found.assign(
        role=[runs[number].role for number in found["run"]],
        baseline=[runs[number].condition for number in found["run_b"]],
        unpaired=found["unpaired_a"],
    )
    bound = found["role"] == "upper bound"
    found.loc[bound, ["low", "high", "detectable", "p"]] = np.nan
    found.loc[bound, "test"] = UPPER_BOUND
    found = found.sort_values("role", key=lambda roles: roles.map(CHANGES.index), kind="stable")
    return found[[name for name in _FIELDS if name in found]]


def _recovery(scope: Scope) -> Table:
    """How many retries succeeded: of all, and of those that carry a flag (a measure that is only ever 0 or 1)."""
    rows = """(
        WITH retries AS (SELECT picked.* FROM picked JOIN responses USING (response, run)),
        flags AS (
            SELECT response, name, value FROM measures SEMI JOIN retries USING (response)
            QUALIFY bool_and(value IN (0, 1)) OVER (PARTITION BY name)
        )
        SELECT *, $all AS retries FROM retries
        UNION ALL
        SELECT retries.*, name FROM retries JOIN flags USING (response) WHERE value = 1
    )"""
    columns = (
        *RUN_COLUMNS,
        Column("retries", "Retries"),
        Column("n", "n", "count"),
        Column("correct", "Recovered", "count"),
        Column("accuracy", "Recovered", "rate"),
        interval("rate"),
        Column("unscored", "Unscored", "count"),
    )
    cells = tallies(scope, ("run", "retries"), rows, all=_RETRIED) if scope.runs else pd.DataFrame(columns=["run"])
    cells = cells.assign(baseline=[scope.study.runs[number].baseline for number in cells["run"]])
    return Table("Recovery on retry", scope.named(cells), columns)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "Nothing can be compared: that needs one model under two conditions, with scored items in common."
    display = scope.study.display
    tested = table.dropna(subset="p")
    if (interventions := tested["role"] == "intervention").any():
        tested = tested[interventions]
    found = tested[tested["p_adjusted"] < ALPHA]
    row = next(each for each in (found, tested, table) if len(each)).sort_values("difference", key=abs).iloc[-1]
    groups = [display.name(row[key]) for key in ("group", "within") if key in row]
    where = f" on {' within '.join(groups)}" if groups else ""
    model, condition = display.name(row["model"]), display.name(row["condition"])
    if tested.empty:
        return f"With {condition}, {model} gains at most {points(row['difference'])}{where}; this is an upper bound."
    change = f"{model} {'loses' if row['difference'] < 0 else 'gains'} {points(row['difference'])}{where}"
    low, high = (hundredths(row[key], signed=True) for key in ("low", "high"))
    evidence = (
        f"{row['fixed']:,} fixed, {row['broke']:,} broken; 95% interval {low} to {high}; "
        f"{p_clause(row['p_adjusted'], 'adjusted p')}"
    )
    kind = "intervention" if interventions.any() else "control"
    if len(found):
        share = f"{len(found):,} of {count(len(tested), f'{kind} test')} {'is' if len(found) == 1 else 'are'}"
        return f"{change} with {condition} ({evidence}); {share} significant."
    return (
        f"No {kind} changes accuracy significantly. The largest change: {change} with {condition} ({evidence}); "
        f"here a change under {points(row['detectable'])} could go unseen."
    )
