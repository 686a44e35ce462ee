"""The odds ratio of each run, with its interval."""

from ...data.result import Result
from ..dots import dot_intervals
from ..look import Look
from ..pieces import Chart, about, explained
from ..run_rows import run_rows, tested, unit_of

_FARTHEST = 50  # one wild interval must not squeeze the others


def forest(result: Result, look: Look) -> Chart:
    rows = tested(run_rows(result, look, keys=["within", "group"]), "odds_ratio")
    least, most = min(1 / _FARTHEST, rows["value"].min()), max(_FARTHEST, rows["value"].max())
    cut = (rows["low"] < least) | (rows["high"] > most)
    rows = rows.assign(low=rows["low"].clip(lower=least), high=rows["high"].clip(upper=most))
    chart = dot_intervals(rows, look, f"Odds ratio per doubling of {unit_of(result)}", "number", rule=1, log=True)
    shown = cut.any() and about(chart).get("intervals", True)
    return explained(chart, *[f"Intervals are cut at {least:.2g} and {most:,.0f}."] * bool(shown))


VIEWS = {"forest": forest}
