"""Simulated evaluations whose true accuracies are known: who answers what, and how their scores hang together."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from evalsight.stats.intervals import Floats

Indexes = NDArray[np.intp]

_RATER_VARIANCES = {"item": 0.35, "rater": 0.08, "rater in group": 0.04}  # on the probit scale, of 1 in all


@dataclass(frozen=True)
class Layout:
    """One entry for each response, in the order of clusters and items."""

    item: Indexes
    cluster: Indexes
    group: Indexes
    rater: Indexes | None


@dataclass(frozen=True)
class Design:
    family: str
    sizes: tuple[int, ...] = (1,)  # items in a cluster, in turn
    correlation: float = 0
    # nested: a cluster lies in one group. lopsided: also, only the first group has clusters. spanning: it lies in many.
    placing: Literal["nested", "lopsided", "spanning"] = "nested"
    answers: int = 1  # to each item: repeats, or raters
    rated: bool = False
    partial: bool = False

    @property
    def independent(self) -> bool:
        return self.sizes == (1,) and self.answers == 1 and not self.partial

    def layout(self, items: int, groups: int) -> Layout:
        item = np.arange(items)
        cluster = np.repeat(item, np.resize(self.sizes, items))[:items]
        group = (item if self.placing == "spanning" else cluster) % groups
        if self.placing == "lopsided":
            group = item * groups // items
            cluster = np.unique(np.where(group == 0, cluster, item + items), return_inverse=True)[1]
        rater = np.tile(np.arange(self.answers), items) if self.rated else None
        item, cluster, group = (np.repeat(each, self.answers) for each in (item, cluster, group))
        return Layout(item, cluster, group, rater)

    def scores(self, layout: Layout, accuracy: float, draws: int, rng: np.random.Generator) -> Floats:
        """Draws x responses, each with the expected score `accuracy`."""
        if layout.rater is not None:
            cell = layout.rater * (layout.group.max() + 1) + layout.group
            units = zip((layout.item, layout.rater, cell), _RATER_VARIANCES.values(), strict=True)
            effects = sum(rng.normal(0, variance**0.5, (draws, unit.max() + 1))[:, unit] for unit, variance in units)
            noise = rng.normal(0, (1 - sum(_RATER_VARIANCES.values())) ** 0.5, (draws, len(cell)))
            return (effects + noise < ndtri(accuracy)).astype(float)
        chance = self._chances(accuracy, (draws, layout.cluster.max() + 1), rng)[:, layout.cluster]
        if self.partial:
            return rng.binomial(4, chance) / 4
        if self.placing == "spanning":  # half of the clusters are easy for one group and hard for another
            cell = layout.cluster * (layout.group.max() + 1) + layout.group
            own = self._chances(accuracy, (draws, cell.max() + 1), rng)[:, cell]
            chance = np.where((rng.random((draws, layout.cluster.max() + 1)) < 0.5)[:, layout.cluster], own, chance)
        return (rng.random(chance.shape) < chance).astype(float)

    def _chances(self, accuracy: float, shape: tuple[int, int], rng: np.random.Generator) -> Floats:
        if not self.correlation:
            return np.full(shape, accuracy)
        weight = 1 / self.correlation - 1
        return rng.beta(accuracy * weight, (1 - accuracy) * weight, shape)


_CLUSTERS = [(sizes, correlation) for sizes in ((3,), (10,), (3, 10, 4, 7, 3)) for correlation in (0.2, 0.7)]
DESIGNS = (
    Design("Independent items"),
    *(Design("Clusters within groups", *each) for each in _CLUSTERS),
    *(Design("Clusters across groups", *each, "spanning") for each in _CLUSTERS),
    *(Design("Clusters in one group only", (size,), 0.7, "lopsided") for size in (3, 10)),
    *(Design("3 or 10 repeats", correlation=each, answers=size) for size, each in ((3, 0.2), (3, 0.7), (10, 0.7))),
    *(Design("3 or 8 crossed raters", answers=size, rated=True) for size in (3, 8)),
    Design("Partial credit", correlation=0.4, partial=True),
)
