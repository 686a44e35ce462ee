"""Which two categories differ?"""

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import hundredths, points
from ...stats.clustered import cluster_interval, cluster_p, clustered_test
from ...stats.contingency import Test, fisher
from ...stats.intervals import detectable_gap, newcombe
from ..analysis import analysis
from ..group_tests import Groups, comparable_groups, corrected, correction_method, grouping_notes, tests_used
from ..needs import FACETS
from ..scope import Scope
from ..sentences import could_miss, deciding_p, group_name, leading_gap, located

_FIELDS = [
    *("run", "panel", "group_a", "group_b", "n_a", "n_b", "accuracy_a", "accuracy_b"),
    *("difference", "low", "high", "detectable", "test", "p"),
]
_COLUMNS = (
    Column("group_a", "A", "name"),
    Column("group_b", "B", "name"),
    Column("n_a", "n(A)", "count"),
    Column("n_b", "n(B)", "count"),
    Column("accuracy_a", "Accuracy A", "rate"),
    Column("accuracy_b", "Accuracy B", "rate"),
    Column("difference", "A − B", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("test", "Test"),
)
_DETAILS = (
    "Tests are two-sided. Independent right-or-wrong items get Fisher's; repeats, raters, shared pictures and partial "
    "credit get the cluster-robust one, and intervals at the effective sample sizes."
)


@analysis("Which two categories differ?", NoOptions, FACETS, grouped=True)
def contrasts(scope: Scope, _: NoOptions) -> Result:
    pairs = [_pairs(groups) for groups in comparable_groups(scope) if len(groups.labels) > 1]
    frame = pd.concat(pairs, ignore_index=True) if pairs else pd.DataFrame(columns=_FIELDS)
    frame = frame.sort_values(["run", "panel"], kind="stable")
    table = scope.named(corrected(frame, ["run", "panel"], scope.selection.correction))
    used = tests_used(table)
    family = f"one run's pairs within one {scope.within.facet}" if scope.within else "one run's pairs"
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        f"Each pair gets a {used}. {correction_method(table, family, scope.selection.correction)}" * bool(used),
        scope.counts(),
        tuple(grouping_notes(scope)),
        intervals="Intervals are uncorrected 95% Newcombe intervals.",
        details=_DETAILS,
    )


def _pairs(groups: Groups) -> pd.DataFrame:
    correct, n, rate, size = (groups.cells[key].to_numpy() for key in ("correct", "n", "accuracy", "effective_n"))
    a, b = np.triu_indices(len(n), 1)
    if groups.independent:
        tests = [
            Test(fisher(round(correct[i]), n[i], round(correct[j]), n[j]), "Fisher exact")
            for i, j in zip(a, b, strict=True)
        ]
        low, high = newcombe(rate[a], n[a], rate[b], n[b])
    else:
        sums = groups.sums().among(np.column_stack([a, b]))
        tests, (low, high) = list(map(clustered_test, cluster_p(sums))), cluster_interval(sums)
    labels = np.array(groups.labels, dtype=object)
    values = (
        *(groups.run.run, groups.panel, labels[a], labels[b], n[a], n[b], rate[a], rate[b]),
        rate[a] - rate[b],
        low,
        high,
        detectable_gap((correct[a] + correct[b]) / (n[a] + n[b]), size[a], size[b]),
        [each.name for each in tests],
        [each.p for each in tests],
    )
    return pd.DataFrame(dict(zip(_FIELDS, values, strict=True)))


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    tested = table.dropna(subset="p")
    if tested.empty:
        return f"Nothing can be tested: that needs two values of {scope.selection.by} with scored responses."
    row, found = leading_gap(tested)
    display = scope.study.display
    sides = ("group_a", "group_b")[:: 1 if row["difference"] < 0 else -1]
    worse, better = (group_name(scope, scope.selection.by, row[key]) for key in sides)
    low, high = sorted(np.copysign(1, row["difference"]) * row[["low", "high"]].to_numpy(dtype=float))
    within = f" within {display.name(row['within'])}" if scope.within else ""
    who = located(scope, row, ())
    gap = f"accuracy is {points(row['difference'])} lower on {worse} than on {better}{within} for {who}"
    evidence = f"95% interval {hundredths(low)} to {hundredths(high)}; {deciding_p(scope, row)}"
    missed = could_miss(row["detectable"])
    if not tested["difference"].any():
        return f"Accuracy is the same in every pair, but {missed}."
    if len(tested) == 1:
        return f"A{gap[1:]} ({evidence})" + ("." if found else f", which is not significant; {missed}.")
    if found:
        verdict = f"The gap is significant in {found:,} of {len(tested):,} pairs."
        return f"{verdict} The widest significant one: {gap} ({evidence})."
    return f"No pair differs significantly. The clearest gap: {gap} ({evidence}); {missed}."
