"""Many tested pairs as one matrix, which counts how often the row is significantly ahead of the column."""

import pandas as pd

from ..data.wording import UNDEFINED, count
from ..stats.intervals import ALPHA
from .heat import heat_map
from .look import Look
from .pieces import Chart, explained


def wins(rows: pd.DataFrame, look: Look, title: str, counted: str) -> Chart:
    """Columns: panel, a, b, difference (a minus b), p_adjusted. Each row is one of what is `counted`, such as a run.

    A click opens the clearest of a cell's rows.
    """
    found = rows["p_adjusted"] < ALPHA
    both = pd.concat(
        [
            rows.assign(label=rows["a"], column=rows["b"], value=found & (rows["difference"] > 0)),
            rows.assign(label=rows["b"], column=rows["a"], value=found & (rows["difference"] < 0)),
        ]
    )
    names = both[["panel", "label"]].drop_duplicates()
    diagonal = names.assign(column=names["label"], row=-1, tip=names["label"], text=UNDEFINED)  # first, for the order
    both = both.sort_values(["value", "p_adjusted"], ascending=[False, True], kind="stable")
    cells = both.groupby(["panel", "label", "column"], as_index=False).agg(
        value=("value", "sum"), tested=("p_adjusted", "count"), row=("row", "first")
    )
    totals = set(cells["tested"]) - {0}
    listed = cells[["label", "column", "value", "tested"]].to_numpy()
    cells = cells.assign(
        tip=[f"{a} is significantly ahead of {b} in {won} of {count(of, counted)}" for a, b, won, of in listed],
        text=[UNDEFINED if not of else f"{won}/{of}" if len(totals) > 1 else str(won) for *_, won, of in listed],
        value=cells["value"].where(cells["tested"] > 0),
    )
    title += f", of {max(totals)}" if len(totals) == 1 else ", of those tested"
    chart = heat_map(pd.concat([diagonal, cells], ignore_index=True), look, title, unit="number")
    return explained(chart, f"A cell counts the {counted}s with an adjusted p under {ALPHA:g}, in that direction.")
