"""How many items each group has."""

from ...data.result import Result
from ...data.wording import percent
from ..forms import bars
from ..labels import names, panels, plotted
from ..look import Look
from ..pieces import Chart


def sizes(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(
        label=names(rows["group"], look),
        panel=panels(rows, look, ("benchmark", "within")),
        value=rows["items"],
        text=[f"{items:,} ({percent(share)})" for items, share in zip(rows["items"], rows["share"], strict=True)],
    )
    return bars(rows, look, "Items")


VIEWS = {"bars": sizes}
