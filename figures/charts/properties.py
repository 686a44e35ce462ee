"""How far each property tells two groups of items apart."""

from ...data.result import Result
from ..dots import dot_intervals
from ..labels import names, panels, plotted
from ..look import ACCENT, Look
from ..pieces import Chart
from ..run_rows import with_p


def effects(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(
        label=names(rows["property"], look),
        panel=panels(rows, look, ("benchmark", "within")),
        colour=ACCENT,
        value=rows["delta"],
    )
    first, second = (look.display.name(rows[key].iloc[0]) for key in ("group_a", "group_b"))
    return dot_intervals(with_p(rows), look, f"Cliff's δ, {first} against {second}", "number", rule=0)


VIEWS = {"effects": effects}
