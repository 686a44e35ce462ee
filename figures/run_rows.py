"""A Result's rows by run, and with their tests."""

from collections.abc import Sequence

import pandas as pd

from ..data.result import Result, Table
from ..data.wording import p_value
from ..queries.counting import UNIT_NAMES
from ..stats.intervals import ALPHA
from .labels import in_display_order, panels, plotted
from .look import Look


def run_rows(result: Result, look: Look, table: Table | None = None, keys: Sequence[str] = ()) -> pd.DataFrame:
    """In display order. `panel` names the benchmark and those `keys` that vary; `heading` adds the run to it."""
    rows = in_display_order(plotted(result, look, table), look)
    rows = rows.assign(panel=panels(rows, look, ("benchmark", *keys)))
    return rows.assign(
        heading=[" · ".join(filter(None, pair)) for pair in zip(rows["panel"], rows["run"], strict=True)]
    )


def tested(rows: pd.DataFrame, value: str) -> pd.DataFrame:
    """For a forest plot: a row for each run, hollow unless its adjusted p is significant."""
    return with_p(rows.assign(label=rows["run"], value=rows[value]))


def with_p(rows: pd.DataFrame) -> pd.DataFrame:
    """With the adjusted p beside each estimate, which is hollow unless that is significant."""
    notes = [p_value(p) + "*" * (p < ALPHA) for p in rows["p_adjusted"]]
    return rows.assign(note=notes, note_title=p_name(rows), hollow=~(rows["p_adjusted"] < ALPHA))


def p_name(rows: pd.DataFrame) -> str:
    return "p" if "p" in rows and rows["p"].equals(rows["p_adjusted"]) else "adj. p"


def unit_of(result: Result) -> str:
    return UNIT_NAMES[result.table["unit"].iloc[0]]
