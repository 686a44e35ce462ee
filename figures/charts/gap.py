"""The gap between two groups under each condition, model by model."""

from ...data.result import Result
from ..dots import dot_intervals
from ..labels import in_display_order, names, panels, plotted
from ..look import Look
from ..pieces import Chart, explained
from ..run_rows import with_p


def gaps(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look), look)
    bounds = rows["role"].map({"upper bound": " (upper bound)"}).fillna("")
    marks = rows["borrowed"].notna().map({True: "\u00a0†", False: ""})
    rows = rows.assign(
        label=["".join(each) for each in zip(names(rows["condition"], look), bounds, marks, strict=True)],
        panel=panels(rows, look, ("benchmark", "model", "within")),
        colour=[look.colour(model) for model in rows["model"]],
        value=rows["difference"],
    )
    first, second = (look.display.name(rows[key].iloc[0]) for key in ("group_a", "group_b"))
    chart = dot_intervals(with_p(rows), look, f"Accuracy, {first} − {second}", "points", rule=0)
    return explained(chart, *["† One group's score is that at baseline."] * bool(rows["borrowed"].notna().any()))


VIEWS = {"gaps": gaps}
