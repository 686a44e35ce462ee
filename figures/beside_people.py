"""Models' estimates in rows, with people's own value among them."""

from collections.abc import Mapping

import pandas as pd

from ..data.catalog import HUMANS
from ..data.result import Result
from .dots import dot_intervals
from .labels import in_display_order, names, panels, plotted
from .look import Look
from .pieces import Chart
from .tables import cell


def beside_people(
    result: Result, look: Look, column: str, title: str, references: Mapping[str, tuple[str, ...]]
) -> Chart:
    """`references` gives, by label, the columns of a value of people's, and of its interval if it has one.

    Where models answered different items, people's value is the one beside the model that answered most.
    """
    rows = plotted(result, look)
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "condition", "within", "group")))
    order = {panel: place for place, panel in enumerate(dict.fromkeys(rows["panel"]))}
    rows = in_display_order(rows, look)
    colours = [look.colour(model) for model in rows["model"]]
    pieces = [rows.assign(label=names(rows["model"], look), value=rows[column], colour=colours, hollow=False)]
    fullest = rows.sort_values("n", ascending=False, kind="stable").drop_duplicates("panel")
    for label, (value, *ends) in references.items():
        low, high = (fullest[end] for end in ends) if ends else (float("nan"),) * 2
        own = fullest.assign(value=fullest[value], low=low, high=high, colour=look.colour(HUMANS), hollow=not ends)
        pieces.append(own.assign(label=label, tip=label, row=-1).dropna(subset="value"))
    rows = pd.concat(pieces).sort_values("panel", key=lambda each: each.map(order), kind="stable")
    texts = [cell(value, "number", look.display) for value in rows["value"]]
    return dot_intervals(rows.assign(text=texts), look, title, "number", rule=0)
