"""The gap behind each finding."""

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import GREY, Look
from ..pieces import Chart

_HEADINGS = {
    "weak": "Weak spots: slice − rest",
    "swap": "Swaps: lead on the slice",
    "hard": "Hard slices: slice − rest",
}


def gaps(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(setting=panels(rows, look, ("benchmark", "condition")), model_name=names(rows["model"], look))
    rivals = (" − " + rows["against"].map(look.display.name)).where(rows["kind"] == "swap", "")
    headings = zip(rows["setting"], rows["kind"].map(_HEADINGS), strict=True)
    rows = rows.assign(
        label=rows["model_name"] + rivals + ", " + rows["slice"],
        panel=[" · ".join(filter(None, each)) for each in headings],
        value=rows["difference"],
        colour=[GREY if kind == "hard" else look.colour(model) for kind, model in rows[["kind", "model"]].to_numpy()],
        text=[hundredths(each, signed=True) for each in rows["difference"]],
    )
    rows = rows.iloc[rows.groupby("panel", sort=False).ngroup().argsort(kind="stable")]
    return dot_intervals(rows, look, "Difference in accuracy", "points", rule=0)


VIEWS = {"gaps": gaps}
