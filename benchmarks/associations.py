"""What `coverage` asks, of the methods for people, judges and reply length. These take one draw at a time.

python -m benchmarks.associations [--draws 2000] [--cells]
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from evalsight.stats.correlation import correlation
from evalsight.stats.intervals import ALPHA, Floats, Moments, Raters, clustered_size, floats
from evalsight.stats.kappa import kappa, kappa_interval, kappa_size, kappa_variance, scaled_influences
from evalsight.stats.logistic import odds_ratio, trend_test, within_slope
from evalsight.stats.observers import FEWEST_ITEMS, gap_difference, mean_kappa
from evalsight.stats.paired import by_cluster
from evalsight.stats.sandwich import Estimate, Spread

from .coverage import Found, report, simulate
from .designs import Design, Indexes, Layout

DESIGNS = (
    Design("Independent items"),
    Design("Clusters of 3 to 10", (3,), 0.7),
    Design("Clusters of 3 to 10", (3, 10, 4, 7, 3), 0.7),
)
_RATERS, _REPEATS, _GROUPS, _PEOPLE = 5, 4, 4, 0.65  # the last is people's accuracy
_SAMPLES, _LARGE = 40, 5_000  # a true value is the mean estimate of so many samples of so many items


@dataclass(frozen=True)
class World:
    """Scores are thresholded normal variables, each with the design's correlation within a cluster."""

    design: Design
    layout: Layout
    accuracy: float
    rng: np.random.Generator

    def normal(self) -> Floats:
        cluster, shared = self.layout.cluster, self.design.correlation
        common = self.rng.normal(0, shared**0.5, cluster[-1] + 1)[cluster]
        return common + self.rng.normal(0, (1 - shared) ** 0.5, len(cluster))

    def scores(self, ease: Floats, weight: float = 0.6) -> Floats:
        return (weight * ease + (1 - weight**2) ** 0.5 * self.normal() < ndtri(self.accuracy)).astype(float)

    def observers(self) -> tuple[Floats, Floats]:
        """A model's scores, and items x raters of people's."""
        ease = self.normal()
        skill = self.rng.normal(0, 0.28, _RATERS) + self.rng.normal(0, 0.2, (_GROUPS, _RATERS))[self.layout.group]
        luck = self.rng.normal(0, 0.722, skill.shape)
        return self.scores(ease), (0.6 * ease[:, None] + skill + luck < ndtri(_PEOPLE)).astype(float)


Both = tuple[Estimate, Estimate]  # ours, and the naive one


def _wald(value: float, variance: float) -> Estimate:
    return Spread(variance).around(value)


def _cells(a: Floats, b: Floats) -> Indexes:
    return (2 * (1 - a) + 1 - b).astype(np.intp)


def _naive_kappa(a: Floats, b: Floats) -> Estimate:
    counts = np.bincount(_cells(a, b), minlength=4)
    return _wald(float(kappa(counts)), float(kappa_variance(counts)))


def _size(scores: Floats, cluster: Indexes) -> Floats:
    s, n = np.bincount(cluster, scores), np.bincount(cluster)
    moments = Moments(*map(floats, (len(n), s @ s, s @ n, n @ n)))
    return clustered_size(floats(scores.mean()), floats(len(scores)), floats(scores @ scores), moments)


def _fisher(r: float, n: int) -> Estimate:
    found = _wald(float(np.arctanh(r * (1 - 1e-12))), 1 / (n - 3))
    return Estimate(r, math.tanh(found.low), math.tanh(found.high), found.p)


def with_people(world: World, ranked: bool = False) -> Both:
    model, people = world.observers()
    ours = correlation(model, people.mean(axis=1), world.layout.cluster, ranked=ranked)
    return ours, _fisher(ours.value, len(model))


def unlike_people(world: World) -> Both:
    """The model finds other items hard than people do."""
    model, people = world.scores(world.normal()), world.observers()[1]
    ours = correlation(model, people.mean(axis=1), world.layout.cluster)
    return ours, _fisher(ours.value, len(model))


def error_consistency(world: World) -> Both:
    model, people = world.observers()
    a, b, rater = np.repeat(model, _RATERS), people.ravel(), np.tile(np.arange(_RATERS), len(model))
    pair = rater * (len(model) >= FEWEST_ITEMS)
    return mean_kappa(a, b, pair, np.repeat(world.layout.cluster, _RATERS), [rater]), _naive_kappa(a, b)


def gap_against_people(world: World) -> Both:
    model, people = world.observers()
    lead, rater = (model[:, None] - people).ravel(), np.tile(np.arange(_RATERS), len(model))
    first, picture = np.repeat(world.layout.group, _RATERS) == 0, np.repeat(world.layout.cluster, _RATERS)
    a, b = lead[first], lead[~first]
    naive = _wald(float(a.mean() - b.mean()), float(a.var() / len(a) + b.var() / len(b)))
    return gap_difference(lead, np.full(len(lead), 1 / _RATERS), first, picture, rater), naive


def judges(world: World) -> Both:
    quality = world.normal()
    a, b = world.scores(quality, 0.93), world.scores(quality, 0.93)
    counts = np.bincount(_cells(a, b), minlength=4)[None]
    size = floats([len(a)])
    if not world.design.independent:
        influence, cluster = scaled_influences(counts)[0][0, _cells(a, b)], world.layout.cluster
        size = kappa_size(counts, floats(influence.mean()), _size(influence, cluster), _size(floats(a == b), cluster))
    low, high = kappa_interval(counts, size)
    return Estimate(float(kappa(counts)[0]), low[0], high[0]), _naive_kappa(a, b)


def odds_per_doubling(world: World) -> Both:
    length, score = world.normal(), world.scores(world.normal())
    ones, picture = np.ones(len(score)), None if world.design.independent else world.layout.cluster
    return odds_ratio(length, score, ones, picture), odds_ratio(length, score, ones)


def within_items(world: World) -> Both:
    """Hard items draw long replies, and length itself does nothing."""
    ease = world.normal()
    length = world.rng.normal(0.5 * ease[:, None], 1, (len(ease), _REPEATS))
    score = (world.rng.normal(0.6 * ease[:, None], 0.8, length.shape) < ndtri(world.accuracy)).astype(float)
    x, y = (each - each.mean(axis=1, keepdims=True) for each in (length, score))
    ours = within_slope((x * y).sum(axis=1), (x * x).sum(axis=1), world.layout.cluster)
    return ours, odds_ratio(length.ravel(), score.ravel(), np.ones(score.size))


def _sessions(world: World) -> tuple[Floats, Floats, Indexes, Indexes]:
    """Each rater has their own order, level and drift, but the mean drift is 0: place, latent value, picture, rater."""
    items, rng = len(world.layout.item), world.rng
    place = rng.permuted(np.tile(np.linspace(-0.5, 0.5, items)[:, None], _RATERS), axis=0)
    own = rng.normal(0, 0.28, _RATERS) + rng.normal(0, 0.3, _RATERS) * place
    latent = 0.6 * world.normal()[:, None] + own + rng.normal(0, 0.745, place.shape)
    return place.ravel(), latent.ravel(), np.repeat(world.layout.cluster, _RATERS), np.tile(np.arange(_RATERS), items)


def learning(world: World) -> Both:
    place, latent, picture, rater = _sessions(world)
    score = floats(latent < ndtri(world.accuracy))
    return odds_ratio(place, score, np.ones(len(score)), picture, rater), trend_test(place, score)


def response_time(world: World) -> Both:
    place, time, picture, rater = _sessions(world)
    ours = correlation(place, time, picture, rater, ranked=True)
    return ours, _fisher(ours.value, len(place))


def self_preference(world: World) -> Both:
    """A judge is as lenient to its own model as to three others, beside one other judge."""

    def leniency() -> Floats:
        quality = world.normal()
        return world.scores(quality - 0.2, 0.93) - world.scores(quality, 0.93)

    gaps = leniency() - (leniency() + leniency() + leniency()) / 3
    starts = np.flatnonzero(np.diff(world.layout.cluster, prepend=-1))
    _, p = by_cluster(gaps[None], starts, Raters.none(), unlike=np.array([True]))
    return Estimate(p=p[0]), _wald(float(gaps.mean()), float(gaps.var() / len(gaps)))


INTERVALS: dict[str, Callable[[World], Both]] = {
    "r with people": with_people,
    "Spearman's ρ": functools.partial(with_people, ranked=True),
    "Error consistency": error_consistency,
    "Judges' κ": judges,
}
TESTS = {
    "r with people": unlike_people,
    "Gap against people": gap_against_people,
    "Learning": learning,
    "Response time": response_time,
    "Self-preference": self_preference,
    "Odds ratio": odds_per_doubling,
    "Within items": within_items,
}


def associations(design: Design, items: int, rate: float, draws: int, rng: np.random.Generator) -> Found:
    """Coverage is of the intervals that are defined; a test that is undefined rejects nothing."""
    world, large = (World(design, design.layout(size, _GROUPS), rate, rng) for size in (items, _LARGE))
    for name, method in INTERVALS.items():
        truth = np.mean([method(large)[0].value for _ in range(_SAMPLES)])
        low, high = _ends(method, world, draws)
        ours, naive = ((low <= truth) & (truth <= high)).sum(axis=0) / np.maximum((low <= high).sum(axis=0), 1)
        yield f"{name}: interval", ours, naive
    for name, method in TESTS.items():
        ours, naive = np.mean([[each.p < ALPHA for each in method(world)] for _ in range(draws)], axis=0)
        yield f"{name}: level", ours, naive


def _ends(method: Callable[[World], Both], world: World, draws: int) -> Floats:
    """(low, high) x draws x (ours, naive)."""
    return np.array([[(each.low, each.high) for each in method(world)] for _ in range(draws)]).transpose(2, 0, 1)


if __name__ == "__main__":
    report(__doc__, lambda draws: simulate(draws, DESIGNS, questions=(associations,)), 2000)
