"""The odds ratio of each run, with its interval."""

from ...data.result import Result
from ..forms import Chart, dot_intervals
from ..look import Look
from ..run_rows import run_rows, tested, unit_of

_FARTHEST = 8  # one wild interval must not squeeze the others


def forest(result: Result, look: Look) -> Chart:
    rows = tested(run_rows(result, look, keys=["within", "group"]), "odds_ratio")
    edge = max(_FARTHEST, rows["value"].max())
    texts = rows["text"].where(~(rows["high"] > edge), rows["text"] + " (interval cut)")
    rows = rows.assign(high=rows["high"].clip(upper=edge), text=texts)
    return dot_intervals(rows, look, f"Odds ratio per doubling of {unit_of(result)}", "number", rule=1)


VIEWS = {"forest": forest}
