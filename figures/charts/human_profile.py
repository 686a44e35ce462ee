"""A model's accuracy against people's, with a point for each group or condition and a panel for each model."""

from ...data.result import Result
from ..curves import lines
from ..labels import names
from ..look import PALETTE, Look
from ..pieces import Chart
from ..run_rows import run_rows


def scatter(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look, result.extras["points"]).drop(columns="n")
    if "group" not in rows:
        rows = rows.assign(heading=(rows["panel"] + " " + rows["model"].map(look.display.name)).str.strip())
    rows = rows.assign(
        x=rows["people"], value=rows["accuracy"], panel=rows["heading"], colour=rows["model"].map(look.colour)
    )
    if (points := rows["group" if "group" in rows else "condition"]).nunique() <= len(PALETTE):
        colours = dict(zip(points.unique(), PALETTE, strict=False))
        rows = rows.assign(series=names(points, look), colour=points.map(colours.get))
    return lines(rows, look, "Accuracy", "People's accuracy", x_unit="rate", joined=False)


VIEWS = {"scatter": scatter}
