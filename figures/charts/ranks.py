"""Runs by accuracy, each with the places that it could hold."""

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import Look
from ..pieces import Chart


def dots(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    contested = (rows["rank_worst"] > 1).any()
    texts = [hundredths(rate) if rate == rate else "unscored" for rate in rows["accuracy"]]
    rows = rows.assign(note=rows["rank"], note_title="rank") if contested else rows
    rows = rows.assign(
        label=names(rows["model"], look),
        panel=panels(rows, look, ("benchmark", "condition", "within", "group")),
        value=rows["accuracy"],
        colour=[look.colour(model) for model in rows["model"]],
        text=texts,
    )
    return dot_intervals(rows, look, "Accuracy")


VIEWS = {"dots": dots}
