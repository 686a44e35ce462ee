import itertools
import math

import numpy as np
import pytest
import scipy.stats
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from evalsight.stats.intervals import Raters, Z
from evalsight.stats.paired import Differences, by_cluster, mcnemar_mid_p
from evalsight.stats.tails import sign_flip_p, two_source_p

ALIKE = np.array([False])


@given(st.integers(0, 400), st.integers(0, 400))
def test_mid_p_matches_the_binomial(only_a, only_b):
    law, least = scipy.stats.binom(only_a + only_b, 0.5), min(only_a, only_b)
    assert mcnemar_mid_p(only_a, only_b) == pytest.approx(2 * law.cdf(least) - law.pmf(least), rel=1e-8)


@given(st.integers(0, 60), st.integers(0, 60), st.integers(30, 200))
def test_the_interval_is_bonett_and_prices(only_a, only_b, rest):
    n = only_a + only_b + rest
    a, b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    half = Z * math.sqrt((a + b - (a - b) ** 2) / (n + 2))
    assert Differences.of_counts(only_a, only_b, n).interval() == pytest.approx((a - b - half, a - b + half))


def test_few_clusters_are_flipped_every_way():
    sums = np.array([3, 0, 1, -1, 2, 0.5, 4, 0])
    totals = [abs(sums @ signs) for signs in itertools.product((1, -1), repeat=len(sums))]
    assert sign_flip_p(sums[None], Raters.none()) == pytest.approx(np.mean(np.array(totals) >= sums.sum()))


def test_many_clusters_are_close_to_scipys_sign_flips():
    sums = np.random.default_rng(2).normal(0.25, 1, 80)
    expected = scipy.stats.permutation_test((sums,), np.sum, permutation_type="samples", rng=1).pvalue
    assert sign_flip_p(sums[None], Raters.none()) == pytest.approx(expected, abs=0.006)


def test_the_effective_size_gives_statsmodels_cluster_robust_interval():
    rng = np.random.default_rng(4)
    cluster = np.repeat(np.arange(300), 5)
    differences = np.clip(np.rint(rng.normal(0.1, 0.5, 300)[cluster] + rng.normal(0, 0.4, 1500)), -1, 1)
    summary, _ = by_cluster(differences[None], np.arange(0, 1500, 5), Raters.none(), ALIKE)
    fit = sm.OLS(differences, np.ones(1500)).fit(cov_type="cluster", cov_kwds={"groups": cluster}, use_t=True)
    assert np.ravel(summary.interval()) == pytest.approx(fit.conf_int()[0], abs=1e-3)


def test_where_raters_hold_all_the_variance_the_test_is_students():
    p = two_source_p(np.array([9.0]), 1, Raters(np.ones(1), np.ones(1), np.array([5.0])))
    assert p == pytest.approx(2 * scipy.stats.t(4).sf(3), rel=1e-4)


def test_the_detectable_gap_and_the_items_needed_have_80_percent_power():
    summary = Differences.of_counts(60, 60, 500)
    for gap, n in ((float(summary.detectable()), 500), (0.02, int(summary.needed(0.02, 500)))):
        shares = [0.12 + gap / 2, 0.12 - gap / 2, 0.76]
        only_a, only_b, _ = np.random.default_rng(0).multinomial(n, shares, 20_000).T
        assert np.mean(mcnemar_mid_p(only_a, only_b) < 0.05) == pytest.approx(0.8, abs=0.015)


def test_equivalence_is_seldom_claimed_of_a_gap_at_the_margin():
    only_a, only_b, _ = np.random.default_rng(0).multinomial(1000, [0.12, 0.07, 0.81], 20_000).T
    assert np.mean(Differences.of_counts(only_a, only_b, 1000).equivalence_p(0.05) < 0.05) == pytest.approx(
        0.05, abs=0.01
    )


def test_equivalence_holds_its_level_on_few_graded_items():
    rng = np.random.default_rng(0)
    a, b = rng.binomial(4, 0.9, (2, 20_000, 24)) / 4
    differences = a - b * (rng.random(b.shape) < 0.7)
    summary, _ = by_cluster(differences, np.arange(24), Raters.none(), np.zeros(20_000, bool))
    assert np.mean(summary.equivalence_p(0.27) < 0.05) < 0.06
