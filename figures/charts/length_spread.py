"""The lengths of right and of wrong replies, as histograms or as medians with their middle halves."""

from ...data.result import Result
from ..curves import histogram
from ..dots import dot_intervals
from ..look import PALETTE, Look
from ..pieces import Chart
from ..run_rows import run_rows, unit_of

_COLOURS = {"right": PALETTE[0], "wrong": PALETTE[1]}


def histograms(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look, result.extras["bins"])
    rows = rows.assign(start=rows["shortest"], end=rows["longest"] + 1, value=rows["share"], panel=rows["heading"])
    rows = rows.assign(series=rows["outcome"] + " replies", colour=rows["outcome"].map(_COLOURS.get))
    return histogram(rows, look, "Share", f"Length ({unit_of(result)})", "rate", log=True)


def quartiles(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look).rename(columns={"median": "value", "q1": "low", "q3": "high", "outcome": "label"})
    rows = rows.assign(
        panel=rows["heading"], text=rows["value"].map("{:,.10g}".format), hollow=rows["label"] == "wrong"
    )
    middle = "Lines span the middle half of the replies."
    return dot_intervals(rows, look, f"Median {unit_of(result)}", "number", lines_are=middle)


VIEWS = {"histogram": histograms, "quartiles": quartiles}
