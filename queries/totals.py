"""Runs that are totals only, as cells beside those that `tallies` makes of rows."""

import numpy as np
import pandas as pd

from ..data.catalog import Run
from ..stats.contingency import fisher
from ..stats.intervals import detectable_gap, newcombe, ratio, wilson
from .scope import Scope
from .tallies import CELL, tallies
from .total_counts import total_counts

FISHER = "Fisher exact, unpaired"
UNPAIRED_METHOD = (
    "Totals cannot be paired, so they get Fisher's exact test and Newcombe's 95% interval, "
    "which are cautious where two runs answered the same items."
)


def with_totals(scope: Scope, counted: pd.DataFrame | None = None) -> pd.DataFrame:
    """`tallies(scope)`, and the like for totals. `counted` stands in for `total_counts`, to count something else."""
    cells, counted = tallies(scope), total_counts(scope) if counted is None else counted
    if counted.empty:
        return cells
    rate = ratio(counted["correct"], counted["n"])
    low, high = wilson(rate, counted["n"])
    more = counted.assign(items=counted["n"], accuracy=rate, low=low, high=high, effective_n=counted["n"])
    more = more.assign(independent=True).reindex(columns=cells.columns).astype(cells.dtypes.to_dict())
    return pd.concat([cells, more], ignore_index=True).sort_values(list(CELL), ignore_index=True)


def unpaired_tests(cells: pd.DataFrame, pairs: list[tuple[Run, Run]]) -> pd.DataFrame:
    """As `paired` gives them, from the runs' cells alone. Rows that are not independent count at their effective n."""
    scored = cells[cells["n"] > 0]
    table = pd.DataFrame([(a.run, b.run) for a, b in pairs], columns=["run_a", "run_b"], dtype=np.int64)
    for side in ("_a", "_b"):
        own = scored[[*CELL, "n", "accuracy", "effective_n"]]
        table = table.merge(own.rename(columns=lambda name, side=side: name + side * (name not in CELL[1:])))
    a, b = table["accuracy_a"].to_numpy(), table["accuracy_b"].to_numpy()
    n_a, n_b = (np.maximum(np.rint(table.pop(f"effective_n{side}")), 1).astype(int).to_numpy() for side in ("_a", "_b"))
    low, high = newcombe(a, n_a, b, n_b)
    p = [fisher(round(x * m), m, round(y * n), n) for x, m, y, n in zip(a, n_a, b, n_b, strict=True)]
    detectable = detectable_gap((a + b) / 2, n_a, n_b)
    return table.assign(difference=a - b, low=low, high=high, p=np.array(p, float), test=FISHER, detectable=detectable)
