import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from evalsight.stats.binning import tied_bins
from evalsight.stats.correlation import correlation, noise_ceiling, rest_means
from evalsight.stats.logistic import odds_ratio, trend_test, within_slope
from evalsight.stats.observers import gap_difference, mean_kappa
from evalsight.stats.sandwich import Spread, effective_df, two_source


def draw(rng, logits):
    return (rng.random(np.shape(logits)) < 1 / (1 + np.exp(-logits))).astype(float)


@given(st.integers(0, 10_000))
def test_odds_ratio_on_counts_is_that_of_statsmodels_on_rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 12, 150).astype(float)
    y = draw(rng, rng.normal() + rng.normal(0, 0.3) * (x - 6))
    values, place = np.unique(x, return_inverse=True)
    ours = odds_ratio(values, np.bincount(place, y), np.bincount(place))
    theirs = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    expected = [*np.exp([theirs.params[1], *theirs.conf_int()[1]]), theirs.pvalues[1]]
    assert [ours.value, ours.low, ours.high, ours.p] == pytest.approx(expected, rel=1e-5)


def test_clustered_odds_ratio_is_that_of_statsmodels_with_a_little_more_room():
    rng, cluster = np.random.default_rng(1), np.repeat(np.arange(40), 8)
    x = rng.normal(size=40)[cluster] + rng.normal(0, 0.3, 320)
    y = draw(rng, 0.5 * x + rng.normal(0, 1.5, 40)[cluster])
    settings = {"groups": cluster, "use_correction": False}
    theirs = sm.Logit(y, sm.add_constant(x)).fit(disp=0, cov_type="cluster", cov_kwds=settings)
    half = theirs.bse[1] * np.sqrt(40 / 39) * stats.t.ppf(0.975, 39)
    ours = odds_ratio(x, y, np.ones(320), cluster)
    assert np.log([ours.low, ours.high]).mean() == pytest.approx(theirs.params[1])
    assert half < np.log(ours.high / ours.value) < 1.15 * half


@pytest.mark.parametrize(
    ("x", "y", "why"),
    [([1, 2, 2, 3], [0, 0, 1, 1], "overlap"), ([1, 1], [0, 1], "never varies"), ([1, 2], [1, 1], "same score")],
)
def test_an_odds_ratio_that_does_not_exist_says_why(x, y, why):
    found = odds_ratio(x, y, np.ones(len(x)))
    assert np.isnan(found.value)
    assert why in found.why


def test_trend_is_cochran_and_armitage():
    right, n, place = np.array([10, 14, 19, 22]), np.full(4, 30), np.arange(1, 5)
    rate = right.sum() / n.sum()
    z = (place @ (right - n * rate)) / np.sqrt(rate * (1 - rate) * (n @ place**2 - (n @ place) ** 2 / n.sum()))
    found = trend_test(np.repeat(place, n), np.concatenate([np.arange(30) < each for each in right]))
    assert (found.value, found.p) == pytest.approx((z, 2 * stats.norm.sf(z)))


def test_within_slope_is_the_fixed_effects_slope():
    rng, item = np.random.default_rng(2), np.repeat(np.arange(30), 4)
    x = rng.normal(size=120)
    y = draw(rng, -x)
    centred = x - np.bincount(item, x)[item] / 4
    found = within_slope(np.bincount(item, centred * y), np.bincount(item, centred**2), np.arange(30))
    assert found.value == pytest.approx(sm.OLS(y, np.column_stack([x, np.eye(30)[item]])).fit().params[0])


@given(st.integers(0, 10_000))
def test_correlations_are_those_of_scipy(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 7, 60) / 6
    y = draw(rng, 2 * x - 1)
    ours, theirs = correlation(x, y, np.arange(60)), stats.pearsonr(x, y)
    assert (ours.value, ours.p, ours.low, ours.high) == pytest.approx((*theirs, *theirs.confidence_interval()))
    ranked = correlation(x, y, ranked=True)
    assert (ranked.value, ranked.p) == pytest.approx(tuple(stats.spearmanr(x, y)))


def test_copies_of_a_picture_add_no_certainty():
    x, y = np.random.default_rng(3).normal(size=(2, 50))
    once, copied = correlation(x, y), correlation(np.tile(x, 5), np.tile(y, 5), np.tile(np.arange(50), 5))
    assert copied.high - copied.low >= once.high - once.low


def test_the_ceiling_is_the_correlation_of_true_with_measured_difficulty():
    rng = np.random.default_rng(4)
    truth, item, rater = rng.random(2000), np.repeat(np.arange(2000), 6), np.tile(np.arange(6), 2000)
    score = (rng.random(12_000) < truth[item]).astype(float)
    assert noise_ceiling(item, rater, score) == pytest.approx(
        np.corrcoef(truth, np.bincount(item, score))[0, 1], abs=0.02
    )
    assert np.isnan(noise_ceiling(np.arange(9), np.zeros(9), np.arange(9) % 2))


def test_rest_means():
    assert rest_means(np.array([0, 0, 0, 1]), np.array([1.0, 0, 1, 1])) == pytest.approx(
        [0.5, 1, 0.5, np.nan], nan_ok=True
    )


def test_error_consistency_is_the_mean_of_cohens_kappas():
    rng = np.random.default_rng(5)
    answers = draw(rng, rng.normal(0, 1.5, 80) + rng.normal(size=(5, 1)))
    kappas = [cohens_kappa(stats.contingency.crosstab(answers[0], each).count).kappa for each in answers[1:]]
    rater = np.repeat(np.arange(4), 80)
    found = mean_kappa(np.tile(answers[0], 4), answers[1:].ravel(), rater, np.tile(np.arange(80), 4), [rater])
    assert found.value == pytest.approx(np.mean(kappas))
    assert found.low < found.value < found.high


def test_equal_gaps_are_rarely_called_different():
    """People of unequal skill answer different items, and both they and the model find one group harder."""
    rng, item = np.random.default_rng(6), np.repeat(np.arange(120), 5)
    first, rejected = np.arange(120) < 30, []
    for _ in range(400):
        chance = rng.uniform(0.3, 0.7, 120) - 0.1 * first
        rater = np.where(first[item], rng.integers(0, 15, 600), rng.integers(15, 60, 600))
        people = rng.random(600) < chance[item] + rng.uniform(-0.2, 0.2, 60)[rater]
        lead = (rng.random(120) < chance)[item] * 1.0 - people
        rejected.append(gap_difference(lead, np.full(600, 0.2), first[item], item, rater).p < 0.05)
    assert 0.01 < np.mean(rejected) < 0.07


@given(st.lists(st.integers(1, 50), min_size=1), st.integers(2, 9))
def test_bins_rise_without_gaps(sizes, bins):
    found = tied_bins(sizes, bins)
    assert found[0] == 0
    assert found[-1] < bins
    assert all(b - a in (0, 1) for a, b in itertools.pairwise(found))


def test_a_few_raters_cost_only_as_much_as_they_vary():
    pictures = Spread(1.0, 200)
    steady, loud = (two_source(2.5, pictures, Spread(variance, 2), 0) for variance in (1e-9, 1.0))
    assert (steady.high, steady.p) == pytest.approx((pictures.around(2.5).high, pictures.around(2.5).p), rel=1e-4)
    assert loud.high - 2.5 == pytest.approx(np.hypot(*stats.t.ppf(0.975, [200, 2])))
    assert two_source(loud.high - 2.5, pictures, Spread(1.0, 2), 0).p == pytest.approx(0.05)


def test_a_few_heavy_clusters_leave_few_degrees_of_freedom():
    assert effective_df(np.resize([1.0, -1], 100), np.arange(100)) == 99
    assert effective_df(np.r_[5, -5, np.zeros(98)], np.arange(100)) == pytest.approx(4, abs=0.1)
