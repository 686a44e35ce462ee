"""Does a run's accuracy depend on the category?"""

from typing import Any

import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, Table
from ...data.wording import count, listing, p_clause, points
from ...stats.clustered import cluster_p, cluster_residuals, clustered_test
from ...stats.contingency import count_test, pearson
from ...stats.intervals import ALPHA, detectable_gap
from ..analysis import analysis
from ..group_tests import Groups, comparable_groups, corrected, correction_method, grouping_notes
from ..needs import FACETS
from ..scope import Scope
from ..sentences import located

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
    table = corrected(table, ["benchmark"], scope.selection.correction)
    method = (
        "Each run is tested alone. Independent right-or-wrong items get Pearson's chi-square test, or Fisher's exact "
        "or a Monte Carlo test where an expected count is under 5. Repeats, raters, shared pictures and partial "
        "credit get a cluster-robust chi-square test; Pearson's χ² and Cramér's V then only describe, and a "
        "group's residual is the z of that test against the rest. "
    )
    adjusted = scope.named(pd.DataFrame(residuals, columns=["run", "panel", "group", "residual"]))
    columns = (*scope.columns(), Column("residual", "Adjusted residual", "number"))
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        method + correction_method(table, "all of a benchmark's tests in this table", scope.selection.correction),
        scope.counts(),
        tuple(grouping_notes(scope)),
        {"residuals": Table("Adjusted residuals", adjusted, columns)},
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
    facet, display = scope.selection.by, scope.study.display
    tested = table.dropna(subset="p")
    if tested.empty:
        return f"Nothing can be tested: that needs two values of {facet}, and scores that vary."
    runs = ["benchmark", "model", "condition"]
    found = tested[tested["p_adjusted"] < ALPHA]
    if found.empty:
        return (
            f"No run shows a significant effect of {facet} ({p_clause(tested['p_adjusted'].min(), 'least adjusted p')})"
            f", but a gap under {points(tested['detectable'].median())} between two typical groups could go unseen."
        )
    strongest = found.sort_values("cramers_v").iloc[-1]
    names = [display.run(model, condition) for _, model, condition in found[runs].drop_duplicates().to_numpy()]
    total = len(tested[runs].drop_duplicates())
    who = listing(names) if len(set(names)) == len(names) < 3 else f"{len(names)} of {count(total, 'run')}"
    who = f"{who}, most for {located(scope, strongest, ())}" if len(names) > 1 else located(scope, strongest, ())
    within = f" within {display.name(strongest['within'])}" if scope.within else ""
    span = f"between {display.name(strongest['group'])} and the rest" if "group" in table else "from best to worst"
    return (
        f"Accuracy depends on {facet} for {who}{within}: {points(strongest['spread'])} {span} "
        f"({strongest['test']} test, {p_clause(strongest['p_adjusted'], 'adjusted p')})."
    )
