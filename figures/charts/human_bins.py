"""Each model's accuracy against people's, over bins of items."""

import pandas as pd

from ...data.catalog import HUMANS
from ...data.result import Result
from ..curves import lines
from ..look import ACCENT, MOST_SERIES, Look
from ..pieces import Chart
from ..run_rows import run_rows


def automatic(result: Result, look: Look) -> Chart:
    return (together if result.table["model"].nunique() <= MOST_SERIES else apart)(result, look)


def _draw(rows: pd.DataFrame, look: Look) -> Chart:
    rows = rows.assign(x=rows["people"], value=rows["accuracy"], point=True)
    ends = rows.groupby("panel", sort=False)["x"].agg(["min", "max"]).reset_index().melt("panel", value_name="x")
    people = ends.assign(value=ends["x"], series="People", colour=look.colour(HUMANS), point=False, tip="", row=-1)
    rows = pd.concat([rows.drop(columns="n"), people], ignore_index=True)
    return lines(rows, look, "Accuracy", "People's accuracy on the items of a bin", x_unit="rate", spread="whiskers")


def together(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look, keys=["condition"])
    series, colours = rows["model"].map(look.display.name), rows["model"].map(look.colour)
    return _draw(rows.assign(series=series, colour=colours), look)


def apart(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    return _draw(rows.assign(panel=rows["heading"], series="Model", colour=ACCENT), look)


VIEWS = {"auto": automatic, "together": together, "panels": apart}
