"""Are the same categories, or the same levels of degradation, hard for a model and for people?"""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ...data.options import option
from ...data.result import P_COLUMNS, Column, Result, Table, interval
from ...data.wording import count
from ...stats.correlation import correlation
from ...stats.intervals import ALPHA
from ..analysis import NO_GROUPS, analysis
from ..group_tests import across_runs, across_runs_method
from ..grouping import MISSING
from ..people import PEOPLE_AND_FACETS, reference_for, selected_models, selected_people
from ..scope import Scope
from ..sentences import deciding_p, first_setting, in_setting, subject, with_interval
from ..tallies import tallies

_ALL = "all levels"
_FIELDS = ["benchmark", "model", "condition", "n", "r", "low", "high", "p", "spearman", "test"]
_POINT_COLUMNS = (
    Column("accuracy", "Accuracy", "rate"),
    interval("rate"),
    Column("n", "n", "count"),
    Column("people", "People's accuracy", "rate"),
    Column("people_n", "People's n", "count"),
)
_DETAILS = (
    "A model and people need not have seen the same pictures. Every point weighs the same, and the points are the "
    "sample of the t test and the interval. Levels of one degradation are no random sample, so over conditions read r "
    "as a description."
)


@dataclass(frozen=True)
class Options:
    over: Literal["groups", "conditions"] = option("groups", "a point is a group of --by, or a condition")


@analysis("Accuracy profile: models against people", Options, PEOPLE_AND_FACETS)
def human_profile(scope: Scope, options: Options) -> Result:
    scope.note_only([*selected_models(scope), *selected_people(scope)])
    if levels := options.over == "conditions":
        notes, scope = (NO_GROUPS,) * bool(scope.by or scope.within), scope.ungrouped()
    else:
        notes = ("This analysis has no panels; to see one, filter the items (--where).",) * bool(scope.within)
        scope = scope.narrowed(by=scope.selection.by or scope.main_facet(), within=None)
    both = scope.of_runs(dict.fromkeys([*selected_models(scope), *selected_people(scope)]))
    points = _points(both, levels)
    runs = (points.assign(condition=_ALL) if levels else points).groupby(_FIELDS[:3], sort=False)
    table = pd.DataFrame([_correlate(own) for _, own in runs], columns=_FIELDS)
    table = across_runs(table, scope.selection.correction)
    columns = (
        *scope.columns()[:3],
        Column("n", "Conditions" if levels else "Groups", "count"),
        Column("r", "Pearson r", "number"),
        interval("number"),
        *P_COLUMNS,
        Column("spearman", "Spearman ρ", "number"),
        *[Column("test", "Test")] * bool(table["p"].isna().any()),
    )
    family, moves = across_runs_method(table, scope.selection.correction)
    extras = {"points": Table("Accuracy beside people's", points, (*scope.columns(), *_POINT_COLUMNS))}
    return Result(
        table,
        columns,
        in_setting(scope, table, "r", _finding(scope, table)),
        f"A model's accuracy is correlated with people's across {options.over}. {family}",
        both.counts(),
        notes,
        extras,
        intervals="Intervals are uncorrected 95% Fisher intervals.",
        details=f"{_DETAILS} {moves}".strip(),
    )


def _points(scope: Scope, same_condition: bool) -> pd.DataFrame:
    cells = tallies(scope).query(f"n > 0 and grp != {MISSING}")
    references = {
        run.run: people.run
        for run in scope.runs
        if not run.human
        and (people := reference_for(scope.study, run))
        and (people.condition == run.condition or not same_condition)
    }
    theirs = cells.rename(columns={"run": "reference", "accuracy": "people", "n": "people_n"})
    models = cells.assign(reference=[references.get(run, -1) for run in cells["run"]])
    points = models.merge(theirs[["reference", "grp", "people", "people_n"]])
    return scope.named(points[["run", "grp", "n", "accuracy", "low", "high", "people", "people_n"]])


def _correlate(points: pd.DataFrame) -> tuple[Any, ...]:
    pearson, spearman = (correlation(points["accuracy"], points["people"], ranked=each) for each in (False, True))
    test = f"undefined: {pearson.why.replace('item', 'point')}" if pearson.why else "t"
    values = (len(points), pearson.value, pearson.low, pearson.high, pearson.p, spearman.value, test)
    return (*points.iloc[0][_FIELDS[:3]], *values)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = first_setting(table, "r")
    if rows.empty:
        return "No correlation is defined: that needs 4 points at which a model's and people's accuracies vary."
    best = rows.sort_values("r", kind="stable").iloc[-1]
    over = f"{count(best['n'], 'value')} of {scope.selection.by}" if scope.by else count(best["n"], "condition")
    who = subject(scope, best) if scope.by else scope.study.display.name(best["model"])
    r = f"r = {with_interval(best, 'r')}"
    r += f"; {deciding_p(scope, best)}" * pd.notna(best["p_adjusted"])
    doubt = ", which is not significant" * bool(best["p_adjusted"] >= ALPHA)
    if len(rows) == 1:
        return f"The accuracy of {who} correlates with people's over {over} at {r}{doubt}."
    return f"The accuracy of {who} has the highest correlation with people's over {over} ({r}){doubt}."
