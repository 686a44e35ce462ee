"""A Result's rows by model and condition, for the charts about interventions."""

import math

import pandas as pd

from ..data.errors import EvalsightError
from ..data.interventions import ENTITY_KINDS
from ..data.result import Result, Table
from ..data.wording import percent
from .dots import dot_intervals, dot_panels, too_tall
from .forms import grouped_bars
from .heat import heat_map
from .labels import in_display_order, names, panels, plotted
from .look import MOST_SERIES, Look
from .pieces import Chart, Unit
from .run_rows import tested

PLACE = ("benchmark", "within", "group")


def model_rows(result: Result, look: Look, table: Table | None = None) -> pd.DataFrame:
    """A series for each model, in its own colour, and a label for each condition."""
    rows = in_display_order(plotted(result, look, table), look)
    colours = [look.colour(model) for model in rows["model"]]
    return rows.assign(series=names(rows["model"], look), colour=colours, label=names(rows["condition"], look))


def by_model(rows: pd.DataFrame, look: Look) -> pd.DataFrame:
    """With a heading for each model over its conditions; or, for one condition, a label for each model."""
    if rows["condition"].nunique() > 1:
        return rows.assign(panel=panels(rows, look, (*PLACE, "model")))
    return rows.assign(label=rows["series"], panel=panels(rows, look, PLACE))


def rates(rows: pd.DataFrame, look: Look, title: str, unit: Unit = "rate") -> Chart:
    """Of `value`, with `low` and `high`: dots for one condition or model, bars for a few models, else a heat map."""
    rows = rows.assign(panel=panels(rows, look, (*PLACE, "items_asked")))
    if (alike := rows["condition"].nunique() == 1) or rows["model"].nunique() == 1:
        return dot_intervals(rows.assign(label=rows["series" if alike else "label"]), look, title, unit)
    if rows["model"].nunique() <= MOST_SERIES:
        return grouped_bars(rows, look, title, unit)
    return heat_map(rows.assign(column=rows["label"], label=rows["series"]), look, title, unit=unit)


def entities_apart(rows: pd.DataFrame, clean: str) -> pd.DataFrame:
    """Entities are hidden only where there is one, so those runs stand beside the clean rate on the same items."""
    hidden = rows[rows["kind"].isin(ENTITY_KINDS)]
    keys = [key for key in (*PLACE, "model") if key in rows]
    others, before = rows.drop(hidden.index), hidden.dropna(subset=clean).drop_duplicates(keys)
    sizes = before.merge(others.groupby(keys)["items"].max().rename("most").reset_index())
    if not (sizes["shared"] < sizes["most"]).any():
        return rows
    tips = [f"{model}, in view: {percent(rate)}" for model, rate in zip(before["series"], before[clean], strict=True)]
    before = before.assign(label="in view", value=before[clean], low=math.nan, high=math.nan, row=-1, tip=tips)
    edited = pd.concat([before, hidden]).assign(items_asked="items with an entity")
    return pd.concat([others.assign(items_asked="all items"), edited], ignore_index=True)


def changes(rows: pd.DataFrame, look: Look, title: str, value: str = "difference") -> Chart:
    """Each tested run's change from its clean run. A rate's is in points."""
    if rows[value].isna().all():
        raise EvalsightError("No selected run has a clean run to compare with. Choose other conditions, or none.")
    rows = tested(rows.dropna(subset=value), value)
    rows = rows.assign(label=rows["series"], low=rows[f"{value}_low"], high=rows[f"{value}_high"])
    one = rows["model"].nunique() == 1
    rows = rows.assign(label=names(rows["condition"], look)) if one else rows
    headings = panels(rows, look, PLACE if one else (*PLACE, "condition"))
    rows = rows.assign(panel=headings)
    if too_tall(rows, look):
        rows = rows.assign(label=names(rows["condition"], look), panel=panels(rows, look, (*PLACE, "model")))
    return dot_panels(rows, look, title, "points" if value == "difference" else "number", 0)
