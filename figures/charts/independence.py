"""How strongly each run's accuracy depends on the category, and which categories stand out."""

from ...data.result import Result
from ...data.wording import UNDEFINED, p_clause
from ...stats.intervals import ALPHA
from ..forms import Chart, bars, heat_map
from ..labels import in_display_order, names, panels, plotted
from ..look import Look


def effect_sizes(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look), look)
    rows = rows.assign(
        label=rows["run"],
        panel=panels(rows, look, ("benchmark", "within", "group")),
        value=rows["cramers_v"].fillna(0),
        text=[p_clause(p, "adj. p") + " *" * (p < ALPHA) if p == p else "undefined" for p in rows["p_adjusted"]],
    )
    return bars(rows, look, "Effect size (Cramér's V)")


def residuals(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look, result.extras["residuals"]), look)
    rows = rows.assign(
        label=rows["run"],
        column=names(rows["group"], look),
        column_panel=panels(rows, look, ("benchmark", "within")),
        value=rows["residual"],
        text=[f"{each:+z.1f}".replace("-", "−") if each == each else UNDEFINED for each in rows["residual"]],
    )
    return heat_map(rows, look, "Adjusted residual", diverging=True, unit="number")


VIEWS = {"effect": effect_sizes, "residuals": residuals}
