"""Do people get better, or faster, as a session goes on?"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.catalog import Run
from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import RUN_COLUMNS, Column, Result, Table, interval
from ...data.wording import count, p_clause
from ...stats.correlation import correlation
from ...stats.intervals import ALPHA
from ...stats.logistic import odds_ratio, trend_test
from ..analysis import analysis
from ..needs import Need
from ..people import people_of, selected_people
from ..scope import Scope
from ..sentences import decimal, first_setting, in_setting, with_interval
from ..tallies import ACCURACY_COLUMNS, tallies

# Measures by the names that files give them; a time comes with its size in seconds.
_ORDERS = ("order", "presentation_order", "trial_order", "trial", "trial_number", "trial_index", "position")
_TIMES = {"seconds": 1, "milliseconds": 0.001, "rt_s": 1, "rt_ms": 0.001, "reaction_time_ms": 0.001}
_TIMES_OF_NO_UNIT = ("rt", "reaction_time")
_MOST_BLOCKS = 12
_FIELDS = [
    *("run", "n", "raters", "step", "odds_ratio", "low", "high", "p", "undefined"),
    *("trend_z", "p_trend", "time_rho", "p_time"),
]
_COLUMNS = (
    Column("n", "Answers", "count"),
    Column("raters", "Raters", "count"),
    Column("step", "Trials a step", "count"),
    Column("odds_ratio", "Odds ratio a step", "number"),
    interval("number"),
    Column("p", "p", "p"),
    Column("trend_z", "Trend z", "number"),
    Column("p_trend", "Trend p (unclustered)", "p"),
    Column("time_rho", "ρ of time with order", "number"),
    Column("p_time", "p for time", "p"),
)
_METHOD = "Logistic regression of a right answer on its place in the session, clustered by rater and by picture."
_DETAILS = (
    "That p decides. The Cochran-Armitage trend test stands beside it, and treats answers as independent. Response "
    "time gets Spearman's ρ with the place, clustered likewise. Places count every trial that was shown, scored or "
    "not. If order was not randomised, or weaker raters left early, a trend need not be learning."
)
# Some files number the first trial 0.
_ROWS = """(
    WITH places AS (
        SELECT response, value AS place, least(min(value) OVER (PARTITION BY run), 1) AS opening
        FROM measures JOIN responses USING (response) JOIN named USING (run)
        WHERE name = order_name
    )
    SELECT picked.*, place, time.value * scale AS time
    FROM picked JOIN named USING (run) JOIN places USING (response)
    LEFT JOIN measures time ON time.response = picked.response AND time.name = time_name
    WHERE place - opening < coalesce($first::DOUBLE, 'infinity'))"""


def _measure(run: Run, wanted: tuple[str, ...]) -> str:
    own = {name.replace(" ", "_").replace("-", "_"): name for name in run.measures}
    return next((own[name] for name in wanted if name in own), "")


ORDERED = Need(
    "the order of people's answers: OccludeBench's survey export, or a column named order or trial",
    lambda study, benchmark: any(_measure(run, _ORDERS) for run in people_of(study, benchmark)),
)


@dataclass(frozen=True)
class Options:
    first: int | None = option(None, "only each rater's first N trials", "N")


@analysis("Learning over a session", Options, ORDERED, whole=True)
def learning(scope: Scope, options: Options) -> Result:
    if options.first is not None and options.first < 2:
        raise EvalsightError("--first must be at least 2.")
    scope.note_only(selected_people(scope))
    people = scope.of_runs(run for run in selected_people(scope) if _measure(run, _ORDERS))
    named = _measure_names(people.runs)
    values = {"named": named, "first": options.first}
    answers = people.sql(f"FROM {_ROWS} WHERE score IS NOT NULL ORDER BY response", **values)
    table = people.named(pd.DataFrame([_tests(own) for _, own in answers.groupby("run")], columns=_FIELDS))
    counts = people.counts()
    notes: tuple[str, ...] = ()
    if left := counts.scored - len(answers):
        why = "with no known order" + (f", or past trial {options.first}" if options.first else "")
        notes += (f"Left out: {count(left, 'answer')} {why}.",)
    unit = "as in the file" if named["time_name"].isin(_TIMES_OF_NO_UNIT).any() else "s"
    columns = (Column("trials", "Trial"), *ACCURACY_COLUMNS[:-2], Column("time", f"Median time ({unit})", "number"))
    extras = {"trials": Table("Accuracy by trial", _blocks(people, answers, values), (*RUN_COLUMNS, *columns))}
    return Result(
        table,
        (*RUN_COLUMNS, *_COLUMNS),
        in_setting(people, table, "p", _finding(table)),
        _METHOD,
        counts,
        notes,
        extras,
        intervals="Intervals are 95%: t for odds ratios, Wilson for accuracies.",
        details=_DETAILS,
    )


def _measure_names(runs: list[Run]) -> pd.DataFrame:
    times = [_measure(run, (*_TIMES, *_TIMES_OF_NO_UNIT)) for run in runs]
    scales = [_TIMES.get(name.replace(" ", "_").replace("-", "_"), 1) for name in times]
    rows = {
        "run": [run.run for run in runs],
        "order_name": [_measure(run, _ORDERS) for run in runs],
        "time_name": times,
    }
    return pd.DataFrame(rows | {"scale": scales}).astype({"run": int, "order_name": "string", "time_name": "string"})


def _tests(answers: pd.DataFrame) -> dict[str, Any]:
    place, score, time, picture = (answers[name].to_numpy() for name in ("place", "score", "time", "cluster"))
    rater, timed = answers["rater"].fillna(0).to_numpy(np.int64), answers["time"].notna().to_numpy()
    step = 1 if np.ptp(place) <= 20 else 10 if np.ptp(place) <= 100 else 100
    odds, trend = odds_ratio(place / step, score, np.ones(len(score)), picture, rater), trend_test(place, score)
    speed = correlation(place[timed], time[timed], picture[timed], rater[timed], ranked=True)
    why = odds.why.replace("it never", "the order never") or None
    values = (
        *(answers["run"].iloc[0], len(answers), len(np.unique(rater)), step),
        *(odds.value, odds.low, odds.high, odds.p, why, trend.value, trend.p, speed.value, speed.p),
    )
    return dict(zip(_FIELDS, values, strict=True))


def _blocks(scope: Scope, answers: pd.DataFrame, values: dict[str, Any]) -> pd.DataFrame:
    """A row for each place, or for each block of places in a long session."""
    start, end = (answers["place"].min(), answers["place"].max()) if len(answers) else (1, 1)
    width = 1 if end - start < _MOST_BLOCKS else int(np.ceil((end - start + 1) / 10))
    rows = f"(SELECT *, floor((place - $start) / $width) AS block FROM {_ROWS} WHERE score IS NOT NULL)"
    values = values | {"start": float(start), "width": width}
    query = f"SELECT run, block, min(place) AS first, max(place) AS last, median(time) AS time FROM {rows} GROUP BY ALL"
    blocks = tallies(scope, ("run", "block"), rows, **values).merge(scope.sql(query, **values)).drop(columns="block")
    labels = [f"{a:g}" if a == b else f"{a:g} to {b:g}" for a, b in zip(blocks["first"], blocks["last"], strict=True)]
    return scope.named(blocks.assign(trials=labels))


def _finding(table: pd.DataFrame) -> str:
    rows = first_setting(table, "p")
    if rows.empty:
        return f"No trend can be tested: {table['undefined'].iloc[0] if len(table) else 'no answer has a known order'}."
    row = rows.iloc[0]
    trend = "shows no significant trend" if row["p"] >= ALPHA else "rises" if row["odds_ratio"] > 1 else "falls"
    step = "trial" if row["step"] == 1 else f"{row['step']} trials"
    speed = f"; they get {'faster' if row['time_rho'] < 0 else 'slower'} (ρ = {decimal(row['time_rho'])})"
    return (
        f"People's accuracy {trend} over a session (odds ratio per {step} {with_interval(row, 'odds_ratio')}; "
        f"{p_clause(row['p'])}){speed if row['p_time'] < ALPHA else ''}."
    )
