"""Do models fail where people do?"""

import functools
from typing import Any

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import count
from ...stats.correlation import correlation, noise_ceiling, rest_means
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..group_tests import across_runs, across_runs_method
from ..people import NO_PAIRS, PEOPLE, Answers, Pair, Pairs
from ..scope import Scope
from ..sentences import decimal, first_setting, in_setting, subject, with_interval

_FIELDS = [
    *("run", "panel", "grp", "n", "r", "low", "high", "p", "spearman", "spearman_low", "spearman_high", "undefined"),
    *("person_r", "person_low", "person_high", "ceiling"),
]
_COLUMNS = (
    Column("n", "Items", "count"),
    Column("r", "Pearson r", "number"),
    interval("number"),
    *P_COLUMNS,
    Column("spearman", "Spearman ρ", "number"),
    Column("spearman_low", "95% interval of ρ", "number", "spearman_high"),
    Column("person_r", "One person", "number"),
    Column("ceiling", "Noise ceiling", "number"),
)
_METHOD = "Each model's score is correlated with people's accuracy across items."
_INTERVALS = "Intervals are 95%: Fisher's for r, Bonett and Wright's for ρ."
_DETAILS = (
    "People's accuracy on an item is the mean over its raters, under the models' scoring rules. The test is the t test "
    "of Pearson's r; it and both intervals widen where items share a picture. The fair reference is one person: the "
    "correlation of each answer with the mean of the other raters of its item, clustered by picture and rater. The "
    "noise ceiling, the square root of the Spearman-Brown split-half reliability, is what the true difficulty would "
    "reach; no right-or-wrong scorer can."
)


@analysis("Correlation with people's difficulty", NoOptions, PEOPLE)
def humans(scope: Scope, _: NoOptions) -> Result:
    pairs, references = Pairs(scope), functools.cache(_references)
    rows = [_correlations(pair) | references(pair.answers) for pair in pairs]
    table = across_runs(scope.named(pd.DataFrame(rows, columns=_FIELDS)), scope.selection.correction)
    family, moves = across_runs_method(table, scope.selection.correction)
    why = [Column("undefined", "Undefined because")] * table["undefined"].notna().any().item()
    return Result(
        table,
        (*scope.columns(), *_COLUMNS, *why),
        in_setting(scope, table, "r", _finding(scope, table)),
        f"{_METHOD} {family}",
        pairs.counts(),
        pairs.notes(),
        intervals=_INTERVALS,
        details=f"{_DETAILS} {moves}".strip(),
    )


def _correlations(pair: Pair) -> dict[str, Any]:
    pearson, spearman = (
        correlation(pair.score, pair.answers.accuracy, pair.answers.pictures, ranked=ranked) for ranked in (False, True)
    )
    values = (pearson.value, pearson.low, pearson.high, pearson.p, spearman.value, spearman.low, spearman.high)
    return pair.key | dict(zip(_FIELDS[3:], (len(pair.score), *values, pearson.why or None), strict=False))


def _references(answers: Answers) -> dict[str, float]:
    rest = rest_means(answers.item, answers.score)
    kept = ~np.isnan(rest)
    person = correlation(answers.score[kept], rest[kept], answers.picture[kept], answers.rater[kept])
    ceiling = noise_ceiling(answers.item, answers.rater, answers.score)
    return {"person_r": person.value, "person_low": person.low, "person_high": person.high, "ceiling": ceiling}


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = first_setting(table, "r")
    if rows.empty:
        return f"No correlation is defined: {table['undefined'].iloc[0]}." if len(table) else NO_PAIRS
    found = rows[(rows["p_adjusted"] < ALPHA) & (rows["r"] > 0)]
    best = (found if len(found) else rows).sort_values("r", kind="stable").iloc[-1]
    models, total = found["model"].nunique(), rows["model"].nunique()
    closest = f"{subject(scope, best)} (r = {with_interval(best, 'r')})"
    person = f"; one person against the rest reaches r = {decimal(best['person_r'])}" * pd.notna(best["person_r"])
    if found.empty and len(rows) == 1:
        return f"The errors of {closest} are not shown to follow people's{person}."
    if found.empty:
        return f"No model's errors are shown to follow people's; the highest correlation is that of {closest}{person}."
    if len(rows) == 1:
        return f"{closest} tends to fail where people do{person}."
    who = f"{models} of {count(total, 'model')} {'tends' if models == 1 else 'tend'}"
    return f"{who} to fail where people do, most of all {closest}{person}."
