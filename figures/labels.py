"""A Result's rows as the forms want them: labelled, coloured and in display order."""

from collections.abc import Sequence

import pandas as pd
from PIL import ImageColor

from ..data.catalog import BASE
from ..data.result import Result, Table
from .look import Look
from .tables import cells, heading, shown_columns


def plotted(result: Result, look: Look, table: Table | None = None) -> pd.DataFrame:
    """The table, with `row` and `tip`; and, where rows name runs, `run` (its label) and `colour`."""
    table = table or result.main
    rows = table.frame.assign(row=table.frame.index, tip=_tips(table, look) if look.on_screen else "")
    if "model" not in rows:
        return rows
    several = rows["condition"].nunique() > 1
    runs = list(zip(rows["model"], rows["condition"], strict=True))
    conditions = list(dict.fromkeys(rows["condition"]))
    return rows.assign(
        run=[look.display.run(model, each if several else BASE) for model, each in runs],
        colour=[
            tint(look.colour(model), 0.6 * conditions.index(each) / max(len(conditions) - 1, 1)) for model, each in runs
        ],
    )


def _tips(table: Table, look: Look) -> list[str]:
    columns = shown_columns(table)
    texts = [[f"{heading(column)}: {text}" for text in cells(table, column, look.display)] for column in columns]
    return ["  ·  ".join(each) for each in zip(*texts, strict=True)]


def panels(rows: pd.DataFrame, look: Look, keys: Sequence[str]) -> list[str]:
    """A heading for each row, from `within` and from those other keys whose values vary."""
    telling = [key for key in keys if key in rows and (key == "within" or rows[key].nunique() > 1)]
    return [" · ".join(map(look.display.name, each)) for each in rows[telling].to_numpy()]


def names(column: pd.Series, look: Look) -> list[str]:
    return [look.display.name(each) for each in column]


def in_display_order(rows: pd.DataFrame, look: Look, key: str = "model") -> pd.DataFrame:
    place = {name: index for index, name in enumerate(look.display.ordered(rows[key]))}
    return rows.sort_values(key, key=lambda column: column.map(place), kind="stable")


def tint(colour: str, amount: float) -> str:
    """Towards white. A model under another condition keeps its hue."""
    return "#" + "".join(f"{round(each + (255 - each) * amount):02X}" for each in ImageColor.getrgb(colour)[:3])
