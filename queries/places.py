"""Where in its table the row that a finding quotes lies."""

import pandas as pd

from .scope import Scope
from .sentences import group_name


def on_group(scope: Scope, row: pd.Series) -> str:
    """` on Toaster`, or ` on task length 2`; nothing where items are not grouped."""
    return _on(_groups(scope, row))


def place_of(scope: Scope, row: pd.Series) -> str:
    """`on_group`, with the benchmark if the scope's runs are of several."""
    several = len({run.benchmark for run in scope.runs}) > 1
    return _on([scope.study.display.name(row["benchmark"])] * several + _groups(scope, row))


def group_in_words(scope: Scope, facet: str, group: str) -> str:
    return group_name(scope, scope.study.display.name(facet).replace("_", " "), group)


def _groups(scope: Scope, row: pd.Series) -> list[str]:
    groupings = {"within": scope.within, "group": scope.by}
    return [group_in_words(scope, each.facet, row[key]) for key, each in groupings.items() if each and key in row]


def _on(places: list[str]) -> str:
    return f" on {', '.join(places)}" if places else ""
