"""Pieces of the sentences that state findings."""

import re
from collections.abc import Sequence

import pandas as pd

from ..data.wording import UNDEFINED, p_clause, points
from ..stats.intervals import ALPHA
from .scope import Scope

_GROUPS = ("within", "group")
_VERY_LARGE = 0.6  # of a gap that a sample could miss; to quote more only sounds precise
_PLURAL = r"s\b"


def first_setting(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows of the first benchmark and condition that have a value in `column`: a finding never mixes them."""
    known = table.dropna(subset=column)
    return known[known.groupby(["benchmark", "condition"], sort=False).ngroup() == 0]


def in_setting(scope: Scope, table: pd.DataFrame, column: str, finding: str) -> str:
    """A finding about `first_setting`, which names it where there are others of which it may be false."""
    rows, name = first_setting(table, column), scope.study.display.name
    if rows.empty:
        return finding
    benchmark, condition = rows.iloc[0][["benchmark", "condition"]]
    on = [f"on {name(benchmark)}"] * (len(scope.benchmarks) > 1)
    under = [f"under {name(condition)}"] * (table.loc[table["benchmark"] == benchmark, "condition"].nunique() > 1)
    if not (where := " ".join(on + under)):
        return finding
    named = finding.startswith(tuple(name(run.model) for run in scope.runs if not run.human))
    return f"{where[0].upper()}{where[1:]}, {finding[0] if named else finding[0].lower()}{finding[1:]}"


def leading_gap(tested: pd.DataFrame) -> tuple[pd.Series, int]:
    """The row that a finding quotes, and how many are significant.

    It is the widest significant gap, or else that with the smallest p: the widest of all is that of the least data.
    """
    found = tested.loc[tested["p_adjusted"] < ALPHA]
    widest = (found if len(found) else tested).sort_values("difference", key=abs, kind="stable")
    return (widest if len(found) else widest.sort_values("p", ascending=False, kind="stable")).iloc[-1], len(found)


def deciding_p(scope: Scope, row: pd.Series) -> str:
    """The p that a verdict rests on. It is called adjusted only if it was."""
    adjusted = scope.selection.correction != "none" and row["family_size"] > 1
    return p_clause(row["p_adjusted"], "adjusted p" if adjusted else "p")


def could_miss(detectable: float, what: str = "a gap") -> str:
    """What follows "not significant": the gap that one uncorrected test finds 80% of the time."""
    if detectable > _VERY_LARGE:
        return f"the sample is too small to rule out even a very large {what.removeprefix('a ')}"
    return f"{what} under {points(detectable)} could go undetected"


def subject(scope: Scope, row: pd.Series, keys: Sequence[str] = _GROUPS) -> str:
    """The run of a row, and its group."""
    display = scope.study.display
    facets = {"within": scope.selection.within, "group": scope.selection.by}
    places = [group_name(scope, facets.get(key), row[key]) for key in keys if key in row]
    return display.run(row["model"], row["condition"]) + (f" on {', '.join(places)}" if places else "")


def located(scope: Scope, row: pd.Series, keys: Sequence[str] = _GROUPS) -> str:
    """`subject` for a finding about all benchmarks."""
    return subject(scope, row, (*["benchmark"] * (len(scope.benchmarks) > 1), *keys))


def group_name(scope: Scope, facet: str | None, value: str) -> str:
    """A number alone says little, so it follows its facet."""
    return f"{facet} {value}" if facet and value[:1].isdigit() else scope.study.display.name(value)


def in_unit(number: float, unit: str) -> str:
    """Such as "1 word" and "2.5 tokens with reasoning"."""
    return f"{number:,.10g} {re.sub(_PLURAL, '', unit, count=1) if number == 1 else unit}"


def with_interval(row: pd.Series, column: str) -> str:
    written = _odds if column == "odds_ratio" else decimal
    if pd.isna(row["low"]):
        return written(row[column])
    return f"{written(row[column])}, 95% interval {written(row['low'])} to {written(row['high'])}"


def _odds(ratio: float) -> str:
    return "under 0.01" if ratio < 0.005 else "over 1,000" if ratio > 1000 else decimal(ratio)


def decimal(number: float) -> str:
    return UNDEFINED if pd.isna(number) else f"{number:z,.2f}".replace("-", "−")
