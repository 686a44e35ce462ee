"""Does the interval of a corrected accuracy cover the true one? Simulates ours beside the textbook's.

    python -m benchmarks.audit_coverage [--draws 20000]

Exits with 1 if ours covers less than 93% in any setting.
"""

import argparse
import itertools

import numpy as np
import pandas as pd

from evalsight.stats.audit import corrected
from evalsight.stats.intervals import Z

LABELS, REPLIES, ACCURACIES = (30, 50, 100), (300, 3000), (0.3, 0.6, 0.9)
JUDGES = ((0.98, 0.98), (0.95, 0.95), (0.85, 0.98), (0.98, 0.8), (0.8, 0.8))  # sensitivity, specificity
WORST = 0.93


def simulate(rng: np.random.Generator, draws: int, n: int, size: int, truth: float, judge: tuple[float, float]) -> dict:
    sensitivity, specificity = judge
    shares = [
        truth * sensitivity,
        truth * (1 - sensitivity),
        (1 - truth) * (1 - specificity),
        (1 - truth) * specificity,
    ]
    both, up, down, _ = rng.multinomial(n, shares, draws).T
    judged = (both + down + rng.binomial(size - n, shares[0] + shares[2], draws)) / size
    _, low, high = corrected(judged, size, size, up, down, n)
    shift = (up - down) / n
    half = Z * np.sqrt(judged * (1 - judged) / size + ((up + down) / n - shift**2) / n)
    return {
        "labels": n,
        "ours": np.mean((low <= truth) & (truth <= high)),
        "textbook": np.mean(abs(judged + shift - truth) <= half),
        "our width": np.mean(high - low),
        "textbook width": np.mean(2 * half),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20_000)
    draws, rng = parser.parse_args().draws, np.random.default_rng(0)
    cells = pd.DataFrame(simulate(rng, draws, *each) for each in itertools.product(LABELS, REPLIES, ACCURACIES, JUDGES))
    wanted = {"ours": ["mean", "min"], "textbook": ["mean", "min"], "our width": "mean", "textbook width": "mean"}
    print((100 * cells.groupby("labels").agg(wanted)).round(1).to_string())
    return int(cells["ours"].min() < WORST)


if __name__ == "__main__":
    raise SystemExit(main())
