"""Each model's accuracy without the suspect items, and the places it holds with and without them."""

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import Look
from ..pieces import Chart, explained


def dots(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    texts = [
        f"{hundredths(score)} ({hundredths(change, signed=True)})"
        + f"   place {before:.0f} to {after:.0f}" * bool(abs(before - after) > 0)
        for score, change, before, after in rows[["accuracy_without", "change", "place", "place_without"]].to_numpy()
    ]
    rows = rows.assign(
        label=names(rows["model"], look),
        panel=panels(rows, look, ("benchmark", "condition")),
        value=rows["accuracy_without"],
        colour=[look.colour(model) for model in rows["model"]],
        text=texts,
    )
    chart = dot_intervals(rows, look, "Accuracy without suspect items")
    return explained(chart, *["In brackets is the change from all items, in points."] * (look.values != "hide"))


VIEWS = {"dots": dots}
