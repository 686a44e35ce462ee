"""Pieces of the sentences about people and about length."""

import pandas as pd

from ..data.wording import UNDEFINED
from .scope import Scope


def first_setting(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The rows of the first benchmark and condition that have a value in `column`: a finding never mixes them."""
    known = table.dropna(subset=column)
    return known[known.groupby(["benchmark", "condition"], sort=False).ngroup() == 0]


def subject(scope: Scope, row: pd.Series) -> str:
    """The run of a row, and where it is not the only one, its benchmark and group."""
    display = scope.study.display
    places = [row["benchmark"]] * (len(scope.benchmarks) > 1) + [row[key] for key in ("within", "group") if key in row]
    where = f" on {', '.join(map(display.name, places))}" if places else ""
    return display.run(row["model"], row["condition"]) + where


def with_interval(row: pd.Series, column: str) -> str:
    if pd.isna(row["low"]):
        return decimal(row[column])
    return f"{decimal(row[column])}, 95% interval {decimal(row['low'])} to {decimal(row['high'])}"


def decimal(number: float) -> str:
    return UNDEFINED if pd.isna(number) else f"{number:,.2f}".replace("-", "−")
