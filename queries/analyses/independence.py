"""Does a run's accuracy depend on the category?"""

from typing import Any

import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, Table
from ...data.wording import points
from ...stats.clustered import cluster_p, cluster_residuals, clustered_test
from ...stats.contingency import count_test, pearson
from ...stats.intervals import ALPHA, detectable_gap
from ..analysis import analysis
from ..group_tests import (
    Groups,
    across_runs,
    across_runs_method,
    comparable_groups,
    grouping_notes,
    tests_used,
)
from ..needs import FACETS
from ..scope import Scope
from ..sentences import could_miss, deciding_p, first_setting, group_name, in_setting, subject

_FIELDS = ["run", "panel", "group", "n", "chi2", "df", "p_chi2", "cramers_v", "spread", "detectable", "test", "p"]
_COLUMNS = (
    Column("n", "n", "count"),
    Column("spread", "Best − worst", "gap"),
    Column("chi2", "χ²", "number"),
    Column("df", "df", "count"),
    Column("cramers_v", "Cramér's V", "number"),
    *P_COLUMNS,
    Column("test", "Test"),
)
_DETAILS = (
    "Independent right-or-wrong items get Pearson's chi-square test, or Fisher's exact or a Monte Carlo test where an "
    "expected count is under 5. Repeats, raters, shared pictures and partial credit get a cluster-robust chi-square "
    "test; Pearson's χ² and Cramér's V then only describe, and a group's residual is the z of that test against the "
    "rest."
)


@analysis("Do categories differ?", NoOptions, FACETS, grouped=True)
def independence(scope: Scope, _: NoOptions) -> Result:
    assert scope.by is not None
    tests: list[dict[str, Any]] = []
    residuals: list[dict[str, Any]] = []
    for groups in comparable_groups(scope):
        test, cells = _test(groups)
        tests.append(test)
        residuals += cells[:1] if scope.by.multiple else cells
    frame = pd.DataFrame(tests, columns=_FIELDS).sort_values(["run", "panel"], kind="stable")
    table = scope.named(frame if scope.by.multiple else frame.drop(columns="group"))
    table = across_runs(table, scope.selection.correction)
    family, moves = across_runs_method(table, scope.selection.correction)
    used = tests_used(table)
    adjusted = scope.named(pd.DataFrame(residuals, columns=["run", "panel", "group", "residual"]))
    columns = (*scope.columns(), Column("residual", "Adjusted residual", "number"))
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        in_setting(scope, table, "p", _finding(scope, table)),
        f"Each run gets a {used}. {family}" * bool(used),
        scope.counts(),
        tuple(grouping_notes(scope)),
        {"residuals": Table("Adjusted residuals", adjusted, columns)},
        details=f"{_DETAILS} {moves}".strip(),
    )


def _test(groups: Groups) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The row of the test, and a row for each group's residual."""
    correct, n, rates, sizes = (groups.cells[key].to_numpy() for key in ("correct", "n", "accuracy", "effective_n"))
    table = pearson(correct, n)
    if groups.independent or len(n) == 1:
        test, residuals = count_test(correct, n), table.residuals
    else:
        sums = groups.sums()
        test, residuals = clustered_test(float(cluster_p(sums))), cluster_residuals(sums)
    where = {"run": groups.run.run, "panel": groups.panel}
    typical = pd.Series(sizes).median()
    row = where | {
        "group": groups.labels[0],
        "n": int(n.sum()),
        "chi2": table.chi2,
        "df": table.df,
        "p_chi2": table.p,
        "cramers_v": table.cramers_v,
        "spread": rates.max() - rates.min(),
        "detectable": float(detectable_gap(correct.sum() / n.sum(), typical, typical)),
        "test": test.name,
        "p": test.p,
    }
    pairs = zip(groups.labels, residuals, strict=True)
    return row, [where | {"group": label, "residual": residual} for label, residual in pairs]


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    facet, tested = scope.selection.by, first_setting(table, "p")
    if tested.empty:
        return f"Nothing can be tested: that needs two values of {facet}, and scores that vary."
    found, runs = tested[tested["p_adjusted"] < ALPHA], tested["model"].nunique()
    if found.empty:
        row = tested.sort_values("p", kind="stable").iloc[0]
        who = subject(scope, row, ()) if runs == 1 else f"any of {runs:,} runs"
        evidence = f"smallest {deciding_p(scope, row)}" if len(tested) > 1 else _evidence(scope, row)
        missed = could_miss(tested["detectable"].median())
        verdict = f"Accuracy does not differ significantly by {facet} for {who} ({evidence})"
        return f"{verdict}; between typical groups, {missed}."
    row, differing = found.sort_values("cramers_v", kind="stable").iloc[-1], found["model"].nunique()
    who = subject(scope, row, ())
    if runs > 1:
        who = f"{differing:,} of {runs:,} runs, {'most strongly for' if differing > 1 else 'namely'} {who}"
    within = f" within {scope.study.display.name(row['within'])}" if scope.within else ""
    span = "from the best group to the worst"
    if "group" in table:
        span = f"between {group_name(scope, facet, row['group'])} and the rest"
    return f"Accuracy differs by {facet} for {who}{within}: {points(row['spread'])} {span} ({_evidence(scope, row)})."


def _evidence(scope: Scope, row: pd.Series) -> str:
    return f"{row['test']} test, {deciding_p(scope, row)}"
