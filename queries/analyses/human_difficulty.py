"""How hard are the items for people, and how many did anyone solve?"""

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result, Table, interval
from ...data.wording import count, percent
from ..analysis import analysis
from ..outcomes import PASS_MARK
from ..people import PEOPLE, PER_RATER, selected_people
from ..scope import Scope
from ..sentences import first_setting, in_setting
from ..tallies import NOTHING_SCORED, interval_method, tallies

_MOST_BINS = 11
_PER_ITEM = f"""
    SELECT run, item, cluster, avg(score) AS accuracy, count(*) AS raters, max(score) AS best, min(score) AS worst
    FROM ({PER_RATER})
    GROUP BY ALL"""
_COLUMNS = (
    Column("items", "Items", "count"),
    Column("raters", "Raters an item (median)", "count"),
    Column("mean", "Mean accuracy of an item", "rate"),
    Column("solved", "Solved by anyone", "count"),
    Column("share", "Share solved", "rate"),
    interval("rate"),
    Column("by_all", "Solved by everyone", "count"),
)
_BIN_COLUMNS = (Column("least", "People's accuracy (%)", "rate", "most"), Column("items", "Items", "count"))
_METHOD = "People's accuracy on an item is the mean over its raters; it is solved if any rater is right."
_DETAILS = "The share solved grows with the number of raters, and is no accuracy."


@analysis("Item difficulty for people", NoOptions, PEOPLE)
def human_difficulty(scope: Scope, _: NoOptions) -> Result:
    people = scope.of_runs(selected_people(scope))
    scope.note_only(people.runs)
    rows = f"""(
        SELECT *, NULL::INTEGER AS rater, (best >= $mark)::DOUBLE AS score
        FROM ({_PER_ITEM}) JOIN item_groups USING (item))"""
    solved = tallies(people, rows=rows, mark=PASS_MARK).rename(columns={"correct": "solved", "accuracy": "share"})
    about = people.sql(
        f"""
        SELECT run, panel, grp, median(raters) AS raters, avg(accuracy) AS mean,
               count_if(worst >= $mark)::BIGINT AS by_all
        FROM {rows}
        GROUP BY ALL
        """,
        mark=PASS_MARK,
    )
    table = people.named(solved[["run", "panel", "grp", "items", "solved", "share", "low", "high"]].merge(about))
    accuracy = people.sql(f"SELECT run, accuracy, raters, best, worst FROM ({_PER_ITEM}) ORDER BY run")
    bins = Table("Items by people's accuracy", people.named(_histogram(accuracy)), (*RUN_COLUMNS, *_BIN_COLUMNS))
    finding = _finding(people, people.named(accuracy))
    return Result(
        table,
        (*people.columns(), *_COLUMNS),
        finding,
        _METHOD,
        people.counts(),
        extras={"bins": bins},
        intervals=interval_method(solved),
        details=_DETAILS,
    )


def _histogram(items: pd.DataFrame) -> pd.DataFrame:
    """With k raters, each of the k + 1 possible accuracies has a bin. `least` and `most` are those that occur in it."""
    size = min(int(items["raters"].quantile(0.5, "lower")) + 1, _MOST_BINS) if len(items) else 1
    start = np.minimum(np.floor(items["accuracy"] * size + 1e-9), size - 1) / size
    bins = items.assign(start=start).groupby(["run", "start"])["accuracy"].agg(least="min", most="max", items="count")
    return bins.reset_index().assign(end=lambda bins: (bins["start"] + 1 / size).round(9))


def _finding(scope: Scope, items: pd.DataFrame) -> str:
    rows = first_setting(items, "accuracy")
    if rows.empty:
        return NOTHING_SCORED
    anyone, everyone = ((rows[end] >= PASS_MARK).mean() for end in ("best", "worst"))
    finding = (
        f"At least one person solved {percent(anyone)} of the {count(len(rows), 'item')}, and every rater solved "
        f"{percent(everyone)}; on an average item, {percent(rows['accuracy'].mean())} of people are right."
    )
    return in_setting(scope, items, "accuracy", finding)
