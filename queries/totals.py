"""Tests between runs of which one, or both, are totals only."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.catalog import Run
from ..stats.contingency import fisher
from ..stats.intervals import detectable_gap, newcombe
from .pairing import FISHER, paired, paired_method
from .scope import Scope
from .tallies import CELL, tallies

_METHOD = "Totals cannot be paired; unpaired tests are cautious where two runs answered the same items."


def compared(
    scope: Scope, pairs: Sequence[tuple[Run, Run]], grouped: bool = False, cells: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`paired`, and then unpaired tests of the pairs with a run of totals, in which the counts of items are NaN.

    `cells` are the runs' tallies, if at hand.
    """
    loose = [(a, b) for a, b in pairs if a.totals.tallies or b.totals.tallies]
    tests = paired(scope, [(a, b) for a, b in pairs if not (a.totals.tallies or b.totals.tallies)], grouped)
    if not loose:
        return tests
    if cells is None:
        whole = scope if grouped else scope.ungrouped()
        cells = tallies(whole.of_runs(dict.fromkeys(run for pair in loose for run in pair)))
    more = unpaired_tests(cells, loose).reindex(columns=tests.columns).assign(independent=True)
    return pd.concat([tests, more], ignore_index=True) if len(tests) else more


def compared_method(tests: pd.DataFrame) -> str:
    """What `paired_test` and `paired_intervals` leave unsaid of rows that `compared` made."""
    loose = tests["test"] == FISHER
    return " ".join([paired_method(tests)] * bool((~loose).any()) + [_METHOD] * bool(loose.any()))


def unpaired_tests(cells: pd.DataFrame, pairs: Sequence[tuple[Run, Run]]) -> pd.DataFrame:
    """From the runs' tallies alone. Rows that are not independent count at their effective n."""
    scored = cells[cells["n"] > 0]
    table = pd.DataFrame([(a.run, b.run) for a, b in pairs], columns=["run_a", "run_b"], dtype=np.int64)
    for side in ("_a", "_b"):
        own = scored[[*CELL, "n", "accuracy", "effective_n"]]
        table = table.merge(own.rename(columns=lambda name, side=side: name + side * (name not in CELL[1:])))
    a, b = table["accuracy_a"].to_numpy(), table["accuracy_b"].to_numpy()
    n_a, n_b = (np.maximum(np.rint(table.pop(f"effective_n{side}").to_numpy()), 1).astype(int) for side in ("_a", "_b"))
    low, high = newcombe(a, n_a, b, n_b)
    p = [fisher(round(x * m), m, round(y * n), n) for x, m, y, n in zip(a, n_a, b, n_b, strict=True)]
    detectable = detectable_gap((a + b) / 2, n_a, n_b)
    return table.assign(difference=a - b, low=low, high=high, p=np.array(p, float), test=FISHER, detectable=detectable)
