"""All 190 pairs of 20 runs, in process, with the data already loaded on both sides."""

import itertools
import statistics
import time
from collections.abc import Callable

import pandas as pd
from statsmodels.stats.contingency_tables import mcnemar

from evalsight.loaders import open_study
from evalsight.queries import analysis_named

from .. import generate


def _seconds(work: Callable[[], int]) -> float:
    start = time.perf_counter()
    assert work() == 190
    return time.perf_counter() - start


def all_pairs() -> None:
    folder = generate.plain()
    runs = [pd.read_json(file, lines=True)[["id", "correct"]] for file in sorted(folder.glob("*.jsonl"))]

    def notebook() -> int:
        tests = []
        for a, b in itertools.combinations(runs, 2):
            both = a.merge(b, on="id")
            tests.append(mcnemar(both[["correct_x", "correct_y"]].value_counts().sort_index().to_numpy().reshape(2, 2)))
        return len(tests)

    def ours() -> float:
        study = open_study(folder)  # anew, so that it remembers no Result
        return _seconds(lambda: len(analysis_named("compare")(study).table))

    theirs, own = statistics.median(_seconds(notebook) for _ in range(3)), statistics.median(ours() for _ in range(5))
    print(f"  pandas merges and statsmodels {theirs:.2f} s; evalsight {own:.3f} s; {theirs / own:.1f}x")
