"""Are longer replies right less often?"""

from typing import Any

import numpy as np
import pandas as pd

from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import count
from ...stats.intervals import ALPHA
from ...stats.logistic import odds_ratio
from ..analysis import analysis
from ..group_tests import across_runs, across_runs_method
from ..lengths import NO_LENGTHS, REPLIES, LengthOptions, Lengths
from ..scope import Scope
from ..sentences import deciding_p, first_setting, in_setting, subject, with_interval

_FIELDS = ["run", "panel", "grp", "n", "shortest", "longest", "median", "odds_ratio", "low", "high", "p", "test"]
_CLUSTERED = "logistic, clustered"
_METHOD = "Each run gets a logistic regression of the score on log2 length."
_DETAILS = (
    "The odds ratio is the change in the odds of a right answer when length doubles. Errors are clustered by picture "
    "where there are repeats, shared pictures or partial credit. It is an association, not an effect: hard items draw "
    "long replies."
)


@analysis("Odds of a right answer per doubling of length", LengthOptions, REPLIES)
def length(scope: Scope, options: LengthOptions) -> Result:
    lengths = Lengths(scope, options)
    sums = lengths.scope.sql(
        f"""
        WITH dependent AS (SELECT DISTINCT run FROM picked WHERE score NOT IN (0, 1))
        SELECT run, panel, grp, length, rater, count(*) AS n, fsum(score) AS total,
               if(list_contains($clustered::INTEGER[], run) OR run IN (FROM dependent), cluster, -1) AS picture
        FROM {lengths.rows}
        GROUP BY ALL
        """,
        clustered=[run.run for run in lengths.scope.runs if run.clustered],
        **lengths.values,
    )
    fits = pd.DataFrame([_fit(own) for _, own in sums.groupby(["run", "panel", "grp"])], columns=_FIELDS)
    if not (scope.by or scope.within):
        fits = fits.join(lengths.apart[["empty", "trimmed"]], on="run")
    table = across_runs(lengths.named(fits), scope.selection.correction)
    columns = (
        Column("n", "n", "count"),
        Column("median", f"Median {lengths.name}", "count"),
        Column("odds_ratio", "Odds ratio per doubling", "number"),
        interval("number"),
        *P_COLUMNS,
        *[Column("empty", "Length zero", "count")] * bool(lengths.apart["empty"].any()),
        *[Column("trimmed", "Trimmed", "count")] * options.trim,
        Column("test", "Test"),
    )
    family, moves = across_runs_method(table, scope.selection.correction)
    clustered = ", clustered by picture" * bool((table["test"] == _CLUSTERED).any())
    return lengths.result(
        table,
        columns,
        in_setting(scope, table, "p", _finding(lengths, table)),
        f"{_METHOD} {family}",
        intervals=f"Intervals are uncorrected 95% Wald intervals{clustered}.",
        details=f"{_DETAILS} {moves}".strip(),
    )


def _fit(sums: pd.DataFrame) -> dict[str, Any]:
    size, total, n, picture = (sums[name].to_numpy() for name in ("length", "total", "n", "picture"))
    clustered = picture[0] >= 0
    rater = sums["rater"].fillna(0).to_numpy(np.int64)
    odds = odds_ratio(np.log2(size), total, n, picture if clustered else None, rater)
    test = f"undefined: {odds.why}" if odds.why else _CLUSTERED if clustered else "logistic"
    sizes = size.min(), size.max(), np.median(np.repeat(size, n))
    cell = (sums[key].iloc[0] for key in _FIELDS[:3])
    values = (*cell, int(n.sum()), *sizes, odds.value, odds.low, odds.high, odds.p)
    return dict(zip(_FIELDS, (*values, test.replace("it never", "length never")), strict=True))


def _finding(lengths: Lengths, table: pd.DataFrame) -> str:
    rows = first_setting(table, "p")
    if rows.empty:
        return f"The odds ratio is {table['test'].iloc[0]}." if len(table) else NO_LENGTHS
    found = rows[rows["p_adjusted"] < ALPHA]
    row = (found if len(found) else rows).sort_values("p", kind="stable").iloc[0]
    odds = f"odds ratio per doubling of {lengths.name}: {with_interval(row, 'odds_ratio')}"
    evidence = f"{subject(lengths.scope, row)} ({odds}; {deciding_p(lengths.scope, row)})"
    unit = "group" if "group" in rows or "within" in rows else "run"
    if found.empty:
        where = f"in any {unit}; the smallest p is for" if len(rows) > 1 else "for"
        return f"Length and accuracy are not significantly linked {where} {evidence}."
    alike = (found["odds_ratio"] < 1) == (row["odds_ratio"] < 1)
    way, other = ("less", "more") if row["odds_ratio"] < 1 else ("more", "less")
    if len(rows) == 1:
        return f"Longer replies are right {way} often for {evidence}."
    among = f"{alike.sum()} of {count(len(rows), unit)}{' tested' * bool(table['p'].isna().any())}"
    reverse = f"; they are right {other} often in {(~alike).sum()}" * (not alike.all())
    most = "most clearly" if alike.sum() > 1 else "namely"
    return f"Longer replies are right {way} often in {among}, {most} for {evidence}{reverse}."
