"""How far each property tells two groups of items apart."""

from ...data.result import Result
from ...data.wording import p_clause
from ...stats.intervals import ALPHA
from ..forms import Chart, dot_intervals
from ..labels import names, panels, plotted
from ..look import ACCENT, Look


def effects(result: Result, look: Look) -> Chart:
    rows = plotted(result, look)
    rows = rows.assign(
        label=names(rows["property"], look),
        panel=panels(rows, look, ("benchmark", "within")),
        colour=ACCENT,
        value=rows["delta"],
        hollow=~(rows["p_adjusted"] < ALPHA),
        text=[p_clause(p, "adj. p") + " *" * (p < ALPHA) if p == p else "undefined" for p in rows["p_adjusted"]],
    )
    first = look.display.name(rows["group_a"].iloc[0])
    return dot_intervals(rows, look, f"Cliff's δ (above 0: larger in {first})", "number", rule=0)


VIEWS = {"effects": effects}
