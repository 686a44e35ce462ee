"""How much more lenient each judge is to its own model than to the others."""

from ...data.result import Result
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import Look
from ..pieces import Chart
from ..run_rows import with_p


def forest(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(
        label=[f"{judge} judging {run}" for judge, run in zip(names(rows["judge"], look), rows["run"], strict=True)],
        panel=panels(rows, look, ("benchmark", "within", "group")),
        value=rows["difference"],
    )
    return dot_intervals(with_p(rows), look, "Extra leniency to its own model", "points", rule=0)


VIEWS = {"forest": forest}
