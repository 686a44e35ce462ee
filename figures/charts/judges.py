"""How far the judges agree on each run's replies."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..labels import in_display_order, names, panels, plotted
from ..look import Look
from ..pieces import Chart
from ..tables import fixed


def _rows(result: Result, look: Look) -> pd.DataFrame:
    rows = in_display_order(plotted(result, look), look)
    judges = zip(names(rows["judge_a"], look), names(rows["judge_b"], look), strict=True)
    rows = rows.assign(judges=[f"{a} and {b}" for a, b in judges], label=rows["run"])
    return rows.assign(panel=panels(rows, look, ("benchmark", "judges", "within", "group")))


def kappas(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    texts = [fixed(each) if each == each else "undefined" for each in rows["kappa"]]
    return dot_intervals(rows.assign(value=rows["kappa"], text=texts), look, "Agreement beyond chance (κ)", "number")


def agreement(result: Result, look: Look) -> Chart:
    rows = _rows(result, look)
    rows = rows.assign(value=rows["agreement"], low=rows["agreement_low"], high=rows["agreement_high"])
    return dot_intervals(rows.assign(text=rows["value"].map(hundredths)), look, "Agreement")


VIEWS = {"kappa": kappas, "agreement": agreement}
