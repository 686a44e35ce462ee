"""Each run's accuracy and place under each way of judging."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..heat import heat_map
from ..labels import panels, plotted
from ..look import Look
from ..pieces import Chart, explained, number


def _rows(result: Result, look: Look) -> pd.DataFrame:
    """The best run first."""
    rows = plotted(result, look)
    best = rows.groupby(["benchmark", "run"])["accuracy"].transform("max")
    rows = rows.loc[best.sort_values(ascending=False, kind="stable").index]
    marked = zip(rows["accuracy"], rows["place"], strict=True)
    texts = [hundredths(rate) + (f"  #{place:.0f}" if place == place else "") for rate, place in marked]
    return rows.assign(value=rows["accuracy"], text=texts)


def heat(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    headings = panels(rows, look, ("benchmark", "condition", "within", "group"))
    chart = heat_map(rows.assign(label=rows["run"], panel=headings, column=rows["rule"]), look, "Accuracy")
    return explained(chart, "# gives a model's place.")


def dots(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    headings = panels(rows, look, ("benchmark", "model", "condition", "within", "group"))
    rows = rows.assign(note=[number(place, "number") for place in rows["place"]], note_title="place")
    return dot_intervals(rows.drop(columns="text").assign(label=rows["rule"], panel=headings), look, "Accuracy")


VIEWS = {"heatmap": heat, "dots": dots}
