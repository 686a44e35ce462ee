"""Items counted by how people and the models did."""

from ...data.result import Result
from ..heat import heat_map
from ..labels import panels, plotted
from ..look import Look
from ..pieces import Chart


def cells(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(
        label=rows["people_find"] + " for people",
        column="models " + rows["models_are"],
        panel=panels(rows, look, ("benchmark", "condition")),
        value=rows["items"],
        text=rows["items"].map("{:,}".format),
    )
    return heat_map(rows, look, "Items", unit="number")


VIEWS = {"cells": cells}
