"""Every count leads to its items."""

from typing import Any, NoReturn

import pandas as pd

from ...data.catalog import run_key
from ...data.options import options_of
from ...queries.browsing import ItemFilter
from . import state

BROWSE_NAMES = (*options_of(ItemFilter), "item", "page", "pin")


def open_items(**filters: Any) -> NoReturn:
    """Go to Browse, with these of its names set (the fields of ItemFilter, `pin`, `item`) and the others cleared."""
    state.go("browse", **(dict.fromkeys(BROWSE_NAMES) | filters))


def row_filters(row: pd.Series) -> dict[str, Any]:
    """The items behind a row of a Result, going by the columns that name its run and its groups."""
    run = run_key(row["model"], row["condition"]) if "model" in row else None
    groups = [row[key] for key in ("group", "group_a", "group_b") if key in row]
    return {"run": run, "pin": run, "group": groups, "panel": row.get("within")}


def scored_filters(row: pd.Series) -> dict[str, Any]:
    """`row_filters` for a row whose counts leave out what is unscored."""
    filters = row_filters(row)
    return filters | {"run": None, "scored": filters["run"]}
