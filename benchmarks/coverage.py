"""Do 95% intervals cover, and do tests hold their level? Simulates the product's statistics beside the naive ones.

    python -m benchmarks.coverage [--draws 4000] [--cells]

Exits with 1 if a target is missed by more than two standard errors of the simulation.
"""

import argparse
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr

from evalsight.stats.clustered import GroupSums, Products, cluster_interval, cluster_p
from evalsight.stats.contingency import count_test, fisher
from evalsight.stats.intervals import ALPHA, Floats, Moments, Raters, Z, clustered_size, newcombe, ratio, wilson
from evalsight.stats.paired import Differences, by_cluster, mcnemar_mid_p

from .designs import DESIGNS, Design, Indexes, Layout

ITEMS, ACCURACIES = (24, 100, 378), (0.05, 0.5, 0.9)
GROUPS = {24: 3, 100: 4, 378: 8}  # in the test of all groups
KEPT = 0.7  # for a true gap, every second group, or the second run, keeps this share of its score
MEAN_COVERAGE, WORST_COVERAGE, WORST_LEVEL = 0.94, 0.90, 0.06

Interval = tuple[Floats, Floats]
Found = Iterator[tuple[str, float, float]]  # what was measured, ours, naive


def _totals(values: Floats, unit: Indexes) -> Floats:
    """Draws x units."""
    order = np.argsort(unit, kind="stable")
    starts = np.flatnonzero(np.diff(unit[order], prepend=-1))
    totals = np.zeros((len(values), unit.max() + 1))
    totals[:, unit[order][starts]] = np.add.reduceat(values[:, order], starts, axis=1)
    return totals


def group_sums(scores: Floats, layout: Layout) -> GroupSums:
    """What `GroupSums.of` gives, for all draws at once."""
    groups, ones = layout.group.max() + 1, np.ones((1, len(layout.group)))

    def products(unit: Indexes) -> Products:
        s, n = (_totals(each, unit * groups + layout.group) for each in (scores, ones))
        to_whole_groups = np.array([[0, 0], [0, -s.shape[1] % groups]])
        s, n = (np.pad(each, to_whole_groups).reshape(len(each), -1, groups) for each in (s, n))
        ss = s.swapaxes(1, 2) @ s
        return Products(
            ss,
            s.swapaxes(1, 2) @ n,
            np.broadcast_to(n.swapaxes(1, 2) @ n, ss.shape),
            np.repeat((n > 0).sum(axis=1), len(s), axis=0),
        )

    units = [layout.cluster]
    if layout.rater is not None:
        units += [layout.rater, layout.cluster * (layout.rater.max() + 1) + layout.rater]
    n, total, squares = (_totals(each, layout.group) for each in (ones, scores, scores**2))
    return GroupSums(np.broadcast_to(n, total.shape), total, squares, *map(products, units))


def _covers(interval: Interval, truth: float) -> float:
    return float(np.mean((interval[0] <= truth + 1e-12) & (truth - 1e-12 <= interval[1])))


def _rejects(p: Floats) -> float:
    return float(np.mean(p < ALPHA))


def _wald(estimate: Floats, variance: Floats) -> Interval:
    return estimate - Z * np.sqrt(variance), estimate + Z * np.sqrt(variance)


def _chi_square_p(sums: GroupSums) -> Floats:
    rate = (sums.total.sum(axis=1) / sums.n.sum(axis=1))[:, None]
    return chdtrc(sums.n.shape[1] - 1, ratio(sums.n * (sums.means - rate) ** 2, rate * (1 - rate)).sum(axis=1))


def _each_table(test: Callable[[Indexes, Indexes], float], sums: GroupSums) -> Floats:
    """Tables that differ only in the order of equal groups are tested once."""
    n = sums.n[0].astype(int)
    once = functools.cache(lambda cells: test(*np.array(cells).T))
    return np.array([once(tuple(sorted(zip(right, n, strict=True)))) for right in sums.total.astype(int)])


def accuracy(design: Design, items: int, rate: float, draws: int, rng: np.random.Generator) -> Found:
    layout = design.layout(items, 2)
    scores = design.scores(layout, rate, draws, rng)
    mean, n = scores.mean(axis=1), np.full(draws, float(scores.shape[1]))

    def moments(unit: Indexes) -> Moments:
        s, sizes = _totals(scores, unit), np.bincount(unit)
        return Moments(np.full(draws, float(len(sizes))), (s * s).sum(axis=1), s @ sizes, np.full(draws, sizes @ sizes))

    by_rater = None if layout.rater is None else moments(layout.rater)
    size = (
        n if design.independent else clustered_size(mean, n, (scores**2).sum(axis=1), moments(layout.cluster), by_rater)
    )
    yield "Accuracy: interval", _covers(wilson(mean, size), rate), _covers(_wald(mean, scores.var(axis=1) / n), rate)


def categories(design: Design, items: int, rate: float, draws: int, rng: np.random.Generator) -> Found:
    layout = design.layout(items, GROUPS[items])
    scores = design.scores(layout, rate, draws, rng)
    for measure, kept in (("level", 1), ("power", KEPT)):
        sums = group_sums(_lowered(design, scores, np.where(layout.group % 2, kept, 1), rng), layout)
        p = _each_table(lambda right, n: count_test(right, n).p, sums) if design.independent and kept == 1 else None
        if p is not None or not design.independent:
            ours = cluster_p(sums) if p is None else p
            yield f"All categories: {measure}", _rejects(ours), _rejects(_chi_square_p(sums))


def contrast(design: Design, items: int, rate: float, draws: int, rng: np.random.Generator) -> Found:
    layout = design.layout(items, 2)
    scores = design.scores(layout, rate, draws, rng)
    for measure, kept in (("level", 1), ("power", KEPT)):
        sums = group_sums(_lowered(design, scores, np.where(layout.group % 2, kept, 1), rng), layout)
        means, n = sums.means, sums.n
        if design.independent:
            p = _each_table(lambda right, n: fisher(right[0], n[0], right[1], n[1]), sums)
            interval = newcombe(means[:, 0], n[:, 0], means[:, 1], n[:, 1])
        else:
            p, interval = cluster_p(sums), cluster_interval(sums)
        naive = _wald(means[:, 0] - means[:, 1], (np.maximum(sums.squares / n - means**2, 0) / n).sum(axis=1))
        yield f"Two categories: {measure}", _rejects(p), _rejects(_chi_square_p(sums))
        yield "Two categories: interval", _covers(interval, rate * (1 - kept)), _covers(naive, rate * (1 - kept))


def paired(design: Design, items: int, rate: float, draws: int, rng: np.random.Generator) -> Found:
    """The runs score alike on half of the clusters. With raters, people stand against a model."""
    layout = design.layout(items, 2)
    a, b = (design.scores(layout, rate, draws, rng) for _ in range(2))
    if design.rated:
        b = (rng.random((draws, items)) < rate).astype(float)[:, layout.item]
    else:
        b = np.where((rng.random((draws, layout.cluster.max() + 1)) < 0.5)[:, layout.cluster], a, b)
    for measure, kept in (("level", 1), ("power", KEPT)):
        lowered = b * (rng.random((draws, items)) < kept)[:, layout.item]
        summary, p = paired_draws(design, layout, a, lowered)
        rows = a - lowered
        mean, n = rows.mean(axis=1), rows.shape[1]
        naive_p = chdtrc(1, ratio(n * mean**2, (rows**2).mean(axis=1)))
        truth = rate * (1 - kept)
        yield f"Two runs: {measure}", _rejects(p), _rejects(naive_p)
        yield (
            "Two runs: interval",
            _covers(summary.interval(), truth),
            _covers(_wald(mean, rows.var(axis=1) / n), truth),
        )
        if truth:  # a true gap as large as the margin is the hardest null for a test of equivalence
            naive_p = ndtr(ratio(np.abs(mean) - truth, np.sqrt(np.maximum(rows.var(axis=1), 1e-12) / n)))
            yield "Equivalence: level", _rejects(summary.equivalence_p(truth)), _rejects(naive_p)


def paired_draws(design: Design, layout: Layout, a: Floats, b: Floats) -> tuple[Differences, Floats]:
    differences = _totals(a - b, layout.item) / design.answers
    if design.independent:
        only_a, only_b = (differences > 0).sum(axis=1), (differences < 0).sum(axis=1)
        return Differences.of_counts(only_a, only_b, differences.shape[1]), mcnemar_mid_p(only_a, only_b)
    raters = Raters.none()
    if layout.rater is not None:
        raters = Raters.stacked(
            [Raters.of(layout.rater, layout.cluster, (each - each.mean()) / len(each)) for each in a]
        )
    whole_a, whole_b = ((_totals(each, layout.item) % design.answers == 0).all(axis=1) for each in (a, b))
    starts = np.flatnonzero(np.diff(layout.cluster[:: design.answers], prepend=-1))
    return by_cluster(differences, starts, raters, whole_a != whole_b)


def _lowered(design: Design, scores: Floats, kept: Floats, rng: np.random.Generator) -> Floats:
    return scores * kept if design.partial else scores * (rng.random(scores.shape) < kept)


def simulate(
    draws: int,
    designs: tuple[Design, ...] = DESIGNS,
    items: tuple[int, ...] = ITEMS,
    questions: tuple[Callable[..., Found], ...] = (accuracy, categories, contrast, paired),
) -> pd.DataFrame:
    """A row for each measure, design, number of items and accuracy."""
    rng = np.random.default_rng(1)
    rows = [
        dataclasses.asdict(design) | {"items": n, "accuracy": rate, "measure": measure, "ours": ours, "naive": naive}
        for question, design, n, rate in itertools.product(questions, designs, items, ACCURACIES)
        for measure, ours, naive in question(design, n, rate, draws, rng)
    ]
    return pd.DataFrame(rows)


def misses(cells: pd.DataFrame, draws: int) -> pd.DataFrame:
    covering, testing = cells["measure"].str.endswith("interval"), cells["measure"].str.endswith("level")
    average = cells.groupby(["measure", "family"])["ours"].transform("mean")

    def slack(rate: float) -> float:
        return 2 * (rate * (1 - rate) / draws) ** 0.5

    short = (cells["ours"] < WORST_COVERAGE - slack(WORST_COVERAGE)) | (average < MEAN_COVERAGE)
    return cells[(covering & short) | (testing & (cells["ours"] > WORST_LEVEL + slack(WORST_LEVEL)))]


def markdown(cells: pd.DataFrame, kind: str, summary: Callable[[pd.Series], str]) -> str:
    """Designs by questions; a cell is ours, with the naive method in brackets."""
    own = cells[cells["measure"].str.endswith(kind)]
    questions = list(dict.fromkeys(own["measure"]))
    lines = [["Design", *(each.partition(":")[0] for each in questions)], ["---"] * (len(questions) + 1)]
    for family, rows in own.groupby("family", sort=False):
        parts = [rows[rows["measure"] == each] for each in questions]
        lines.append(
            [str(family), *(f"{summary(p['ours'])} ({summary(p['naive'])})" if len(p) else "–" for p in parts)]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def report(description: str | None, simulation: Callable[[int], pd.DataFrame], draws: int) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=draws)
    parser.add_argument("--cells", action="store_true", help="print every cell as CSV, not the summary")
    arguments = parser.parse_args()
    cells = simulation(arguments.draws)
    if arguments.cells:
        print(cells.to_csv(index=False), end="")
        return
    print("Coverage in %, mean / worst\n")
    print(markdown(cells, "interval", lambda rates: f"{100 * rates.mean():.1f} / {100 * rates.min():.1f}"))
    print("\nTrue nulls rejected in %, worst\n")
    print(markdown(cells, "level", lambda rates: f"{100 * rates.max():.1f}"))
    if cells["measure"].str.endswith("power").any():
        print("\nTrue gaps found in %, with 378 items at an accuracy of 0.5\n")
        large = cells[(cells["items"] == ITEMS[-1]) & (cells["accuracy"] == 0.5)]
        print(markdown(large, "power", lambda rates: f"{100 * rates.mean():.0f}"))
    if len(missed := misses(cells, arguments.draws)):
        raise SystemExit(f"\nTargets missed:\n{missed.to_string(index=False)}")


if __name__ == "__main__":
    report(__doc__, simulate, 4000)
