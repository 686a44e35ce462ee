"""On one and the same item, are the longer of a run's repeats right less often?"""

from typing import Any

import pandas as pd

from ...data.catalog import Run
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.study import Study
from ...data.wording import count, hundredths
from ...stats.intervals import ALPHA
from ...stats.logistic import within_slope
from ..analysis import analysis
from ..group_tests import across_runs, across_runs_method
from ..lengths import REPLIES, LengthOptions, Lengths, measurable_models
from ..needs import Need
from ..scope import Scope
from ..sentences import deciding_p, first_setting, in_setting, subject

_FIELDS = ["run", "n", "items", "mixed", "shortest", "longest", "difference", "low", "high", "p", "test"]
_COLUMNS = (
    Column("n", "n", "count"),
    Column("items", "Repeated items", "count"),
    Column("mixed", "With mixed scores", "count"),
    Column("difference", "Accuracy per doubling", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("test", "Test"),
)
_METHOD = "Each run gets a linear regression of the score on log2 length, with an intercept for each item."
_DETAILS = (
    "So a reply is compared only with the same run's other replies to the same item, which holds difficulty fixed. A "
    "link that remains is still no proof of cause, as going wrong may be what makes a reply long."
)


def _has_repeats(study: Study, run: Run) -> bool:
    query = "SELECT run FROM responses WHERE repeat IS NOT NULL GROUP BY run HAVING count(DISTINCT item) < count(*)"
    return (
        run.clustered
        and run.role != "probe"
        and run.run in study.memo.get("repeated runs", lambda: set(study.sql(query)["run"]))
    )


REPEATS = Need(
    f"{REPLIES.what}; and several replies to each item, numbered in a column named repeat",
    lambda study, benchmark: any(_has_repeats(study, run) for run in measurable_models(study, benchmark)),
)


@analysis("Length within items", LengthOptions, REPEATS, whole=True)
def length_within(scope: Scope, options: LengthOptions) -> Result:
    lengths = Lengths(scope, options)
    items = lengths.scope.sql(
        f"""
        SELECT run, item, cluster, count(*) AS n, min(score) < max(score) AS mixed,
               min(length) AS shortest, max(length) AS longest,
               count(*) * covar_pop(score, log2(length)) AS products, count(*) * var_pop(log2(length)) AS squares
        FROM {lengths.rows}
        GROUP BY ALL
        HAVING count(*) > 1
        """,
        **lengths.values,
    )
    tests = pd.DataFrame([_test(own) for _, own in items.groupby("run")], columns=_FIELDS)
    table = across_runs(lengths.named(tests), scope.selection.correction)
    family, moves = across_runs_method(table, scope.selection.correction)
    single = lengths.counts["n"].sum() - table["n"].sum()
    return lengths.result(
        table,
        _COLUMNS,
        in_setting(scope, table, "p", _finding(lengths, table)),
        f"{_METHOD} {family}",
        [f"Left out: {count(single, 'reply', 'replies')} with no repeat."] * bool(single),
        intervals="Intervals are uncorrected 95% t intervals, clustered by picture.",
        details=f"{_DETAILS} {moves}".strip(),
    )


def _test(items: pd.DataFrame) -> tuple[Any, ...]:
    slope = within_slope(items["products"], items["squares"], items["cluster"])
    sizes = items["n"].sum(), len(items), items["mixed"].sum(), items["shortest"].min(), items["longest"].max()
    test = f"undefined: {slope.why}" if slope.why else "within-item t"
    return items["run"].iloc[0], *sizes, slope.value, slope.low, slope.high, slope.p, test


def _finding(lengths: Lengths, table: pd.DataFrame) -> str:
    rows = first_setting(table, "p")
    if rows.empty:
        return "Nothing can be tested: that needs items whose repeats differ in both length and score."
    row, found = rows.sort_values("p", kind="stable").iloc[0], int((rows["p_adjusted"] < ALPHA).sum())
    change, low, high = (hundredths(row[key], signed=True) for key in ("difference", "low", "high"))
    evidence = (
        f"accuracy changes by {change} points per doubling of {lengths.name} for {subject(lengths.scope, row)} "
        f"(95% interval {low} to {high}; {deciding_p(lengths.scope, row)})"
    )
    if len(rows) == 1:
        return f"Among replies to the same item, {evidence}{', which is not significant' * (not found)}."
    linked = f"is linked to accuracy in {found} of {len(rows)} runs" if found else "has no significant link to accuracy"
    return f"Among replies to the same item, length {linked}. The clearest: {evidence}."
