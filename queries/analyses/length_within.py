"""On one and the same item, are the longer of a run's repeats right less often?"""

from typing import Any

import pandas as pd

from ...data.catalog import Run
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.study import Study
from ...data.wording import count, hundredths, p_clause, points
from ...stats.intervals import ALPHA
from ...stats.logistic import within_slope
from ..analysis import analysis
from ..group_tests import corrected, correction_method
from ..lengths import REPLIES, LengthOptions, Lengths, measurable_models
from ..needs import Need
from ..people import ungrouped
from ..scope import Scope
from ..sentences import first_setting, setting, subject

_FIELDS = ["run", "n", "items", "mixed", "difference", "low", "high", "p", "test"]
_COLUMNS = (
    Column("n", "n", "count"),
    Column("items", "Repeated items", "count"),
    Column("mixed", "With mixed scores", "count"),
    Column("difference", "Accuracy per doubling", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("test", "Test"),
)
_METHOD = (
    "Each reply is compared only with the same run's other replies to the same item, which holds difficulty fixed: a "
    "linear regression of the score on log2 length with an intercept for each item, and t intervals clustered by "
    "picture. A link that remains is still no proof of cause, as going wrong may be what makes a reply long. "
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


@analysis("Length within items", LengthOptions, REPEATS)
def length_within(scope: Scope, options: LengthOptions) -> Result:
    scope, notes = ungrouped(scope)
    lengths = Lengths(scope, options)
    items = lengths.scope.sql(
        f"""
        SELECT run, item, cluster, count(*) AS n, min(score) < max(score) AS mixed,
               count(*) * covar_pop(score, log2(length)) AS products, count(*) * var_pop(log2(length)) AS squares
        FROM {lengths.rows}
        GROUP BY ALL
        HAVING count(*) > 1
        """,
        **lengths.values,
    )
    tests = pd.DataFrame([_test(own) for _, own in items.groupby("run")], columns=_FIELDS)
    table = corrected(lengths.named(tests), ["benchmark"], scope.selection.correction)
    if single := lengths.counts["n"].sum() - table["n"].sum():
        notes += (f"Left out: {count(single, 'reply', 'replies')} with no repeat.",)
    method = _METHOD + correction_method(table, "a benchmark's runs", scope.selection.correction)
    return lengths.result(table, _COLUMNS, setting(scope, table, "p") + _finding(lengths, table), method, notes)


def _test(items: pd.DataFrame) -> tuple[Any, ...]:
    slope = within_slope(items["products"], items["squares"], items["cluster"])
    sizes = (items[key].to_numpy().sum() for key in ("n", "mixed"))
    test = f"undefined: {slope.why}" if slope.why else "within-item t"
    return items["run"].iloc[0], next(sizes), len(items), next(sizes), slope.value, slope.low, slope.high, slope.p, test


def _finding(lengths: Lengths, table: pd.DataFrame) -> str:
    rows = first_setting(table, "p")
    if rows.empty:
        return "Nothing can be tested: that needs items whose repeats differ in both length and score."
    row, found = rows.sort_values("p", kind="stable").iloc[0], int((rows["p_adjusted"] < ALPHA).sum())
    low, high = (hundredths(row[key], signed=True) for key in ("low", "high"))
    evidence = (
        f"for {subject(lengths.scope, row)}, twice as many {lengths.name} go with {points(row['difference'])} "
        f"{'less' if row['difference'] < 0 else 'more'} accuracy (95% interval {low} to {high}; "
        f"{p_clause(row['p_adjusted'], 'adjusted p')})"
    )
    if not found:
        return f"On the same item, no run shows a significant link with length; {evidence}."
    return f"On the same item, length is linked to accuracy in {found} of {count(len(rows), 'run')}: {evidence}."
