"""Does a judge favour its own model's replies?"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.catalog import Run
from ...data.errors import unknown
from ...data.options import option
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import hundredths, listing, points
from ...stats.intervals import ALPHA, Raters
from ...stats.paired import by_cluster
from ..analysis import analysis
from ..group_tests import corrected, correction_method
from ..grouping import split_pair
from ..picking import as_grouped
from ..scope import Scope
from ..sentences import could_miss, deciding_p, located
from ..verdicts import JUDGES, as_judged, judged, verdict_pairs

Owners = set[tuple[str, str]]  # (judge, model)

_FIELDS = ["run", "panel", "grp", "judge", "n", "own", "others", "difference", "low", "high", "detectable", "p"]
_COLUMNS = (
    Column("n", "Items", "count"),
    Column("own", "Leniency to own", "points"),
    Column("others", "Leniency to others", "points"),
    Column("difference", "Own − others", "points"),
    interval("points"),
    *P_COLUMNS,
)
_DETAILS = (
    "Item by item, leniency to the judge's own model is set against the mean leniency to the other models of that "
    "condition, leaving out other judges' own models if any remain. The test flips the signs of whole clusters' "
    "differences, and the interval is at the effective sample size."
)


@dataclass(frozen=True)
class PreferenceOptions:
    own: tuple[str, ...] = option((), "a judge's own model, where their names do not show it", "JUDGE=MODEL")


@analysis("Does a judge favour its own model?", PreferenceOptions, JUDGES)
def self_preference(scope: Scope, options: PreferenceOptions) -> Result:
    scope = as_judged(scope)
    models, owners = _models(scope, options.own)
    rows = [
        row
        for run in models.runs
        for judge in run.judges
        if (judge, run.model) in owners
        for row in _rows(models, owners, judge, run)
    ]
    table = corrected(scope.named(pd.DataFrame(rows, columns=_FIELDS)), ["benchmark"], scope.selection.correction)
    family = correction_method(table, "all of a benchmark's tests", scope.selection.correction)
    caveat = "A gap is relative to the other judges, who may be the harsh ones; a style of reply can also cause it."
    return Result(
        table,
        (Column("judge", "Judge", "name"), *scope.columns(), *_COLUMNS),
        _finding(scope, table, bool(owners)),
        f"Leniency is a judge's verdict minus the other judges' mean; a paired sign-flip test compares it. {family}",
        models.counts(),
        (caveat,) * bool(rows),
        intervals="Intervals are uncorrected 95% Bonett-Price intervals.",
        details=_DETAILS,
    )


def others_of(scope: Scope, own: tuple[str, ...], judge: str, run: Run) -> list[Run]:
    """The runs that a row of the table sets the judge's own against."""
    return _others(*_models(scope, own), judge, run)


def _models(scope: Scope, own: tuple[str, ...]) -> tuple[Scope, Owners]:
    models = scope.of_runs(run for run in judged(scope).runs if not run.human)
    return models, _owners(models.runs, own)


def _owners(runs: list[Run], given: tuple[str, ...]) -> Owners:
    """Names match if they are the same but for provider, case and punctuation. Failing that, a judge
    with a bare family name, such as `claude`, owns the models whose names begin with it.
    """
    judges, models = sorted({judge for run in runs for judge in run.judges}), sorted({run.model for run in runs})
    owners = {split_pair(pair, judges, "judge") for pair in given}
    for _, model in owners:
        if model not in models:
            raise unknown("model", model, models)

    def words(name: str) -> list[str]:
        return re.findall(r"[^\W\d_]+|\d+", name.rpartition("/")[2].casefold())

    for judge in set(judges) - {judge for judge, _ in owners}:
        same = [model for model in models if words(model) == words(judge)]
        family = [model for model in models if words(model)[:1] == words(judge)]
        owners |= {(judge, model) for model in same or family}
    return owners


def _others(scope: Scope, owners: Owners, judge: str, run: Run) -> list[Run]:
    peers = [
        other
        for other in scope.runs
        if (other.benchmark, other.condition) == (run.benchmark, run.condition)
        and judge in other.judges
        and (judge, other.model) not in owners
    ]
    return [other for other in peers if all(model != other.model for _, model in owners)] or peers


def _rows(scope: Scope, owners: Owners, judge: str, run: Run) -> list[tuple[Any, ...]]:
    pairs = verdict_pairs(scope)
    items = scope.of_runs([run, *_others(scope, owners, judge, run)]).sql(
        f"""
        WITH leniency AS (
            SELECT panel, grp, cluster, item, run, avg(if(judge_a = $judge, 1, -1) * (score_a - score_b)) AS value
            FROM {as_grouped(pairs)}
            WHERE $judge IN (judge_a, judge_b)
            GROUP BY ALL
        )
        SELECT panel, grp, cluster, item,
               avg(value) FILTER (run = $own) AS own, avg(value) FILTER (run != $own) AS others
        FROM leniency
        GROUP BY ALL
        HAVING own IS NOT NULL AND others IS NOT NULL
        ORDER BY ALL
        """,
        judge=judge,
        own=run.run,
    )
    return [(run.run, *np.asarray(key), judge, *_test(each)) for key, each in items.groupby(["panel", "grp"])]


def _test(items: pd.DataFrame) -> tuple[float, ...]:
    differences = (items["own"] - items["others"]).to_numpy()[None]
    starts = np.flatnonzero(np.diff(items["cluster"], prepend=-1))
    summary, p = by_cluster(differences, starts, Raters.none(), unlike=np.array([True]))
    numbers = (summary.difference, *summary.interval(bound=2), summary.detectable(), p)
    return len(items), items["own"].mean(), items["others"].mean(), *(each[0] for each in numbers)


def _finding(scope: Scope, table: pd.DataFrame, owned: bool) -> str:
    if not owned:
        return "No judge has the name of a selected model. If one is a model's own, name it (--own JUDGE=MODEL)."
    if table.empty:
        return "Nothing can be tested: that needs the judge's own model and another, judged on the same items."
    name = scope.study.display.name
    found = table[(table["p_adjusted"] < ALPHA) & (table["difference"] > 0)]
    row = (found if len(found) else table).sort_values("difference", kind="stable").iloc[-1]
    way = "less" if row["difference"] < 0 else "more"
    gap = (
        f"the judge {name(row['judge'])} is {points(row['difference'])} {way} lenient to {located(scope, row)} than to "
        f"other models (own minus others: 95% interval {hundredths(row['low'])} to {hundredths(row['high'])}; "
        f"{deciding_p(scope, row)})"
    )
    if len(found):
        return f"There is a sign of self-preference in {listing(map(name, dict.fromkeys(found['judge'])))}: {gap}."
    return f"No judge significantly favours its own model. The closest: {gap}; {could_miss(row['detectable'])}."
