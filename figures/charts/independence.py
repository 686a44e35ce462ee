"""How strongly each run's accuracy depends on the category, and which categories stand out."""

from ...data.result import Result
from ...data.wording import p_clause
from ...stats.intervals import ALPHA
from ..forms import bars
from ..heat import heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import Look
from ..pieces import Chart
from ..run_rows import p_name
from ..tables import fixed


def effect_sizes(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look), look)
    rows = rows.assign(
        label=rows["run"],
        panel=panels(rows, look, ("benchmark", "within", "group")),
        value=rows["cramers_v"].fillna(0),
        text=[
            f"{fixed(size)}, {p_clause(p, p_name(rows))}{'*' * (p < ALPHA)}" if p == p else "undefined"
            for size, p in zip(rows["cramers_v"], rows["p_adjusted"], strict=True)
        ],
    )
    return bars(rows, look, "Effect size (Cramér's V)")


def residuals(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look, result.extras["residuals"]), look)
    rows = rows.assign(
        label=rows["run"],
        column=names(rows["group"], look),
        column_panel=panels(rows, look, ("benchmark", "within")),
        value=rows["residual"],
        text=[fixed(each, 1, signed=True) for each in rows["residual"]],
    )
    return heat_map(rows, look, "Adjusted residual", diverging=True, unit="number")


VIEWS = {"effect": effect_sizes, "residuals": residuals}
