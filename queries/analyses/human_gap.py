"""Is the gap between categories larger for a model than for people?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import count, hundredths
from ...stats.observers import gap_difference
from ..analysis import analysis
from ..group_tests import across_runs, across_runs_method, grouping_notes
from ..grouping import MISSING, REST
from ..people import PEOPLE_AND_FACETS, Pair, Pairs
from ..scope import Scope
from ..sentences import deciding_p, first_setting, group_name, in_setting, leading_gap, subject

_FIELDS = ["run", "panel", "group_a", "group_b", "n", "model_gap", "people_gap", "difference", "low", "high", "p"]
_COLUMNS = (
    Column("group_a", "A", "name"),
    Column("group_b", "B", "name"),
    Column("n", "Items", "count"),
    Column("model_gap", "Model, A − B", "points"),
    Column("people_gap", "People, A − B", "points"),
    Column("difference", "Model − people", "points"),
    interval("points"),
    *P_COLUMNS,
)
_METHOD = "The model's gap minus people's gets a t test, clustered by picture and by rater."
_DETAILS = (
    "This is an interaction test on the items that both answered, each item weighing the same. With more than two "
    "groups, each is set against the rest. Pictures and raters each have their own degrees of freedom, and the test is "
    "undefined where a group has a single picture. Gaps are in points, so an observer near 0% or 100% has little room "
    "for one."
)


@analysis("Category gaps: models against people", NoOptions, PEOPLE_AND_FACETS, grouped=True)
def human_gap(scope: Scope, _: NoOptions) -> Result:
    assert scope.by is not None
    pairs = Pairs(scope.ungrouped().of_runs(scope.runs))
    scope.note_only([run for pair in pairs for run in (pair.run, pair.people)])
    groups = scope.sql(f"SELECT item, panel, grp FROM item_groups WHERE grp != {MISSING} ORDER BY ALL")
    rows = [row for pair in pairs for row in _gaps(scope, pair, groups)]
    table = across_runs(scope.named(pd.DataFrame(rows, columns=_FIELDS)), scope.selection.correction)
    family, moves = across_runs_method(table, scope.selection.correction)
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        in_setting(scope, table, "p", _finding(scope, table)),
        f"{_METHOD} {family}",
        pairs.counts(),
        (*pairs.notes(), *grouping_notes(scope)),
        intervals="Intervals are uncorrected 95% t intervals.",
        details=f"{_DETAILS} {moves}".strip(),
    )


def _gaps(scope: Scope, pair: Pair, groups: pd.DataFrame) -> Iterator[dict[str, Any]]:
    assert scope.by is not None
    answers = pair.answers
    lead, weight = pair.score[answers.item] - answers.score, 1 / answers.sizes[answers.item]
    for panel, members in groups.loc[np.isin(groups["item"].to_numpy(), answers.items)].groupby("panel"):
        item, grp = members["item"].to_numpy(), members["grp"].to_numpy()
        codes, inside = np.unique(grp).tolist(), np.isin(answers.items, item)
        two, kept = len(codes) == 2 and not scope.by.multiple, inside[answers.item]
        leads, weights, picture, rater = lead[kept], weight[kept], answers.picture[kept], answers.rater[kept]
        place = answers.item[kept]
        for code in codes[:1] if two else codes:
            a = np.isin(answers.items, item[grp == code])
            if not (b := inside & ~a).any():
                continue
            found = gap_difference(leads, weights, a[place], picture, rater)
            gaps = (each[a].mean() - each[b].mean() for each in (pair.score, answers.accuracy))
            labels = scope.by.label(code), scope.by.label(codes[1]) if two else REST
            cell = pair.run.run, panel, *labels, int(inside.sum())
            values = (*cell, *gaps, found.value, found.low, found.high, found.p)
            yield dict(zip(_FIELDS, values, strict=True))


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    tested = first_setting(table, "p")
    if tested.empty:
        needs = f"two values of {scope.selection.by} that people and a model answered, and scores that vary"
        return f"Nothing can be tested: that needs {needs}."
    row, found = leading_gap(tested)
    a, b = (group_name(scope, scope.selection.by, row[key]) for key in ("group_a", "group_b"))
    model, people, difference, low, high = (
        hundredths(row[key], signed=True) for key in ("model_gap", "people_gap", "difference", "low", "high")
    )
    gap = (
        f"accuracy on {a} minus that on {b} is {model} points for {subject(scope, row)} and {people} for people "
        f"(difference {difference}, 95% interval {low} to {high}; {deciding_p(scope, row)})"
    )
    if not found:
        verdict = "No model's gap differs significantly from people's, which does not show them equal."
        return f"{verdict} The clearest: {gap}."
    verdict = f"A model's gap differs from people's in {found:,} of {count(len(tested), 'test')}."
    return f"{verdict} The widest significant difference: {gap}."
