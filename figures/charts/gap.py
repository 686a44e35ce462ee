"""The gap between two groups under each condition, model by model."""

from ...data.result import Result
from ...data.wording import p_clause
from ...stats.intervals import ALPHA
from ..forms import Chart, dot_intervals
from ..labels import in_display_order, names, panels, plotted
from ..look import Look


def gaps(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look), look)
    bounds = rows["role"].map({"upper bound": " (upper bound)"}).fillna("")
    marks = rows["borrowed"].notna().map({True: "\u00a0†", False: ""})
    rows = rows.assign(
        label=["".join(each) for each in zip(names(rows["condition"], look), bounds, marks, strict=True)],
        panel=panels(rows, look, ("benchmark", "model", "within")),
        colour=[look.colour(model) for model in rows["model"]],
        value=rows["difference"],
        hollow=~(rows["p_adjusted"] < ALPHA),
        text=[p_clause(p, "adj. p") + " *" * (p < ALPHA) for p in rows["p_adjusted"]],
    )
    first, second = (look.display.name(rows[key].iloc[0]) for key in ("group_a", "group_b"))
    borrowed = "; † one group at baseline" if rows["borrowed"].notna().any() else ""
    return dot_intervals(rows, look, f"Accuracy, {first} − {second}{borrowed}", "points", rule=0)


VIEWS = {"gaps": gaps}
