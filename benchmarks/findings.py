"""How often does the search for findings raise a false alarm, and how often does it find a planted deficit?

python -m benchmarks.findings [STUDIES]
"""

import itertools
import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from evalsight.stats.slice_search import Found, Search
from evalsight.stats.slices import LEAST_ITEMS, Marks

ITEMS, DEFICIT = 3000, 0.25


@dataclass(frozen=True)
class Design:
    accuracies: tuple[float, ...]
    facets: tuple[int, ...] = (30, 5, 3)  # their numbers of values. The first has 100 items in each
    repeats: int = 1
    per_picture: int = 1
    shared: float = 0.0  # how much of an item's chance is its picture's, as a correlation
    whole_pictures: bool = True  # a picture's items have the same facets
    partial: bool = False


FOUR = (0.7, 0.65, 0.6, 0.5)
DESIGNS = {
    "one model at 50%": Design((0.5,), (30, 14, 12, 4, 3, 4)),
    "one model at 65%": Design((0.65,), (30, 14, 12, 4, 3, 4)),
    "one model at 90%": Design((0.9,), (30, 14, 12, 4, 3, 4)),
    "two equal models": Design((0.6, 0.6)),
    "four models": Design(FOUR, (30, 2)),
    "four models, partial credit": Design(FOUR, (30, 2), partial=True),
    "four models, 5 repeats": Design(FOUR, (30, 2), repeats=5),
    "5 items a picture, facets cross pictures": Design(FOUR, (30, 2), per_picture=5, shared=0.5, whole_pictures=False),
    "5 items a picture, facets follow pictures": Design(FOUR, (30, 2), per_picture=5, shared=0.5),
    "the same at 95%": Design((0.95,) * 4, (30, 2), per_picture=5, shared=0.5),
    "10 items a picture, 3 repeats, 90%": Design((0.9,) * 4, (30, 2), repeats=3, per_picture=10, shared=0.3),
}


def study(design: Design, rng: np.random.Generator, deficit: float = 0, items: int = ITEMS) -> tuple[Search, list]:
    """Scores that depend on no facet, but for the first model's `deficit` on the first slice."""
    cluster = np.arange(items) // design.per_picture
    unit = cluster if design.whole_pictures else np.arange(items)
    facets = [(rng.permutation(unit[-1] + 1) % values)[unit] for values in design.facets]
    pairs = [a * 100 + b for a, b in itertools.combinations(facets, 2)]
    slices = [
        (members, depth)
        for depth, codes in ((1, facets), (2, pairs))
        for each in codes
        for code in np.flatnonzero(np.bincount(each) >= LEAST_ITEMS)
        if len(members := np.flatnonzero(each == code)) <= items - LEAST_ITEMS
    ]
    rates = np.tile(design.accuracies, (items, 1))
    rates[slices[0][0], 0] -= deficit

    def latent(columns: int) -> np.ndarray:
        picture = rng.normal(size=(cluster[-1] + 1, columns))[cluster]
        return np.sqrt(design.shared) * picture + np.sqrt(1 - design.shared) * rng.normal(size=(items, columns))

    # Of a reply's variance, 40% is the item's for all models, 40% the item's for this model, and 20% luck.
    chance = ndtr((ndtri(rates) + np.sqrt(0.4) * (latent(1) + latent(rates.shape[1]))) / np.sqrt(0.2))
    total = chance if design.partial else rng.binomial(design.repeats, chance).astype(float)
    squares = (total**2 if design.partial else total).sum(axis=0)
    marks = Marks(total, np.full(total.shape, float(design.repeats)), squares, cluster)
    members, depths = zip(*slices, strict=True)
    return Search(marks, members, depths), list(members)


def is_planted(found: Found, slices: list) -> bool:
    """It names the first model, on the planted slice or a part of it."""
    return found.kind == "weak" and found.runs == (0,) and bool(np.isin(slices[found.slice], slices[0]).all())


def rates(design: Design, studies: int, seed: int = 0) -> tuple[int, float, float]:
    """The number of tests, the share of null studies with any finding, and of planted ones that list the deficit."""
    rng, alarms, hits, tests = np.random.default_rng(seed), 0, 0, 0
    for _ in range(studies):
        search, _ = study(design, rng)
        alarms += bool(search.significant(search.family))
        search, slices = study(design, rng, DEFICIT)
        hits += any(is_planted(each, slices) for each in search.distinct(search.significant(search.family), 2))
        tests = search.family.weak + search.family.swaps
    return tests, alarms / studies, hits / studies


if __name__ == "__main__":
    print("| Design | Tests | False alarms | Deficit found |\n|---|--:|--:|--:|")
    for title, each in DESIGNS.items():
        tests, alarms, power = rates(each, int(sys.argv[1]) if sys.argv[1:] else 500)
        print(f"| {title} | {tests:,} | {alarms:.1%} | {power:.0%} |", flush=True)
