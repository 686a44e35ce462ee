"""How does success grow with the number of steps that an agent is allowed?"""

import math

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import Column, Result, interval
from ...data.wording import percent
from ..analysis import analysis
from ..episode_estimates import shares_up_to
from ..episode_values import PATH_LENGTHS, Episodes, leading_rows, setting_of
from ..places import on_group
from ..scope import Scope
from ..tallies import CELL, interval_method

_REFERENCE = 2  # the budget that gains are measured from, as in the paper
_USUAL, _MOST = 5, 20
_METHOD = "A budget of λ allows λ times the steps of the shortest path."
_DETAILS = (
    "An episode succeeds within it if its SPL is at least 1/λ. The curve is exact for a limit on the whole episode, "
    "up to the budget that the run had. A limit on each goal is not replayed, and could only lower it."
)


@analysis("Success against step budget", NoOptions, PATH_LENGTHS)
def episode_budget(scope: Scope, _: NoOptions) -> Result:
    played = Episodes(scope, PATH_LENGTHS)
    scope = played.scope
    least = scope.sql(f"SELECT coalesce(min(spl), 1) AS spl FROM {played.rows} WHERE spl > 0")["spl"][0]
    top = min(max(math.ceil(1 / least - 0.1), _USUAL), _MOST)
    budgets = [1.0, 1.5, *map(float, range(2, top + 1))]
    cases = " ".join(f"WHEN {_within(budget)} THEN {place}" for place, budget in enumerate(budgets))
    needs = f"CASE WHEN spl = 0 THEN {len(budgets)} {cases} WHEN spl > 0 THEN {len(budgets)} END"
    found = shares_up_to(scope, played.rows, needs, len(budgets))
    names = {"value": "sr", "top": "successes", "episodes": "n", "undefined": "unscored"}
    cells = found.rename(columns=names).assign(budget=np.array(budgets)[found["place"]])
    reference = cells["sr"].where(cells["budget"] == _REFERENCE).groupby([cells[key] for key in CELL]).transform("max")
    table = cells[[*CELL, "budget", "sr", "low", "high", "successes", "n", "unscored"]]
    table = scope.named(table.assign(gain=cells["sr"] - reference))
    columns = (
        Column("budget", "Budget (λ)", "number"),
        Column("sr", "SR", "rate"),
        interval("rate"),
        Column("gain", f"Gain over λ = {_REFERENCE}", "points"),
        Column("successes", "Successes", "count"),
        Column("n", "Episodes", "count"),
        *[Column("unscored", "Without SPL", "count")] * bool(table["unscored"].any()),
    )
    return Result(
        table,
        (*scope.columns(), *columns),
        _finding(scope, table, top),
        _METHOD,
        scope.counts(),
        intervals=interval_method(cells),
        details=_DETAILS,
    )


def _within(budget: float) -> str:
    """SQL for a success within a budget. A score sheet may have rounded 1/3 down to 0.33."""
    rounded = ", ".join(f"abs(spl - {round(1 / budget, digits)})" for digits in (2, 3, 4))
    return f"spl >= {1 / budget - 1e-6} OR least({rounded}) < 1e-9"


def _finding(scope: Scope, table: pd.DataFrame, top: int) -> str:
    last = table[table["budget"] == top].dropna(subset="sr")
    if last.empty:
        return "No episode in this selection has an SPL."
    rows = leading_rows(last)
    row = rows.nlargest(1, "gain").iloc[0]
    who = scope.study.display.name(row["model"]) + on_group(scope, row) + setting_of(scope, row)
    if row["gain"] == 0:
        return f"For {who}, the success rate is {percent(row['sr'])} at every budget from {_REFERENCE} to {top}."
    tied = (rows["gain"] > row["gain"] - 1e-9).sum() > 1
    return (
        f"{who} gains {'as much as any ' if tied else 'most ' * (len(rows) > 1)}from more steps: its success rate "
        f"goes from {percent(row['sr'] - row['gain'])} with {_REFERENCE} times the steps of the shortest path to "
        f"{percent(row['sr'])} with {top} times."
    )
