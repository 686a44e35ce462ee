"""Do a model and a person err on the same items, more than their accuracies alone would make them?"""

import functools
from typing import Any

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import Column, Result, interval
from ...stats.correlation import rest_means
from ...stats.observers import FEWEST_ITEMS, mean_kappa
from ...stats.sandwich import Estimate
from ..analysis import analysis
from ..people import NO_PAIRS, PEOPLE, Answers, Pair, Pairs
from ..scope import Scope
from ..sentences import decimal, first_setting, in_setting, subject, with_interval

_MOST_ENTRIES = 3_000_000  # pairs of people, times items
_FIELDS = [
    *("run", "panel", "grp", "n", "kappa", "low", "high", "estimate"),
    *("people_kappa", "people_low", "people_high"),
]
_COLUMNS = (
    Column("n", "Items", "count"),
    Column("kappa", "Model with a person (κ)", "number"),
    interval("number"),
    Column("people_kappa", "Person with a person (κ)", "number"),
    Column("people_low", "95% interval for people", "number", "people_high"),
    Column("estimate", "Estimate"),
)
_METHOD = "Error consistency (Geirhos, Meding and Wichmann 2020) is Cohen's κ of two observers' rights and wrongs."
_INTERVALS = "Intervals are 95% jackknife intervals, clustered by picture and by rater."
_DETAILS = (
    "A κ of 0 is the overlap that the two accuracies give by chance. Where every person answered nearly all items, it "
    "is the mean over pairs of observers; where people answered different items, their answers are pooled into one κ. "
    "Two observers whose accuracies differ much cannot reach a high κ."
)


@analysis("Error consistency with people", NoOptions, PEOPLE)
def error_consistency(scope: Scope, _: NoOptions) -> Result:
    pairs, among = Pairs(scope), functools.cache(_among_people)
    table = scope.named(pd.DataFrame([_row(pair, among(pair.answers)) for pair in pairs], columns=_FIELDS))
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        in_setting(scope, table, "low", _finding(scope, table)),
        _METHOD,
        pairs.counts(),
        pairs.notes(),
        intervals=_INTERVALS,
        details=_DETAILS,
    )


def _by_pairs(answers: Answers) -> bool:
    done, items = np.bincount(answers.rater), len(answers.items)
    return done.min() >= max(0.9 * items, FEWEST_ITEMS) and len(done) ** 2 * items / 2 <= _MOST_ENTRIES


def _row(pair: Pair, people: Estimate) -> dict[str, Any]:
    answers, by_pairs = pair.answers, _by_pairs(pair.answers)
    found = mean_kappa(
        pair.score[answers.item], answers.score, answers.rater * by_pairs, answers.picture, [answers.rater]
    )
    estimate = f"undefined: {found.why}" if found.why else "mean over pairs" if by_pairs else "pooled"
    values = (len(pair.score), found.value, found.low, found.high, estimate, people.value, people.low, people.high)
    return pair.key | dict(zip(_FIELDS[3:], values, strict=True))


def _among_people(answers: Answers) -> Estimate:
    if answers.sizes.max() < 2:
        return Estimate()
    if not _by_pairs(answers):
        rest = rest_means(answers.item, answers.score)
        kept = ~np.isnan(rest)
        rater = answers.rater[kept]
        return mean_kappa(answers.score[kept], rest[kept], np.zeros_like(rater), answers.picture[kept], [rater])
    grid = np.full((answers.rater.max() + 1, len(answers.items)), np.nan)
    grid[answers.rater, answers.item] = answers.score
    first, second = np.triu_indices(len(grid), 1)
    pair, item = np.nonzero(~np.isnan(grid[first] + grid[second]))
    a, b = first[pair], second[pair]
    return mean_kappa(grid[a, item], grid[b, item], pair, answers.pictures[item], [a, b])


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = first_setting(table, "low")
    if rows.empty:
        return "Scores vary too little to measure error consistency." if len(table) else NO_PAIRS
    best = rows.sort_values("kappa", kind="stable").iloc[-1]
    people = f"; two people reach κ = {decimal(best['people_kappa'])}" * pd.notna(best["people_kappa"])
    who, kappa = subject(scope, best), f"κ = {with_interval(best, 'kappa')}"
    if len(rows) == 1:
        return f"The error consistency of {who} with a person is {kappa}{people}."
    return f"The errors most like a person's are those of {who} ({kappa}){people}."
