"""Do two runs differ, where files keep only their totals?"""

import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.study import Study
from ...data.wording import count, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..group_tests import corrected, correction_method
from ..interventions import is_scored
from ..needs import Need, runs_of
from ..pairing import paired_intervals, paired_test, pairs_within
from ..places import place_of
from ..scope import Scope
from ..sentences import could_miss, deciding_p
from ..tallies import tallies
from ..totals import compared_method, unpaired_tests

_COLUMNS = (
    Column("model_a", "A", "name"),
    Column("model_b", "B", "name"),
    Column("accuracy_a", "Accuracy A", "rate"),
    Column("accuracy_b", "Accuracy B", "rate"),
    Column("difference", "A − B", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("n_a", "n of A", "count"),
    Column("n_b", "n of B", "count"),
)


def _comparable(study: Study, benchmark: str) -> bool:
    runs = [run for run in runs_of(study, benchmark) if is_scored(run)]
    return len({run.model for run in runs}) > 1 and any(run.totals.tallies for run in runs)


TOTALS = Need("two models on one benchmark, of which one is saved as totals", _comparable, totals=True)


@analysis("Models compared by their totals", NoOptions, TOTALS)
def unpaired(asked: Scope, _: NoOptions) -> Result:
    scope = asked.of_runs(run for run in asked.runs if is_scored(run))
    pairs = [(a, b) for a, b in pairs_within(scope.runs, "benchmark", "condition") if not (a.responses and b.responses)]
    read = [run for run in scope.runs if any(run in pair for pair in pairs)]
    asked.note_only(read)
    scope = scope.of_runs(read)
    tests = unpaired_tests(tallies(scope), pairs)
    others = pd.Series([scope.study.runs[run].model for run in tests.pop("run_b")], dtype="str")
    table = scope.named(tests.rename(columns={"run_a": "run"})).rename(columns={"model": "model_a"})
    table.insert(2, "model_b", others)
    table = corrected(table, ["benchmark", "condition"], scope.selection.correction)
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        f"{paired_test(table)} {correction_method(table, 'the pairs of each condition', scope.selection.correction)}",
        scope.counts(),
        intervals=paired_intervals(table),
        details=compared_method(table),
    )


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "Nothing can be tested: that needs the totals of two models under one condition."
    name, found = scope.study.display.name, table[table["p_adjusted"] < ALPHA]
    if found.empty:
        unseen = could_miss(table["detectable"].median())
        return f"No two models differ significantly, but from totals {unseen}."
    top = found.iloc[found["difference"].abs().argmax()]
    ahead, behind = (top["model_a"], top["model_b"])[:: 1 if top["difference"] > 0 else -1]
    return (
        f"{name(ahead)} is {points(top['difference'])} above {name(behind)} under {name(top['condition'])}"
        f"{place_of(scope, top)} ({deciding_p(scope, top)}), the widest of "
        f"{count(len(found), 'significant gap')} among {count(len(table), 'pair')}."
    )
