"""The difference within each pair of models."""

from ...data.result import Result
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import Look
from ..pieces import Chart
from ..run_rows import tested


def forest(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    pairs = [f"{a} − {b}" for a, b in zip(names(rows["model_a"], look), names(rows["model_b"], look), strict=True)]
    rows = rows.assign(run=pairs, colour=[look.colour(model) for model in rows["model_a"]])
    rows = rows.assign(panel=panels(rows, look, ("benchmark", "condition", "within", "group")))
    return dot_intervals(tested(rows, "difference"), look, "Difference in accuracy", "points", rule=0)


VIEWS = {"forest": forest}
