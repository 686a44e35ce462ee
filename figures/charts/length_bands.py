"""Accuracy against reply length, with a line for each band of difficulty and a panel for each run."""

from ...data.result import Result
from ...queries.lengths import BANDS
from ..look import PALETTE, Look
from ..pieces import Chart
from ..run_rows import run_rows
from .length_bins import length_lines

_COLOURS = dict(zip(BANDS, (PALETTE[5], PALETTE[6], PALETTE[4]), strict=True))


def bands(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    rows = rows.assign(panel=rows["heading"], series=rows["band"] + " items", colour=rows["band"].map(_COLOURS.get))
    return length_lines(result, look, rows)


VIEWS = {"bands": bands}
