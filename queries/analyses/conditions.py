"""What did each intervention change, against the same model's baseline?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...data.catalog import Run
from ...data.errors import unknown
from ...data.options import option
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Result, Table, interval
from ...data.wording import count, hundredths, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..experiments import (
    CHANGES,
    counts_in,
    experiments,
    is_change,
    left_out,
    peers,
    role_column,
    role_of,
)
from ..group_tests import corrected, correction_method
from ..interventions import is_scored
from ..needs import Need, benchmark_has
from ..outcomes import PASS_MARK, baseline_of
from ..pairing import paired, paired_intervals, paired_method, paired_test
from ..places import place_of
from ..scope import Scope
from ..sentences import could_miss, deciding_p
from ..tallies import tallies

UPPER_BOUND = "none: an upper bound"
_RETRIED = "all that were retried"
_DETAILS = (
    "Fixed items were wrong before and right after; broken ones the reverse. An upper bound cannot fall, so it gets "
    "no test."
)
_GUESSED = "No condition is marked as the baseline, so each is set against the first, {}. `against` picks another."
# The responses to items that both runs of some pair were asked.
_PAIRED = """(run, item) IN (
    SELECT unnest([pairs.one, pairs.other]), a.item
    FROM (SELECT unnest($after::INTEGER[]) AS one, unnest($before::INTEGER[]) AS other) pairs
    JOIN (SELECT DISTINCT run, item FROM picked) a ON a.run = pairs.one
    SEMI JOIN picked b ON b.run = pairs.other AND b.item = a.item)"""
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


CONDITIONS = Need(
    "one model's results under two conditions: a condition column, or a folder for each",
    benchmark_has(lambda study, run: is_change(study, run) or run in peers(study)),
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
    first = {run.benchmark: run.condition for run in reversed(peers(study))}

    def reference(run: Run) -> str | None:
        return options.against or first.get(run.benchmark)

    chosen = experiments(scope, lambda run: role_of(study, run) in roles and run.condition != reference(run))
    baselines = {run: baseline_of(study, run, reference(run)) for run in chosen.runs if run.metrics}
    pairs = [(run, baseline) for run, baseline in baselines.items() if baseline]
    frame = _changes(chosen, pairs)
    shared = set(frame["run"])
    used = chosen.of_runs(dict.fromkeys(run for pair in pairs if pair[0].run in shared for run in pair))
    table = corrected(chosen.named(frame), ["benchmark", "model"], scope.selection.correction)
    guessed = [] if options.against else [first[run.benchmark] for run in used.runs if run.benchmark in first]
    notes = [
        *(_GUESSED.format(study.display.name(name)) for name in dict.fromkeys(guessed)),
        *left_out(study, (run for run in chosen.runs if not is_scored(run)), "with no scores"),
        *left_out(study, (run for run in chosen.runs if run.totals.tallies), "as totals cannot be paired"),
        *left_out(study, (run for run, baseline in baselines.items() if not baseline), "with no baseline run"),
        *left_out(study, (run for run, _ in pairs if run.run not in shared), "with no scored item in common"),
    ]
    scope.note_only(used.runs)
    named = table["baseline"].nunique() > 1 or bool(options.against or guessed)
    against = [Column("baseline", "Against", "name")] * named
    method = correction_method(table, "each model's rows", scope.selection.correction)
    return Result(
        table,
        (*scope.columns(), *role_column(table), *against, *_COLUMNS),
        _finding(used, table, named),
        f"{paired_test(table)} {method}".strip(),
        counts_in(used, _PAIRED, after=[run.run for run, _ in pairs], before=[run.run for _, run in pairs]),
        tuple(notes),
        {"recovery": _recovery(chosen.of_runs(run for run in chosen.runs if run.role == "upper bound"))},
        intervals=paired_intervals(table),
        details=f"{paired_method(table)} {_DETAILS}",
    )


def _changes(scope: Scope, pairs: list[tuple[Run, Run]]) -> pd.DataFrame:
    runs = scope.study.runs
    found = paired(scope, pairs, grouped=bool(scope.by or scope.within)).rename(columns=_RENAMED)
    found = found[found["n"] > 0]
    found = found.assign(
        role=[role_of(scope.study, runs[number]) for number in found["run"]],
        baseline=[runs[number].condition for number in found["run_b"]],
        unpaired=found["unpaired_a"],
    )
    bounds = [run.run for run in runs if run.role == "upper bound"]
    bound = found["run"].isin(bounds) | found["run_b"].isin(bounds)
    found.loc[bound, ["low", "high", "detectable", "p"]] = np.nan
    found.loc[bound, "test"] = UPPER_BOUND
    found = found.sort_values("role", key=lambda roles: roles.map(CHANGES.index), kind="stable")
    return found[[name for name in _FIELDS if name in found]]


def _recovery(scope: Scope) -> Table:
    """How many retries succeeded: of all, and of those that carry a flag (a measure that is only ever 0 or 1).

    An item that is now right at baseline, by a review or a later judge, had nothing to recover.
    """
    pairs = {run.run: baseline.run for run in scope.runs if (baseline := baseline_of(scope.study, run))}
    values = {"all": _RETRIED, "bounds": list(pairs), "baselines": list(pairs.values()), "mark": PASS_MARK}
    rows = """(
        WITH solved AS (
            SELECT retry AS run, item
            FROM outcomes
            JOIN (SELECT unnest($bounds::INTEGER[]) AS retry, unnest($baselines::INTEGER[]) AS run) USING (run)
            GROUP BY ALL
            HAVING avg(score) >= $mark
        ), retries AS (
            FROM picked SEMI JOIN responses USING (response, run) ANTI JOIN solved USING (run, item)
        ),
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
    cells = tallies(scope, ("run", "retries"), rows, **values) if scope.runs else pd.DataFrame(columns=["run"])
    cells = cells.assign(baseline=[scope.study.runs[number].baseline for number in cells["run"]])
    return Table("Recovery on retry", scope.named(cells), columns)


def _finding(scope: Scope, table: pd.DataFrame, name_baseline: bool) -> str:
    if table.empty:
        return "Nothing can be compared: that needs one model under two conditions, with scored items in common."
    display = scope.study.display
    tested = table.dropna(subset="p")
    if (interventions := tested["role"] == "intervention").any():
        tested = tested[interventions]
    found = tested[tested["p_adjusted"] < ALPHA]
    row = next(each for each in (found, tested, table) if len(each)).sort_values("difference", key=abs).iloc[-1]
    where = place_of(scope, row)
    model, condition = display.name(row["model"]), display.name(row["condition"])
    condition += f" in place of {display.name(row['baseline'])}" * name_baseline
    if tested.empty and row["role"] != "upper bound":
        return "Nothing is tested against an upper bound."
    if tested.empty:
        return f"With {condition}, {model} gains at most {points(row['difference'])}{where}; this is an upper bound."
    change = f"{model} {'loses' if row['difference'] < 0 else 'gains'} {points(row['difference'])}{where}"
    low, high = (hundredths(row[key], signed=True) for key in ("low", "high"))
    evidence = (
        f"{row['fixed']:,} fixed, {row['broke']:,} broken; 95% interval {low} to {high}; {deciding_p(scope, row)}"
    )
    kind = "intervention" if interventions.any() else "control"
    if len(found):
        tests = count(len(tested), f"{kind} test")
        share = f"largest of {len(found):,} significant changes" if len(found) > 1 else "only significant change"
        return f"{change} with {condition} ({evidence})" + (f", the {share} in {tests}." if len(tested) > 1 else ".")
    unseen = could_miss(row["detectable"], "a change")
    if row["difference"] == 0:
        return f"No {kind} changes accuracy at all, but {unseen}."
    return (
        f"No {kind} changes accuracy significantly. The largest change: {change} with {condition} ({evidence}); "
        f"here {unseen}."
    )
