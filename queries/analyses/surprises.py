"""Which items are easy for people and hard for every model, and the reverse?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import Column, Result, Table
from ...data.wording import count
from ..analysis import analysis
from ..outcomes import PASS_MARK
from ..people import NO_PAIRS, PEOPLE, Pairs
from ..scope import Scope
from ..sentences import in_setting

PEOPLE_FIND = ("hard", "in between", "easy")
MODELS_ARE = ("all wrong", "split", "all right")
_SETTING = ["benchmark", "condition"]
_SETTING_COLUMNS = (Column("benchmark", "Benchmark", "name"), Column("condition", "Condition", "name"))
_COLUMNS = (
    Column("people_find", "People find it"),
    Column("models_are", "Models are"),
    Column("items", "Items", "count"),
)
_ITEM_COLUMNS = (
    Column("kind", "Surprise"),
    Column("id", "Item"),
    Column("reference", "Reference"),
    Column("people", "People's accuracy", "rate"),
    Column("raters", "Raters", "count"),
    Column("passed", "Models right", "count"),
    Column("models", "Models scored", "count"),
)
_DETAILS = (
    "Models are the selected ones of one condition that have a score on the item. With few raters, some items land in "
    "a corner by chance, and a wrong reference answer also puts one there: read the replies."
)


@dataclass(frozen=True)
class Options:
    easy: float = option(80.0, "an item is easy if at least this percent of people are right", "PERCENT")
    hard: float = option(20.0, "an item is hard if at most this percent of people are right", "PERCENT")


@analysis("Where people and models part", Options, PEOPLE, whole=True)
def surprises(scope: Scope, options: Options) -> Result:
    if not 0 <= options.hard < options.easy <= 100:
        raise EvalsightError("--hard must be below --easy, and both from 0 to 100.")
    pairs = Pairs(scope)
    items = _items(pairs, options)
    cells = items.groupby([*_SETTING, "people_find", "models_are"], observed=False)["people"]
    table = cells.agg(items="count", least="min", most="max").reset_index()
    table = items[_SETTING].drop_duplicates().merge(table).astype({"people_find": str, "models_are": str})
    method = (
        f"An item is easy if at least {options.easy:g}% of its raters are right, and hard if at most {options.hard:g}% "
        "are."
    )
    listed = Table("Surprising items", _surprising(scope, items), (*_SETTING_COLUMNS, *_ITEM_COLUMNS))
    columns = (*_SETTING_COLUMNS, *_COLUMNS)
    return Result(
        table,
        columns,
        _finding(scope, table),
        method,
        pairs.counts(),
        pairs.notes(),
        {"items": listed},
        details=_DETAILS,
    )


def _items(pairs: Pairs, options: Options) -> pd.DataFrame:
    each = [
        pd.DataFrame(
            {"item": pair.answers.items, "people": pair.answers.accuracy, "raters": pair.answers.sizes}
        ).assign(benchmark=pair.run.benchmark, condition=pair.run.condition, passed=pair.score >= PASS_MARK, models=1)
        for pair in pairs
    ]
    rows = (
        pd.concat(each) if each else pd.DataFrame(columns=["item", "people", "raters", *_SETTING, "passed", "models"])
    )
    sums = {"people": "first", "raters": "first", "passed": "sum", "models": "sum"}
    items = rows.groupby([*_SETTING, "item"], sort=False).agg(sums).reset_index()
    percent = 100 * items["people"].to_numpy(float)
    ease = (percent > options.hard + 1e-7).astype(int) + (percent >= options.easy - 1e-7)
    success = np.asarray(items["passed"] > 0, int) + np.asarray(items["passed"] == items["models"], int)
    return items.assign(
        people_find=pd.Categorical.from_codes(ease, pd.Index(PEOPLE_FIND)),
        models_are=pd.Categorical.from_codes(success, pd.Index(MODELS_ARE)),
    )


def _corners(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that only people solve, and those that only models do."""
    easy, hard = rows["people_find"] == "easy", rows["people_find"] == "hard"
    return rows.loc[easy & (rows["models_are"] == "all wrong")], rows.loc[hard & (rows["models_are"] == "all right")]


def _surprising(scope: Scope, items: pd.DataFrame) -> pd.DataFrame:
    easy, hard = _corners(items)
    easy = easy.sort_values(["people", "raters"], ascending=False).assign(kind="easy for people, all models wrong")
    hard = hard.sort_values(["people", "raters"], ascending=[True, False]).assign(
        kind="hard for people, all models right"
    )
    rows = pd.concat([easy, hard]).astype({"item": int})
    query = "SELECT item, id, reference FROM items JOIN questions USING (item) SEMI JOIN wanted USING (item)"
    named = rows.merge(scope.study.sql(query, wanted=rows[["item"]]), on="item")
    return named.reindex(columns=[*_SETTING, *(column.name for column in _ITEM_COLUMNS)])


def _are(items: int) -> str:
    return f"{items:,} are" if items > 1 else "1 is" if items else "none is"


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return NO_PAIRS
    rows = table.iloc[: len(PEOPLE_FIND) * len(MODELS_ARE)]
    easy, hard = (int(corner["items"].to_numpy().sum()) for corner in _corners(rows))
    finding = (
        f"{_are(easy)} easy for people and missed by every model, and {_are(hard)} hard for people and "
        "solved by every model."
    )
    return in_setting(scope, table, "items", f"Of {count(rows['items'].sum(), 'item')}, {finding}")
