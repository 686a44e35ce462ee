"""Do groups of independent right-or-wrong items differ?"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .intervals import Floats, floats, ratio
from .resampling import resampled_p


@dataclass(frozen=True)
class Test:
    """A p value and the name of its test; where p is undefined, the reason."""

    __test__ = False  # the name would make pytest collect it

    p: float
    name: str


@dataclass(frozen=True)
class Pearson:
    chi2: float
    df: int
    p: float
    cramers_v: float
    residuals: Floats  # adjusted, of each group's right answers
    least_expected: float


def chi2_tail(statistic: float, df: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic))


def pearson(correct: ArrayLike, n: ArrayLike) -> Pearson:
    """Pearson's chi-square on groups x (right, wrong), with no continuity correction."""
    correct, n = floats(correct), floats(n)
    total, df = n.sum(), len(n) - 1
    rate = correct.sum() / total
    scale = n * rate * (1 - rate)
    chi2 = float(ratio((correct - n * rate) ** 2, scale).sum()) if df else math.nan
    residuals = ratio(correct - n * rate, np.sqrt(scale * (1 - n / total)))
    return Pearson(chi2, df, chi2_tail(chi2, df), math.sqrt(chi2 / total), residuals, n.min() * min(rate, 1 - rate))


def fisher(correct_a: int, n_a: int, correct_b: int, n_b: int) -> float:
    """Fisher's exact test, two-sided: the probability of all tables no likelier than this one."""
    from scipy.special import gammaln

    right = correct_a + correct_b
    a = np.arange(max(0, right - n_b), min(right, n_a) + 1)
    logs = -(gammaln(a + 1) + gammaln(n_a - a + 1) + gammaln(right - a + 1) + gammaln(n_b - right + a + 1))
    weights = np.exp(logs - logs.max())
    return min(float(weights[logs <= logs[correct_a - a[0]] + 1e-7].sum() / weights.sum()), 1.0)


def count_test(correct: ArrayLike, n: ArrayLike) -> Test:
    """Chi-square where every expected count is at least 5; else Fisher for two groups, Monte Carlo for more."""
    right, sizes = np.rint(floats(correct)).astype(np.int64), np.asarray(n, dtype=np.int64)
    table = pearson(right, sizes)
    if math.isnan(table.chi2):
        return Test(math.nan, "undefined: every answer has the same score" if table.df else "undefined: one group")
    if table.least_expected >= 5:
        return Test(table.p, "chi-square")
    if len(sizes) == 2:
        return Test(fisher(right[0], sizes[0], right[1], sizes[1]), "Fisher exact")

    # With the margins fixed, chi-square rises with this sum.
    def draw(rng: np.random.Generator, size: int) -> Floats:
        return (rng.multivariate_hypergeometric(sizes, int(right.sum()), size) ** 2 / sizes).sum(axis=1)

    expected = right.sum() ** 2 / sizes.sum()
    p = resampled_p(float((right**2 / sizes).sum() - expected), lambda *args: draw(*args) - expected, len(sizes))
    return Test(p, "Monte Carlo chi-square")
