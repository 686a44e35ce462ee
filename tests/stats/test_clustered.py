import numpy as np
import pytest
import scipy.stats
import statsmodels.api as sm
from statsmodels.stats.proportion import confint_proportions_2indep

from evalsight.stats.clustered import GroupSums, cluster_interval, cluster_p, cluster_residuals
from evalsight.stats.contingency import pearson


def responses(seed, spanning, clusters=400, groups=3):
    rng = np.random.default_rng(seed)
    cluster = np.repeat(np.arange(clusters), rng.integers(2, 8, clusters))
    group = rng.integers(0, groups, len(cluster)) if spanning else cluster % groups
    chance = 0.9 * rng.beta(1, 1, clusters)[cluster] + 0.05 * (group == 0)
    return group, cluster, (rng.random(len(cluster)) < chance).astype(float)


def regression(group, cluster, score):
    return sm.OLS(score, np.eye(group.max() + 1)[group]).fit(cov_type="cluster", cov_kwds={"groups": cluster})


@pytest.mark.parametrize("spanning", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_with_many_clusters_the_statistic_is_close_to_statsmodels_wald(spanning, seed):
    rows = responses(seed, spanning)
    wald = regression(*rows).wald_test([[1, -1, 0], [0, 1, -1]], scalar=True, use_f=False).statistic
    assert 0.8 * wald <= scipy.stats.chi2(2).isf(cluster_p(GroupSums.of(*rows))) <= 1.01 * wald


@pytest.mark.parametrize("spanning", [False, True])
def test_with_many_clusters_the_interval_is_statsmodels(spanning):
    rows = responses(1, spanning, 2000, 2)
    expected = regression(*rows).t_test([1, -1]).conf_int()[0]
    assert cluster_interval(GroupSums.of(*rows)) == pytest.approx(expected, abs=3e-4)


def test_identical_repeats_are_worth_one_answer():
    score, group = np.repeat([1.0, 0, 1, 0], [20, 10, 12, 18]), np.repeat([0, 1], 30)
    sums = GroupSums.of(np.tile(group, 5), np.tile(np.arange(60), 5), np.tile(score, 5))
    assert cluster_interval(sums) == pytest.approx(confint_proportions_2indep(20, 30, 12, 30, method="newcomb"))
    expected = scipy.stats.chi2_contingency([[20, 10], [12, 18]], correction=False).pvalue
    assert cluster_p(sums) == pytest.approx(expected, abs=0.004)


def test_all_pairs_at_once_are_each_pair_alone():
    group, cluster, score = responses(2, True, 60, 4)
    rater = np.arange(len(score)) % 7
    pairs = np.column_stack(np.triu_indices(4, 1))
    together = GroupSums.of(group, cluster, score, rater).among(pairs)
    for pair, p, *interval in zip(pairs, cluster_p(together), *cluster_interval(together), strict=True):
        kept = np.isin(group, pair)
        alone = GroupSums.of(group[kept], cluster[kept], score[kept], rater[kept])
        assert (p, *interval) == pytest.approx((float(cluster_p(alone)), *cluster_interval(alone)))


def test_a_group_with_no_hit_among_rare_hits_is_no_finding():
    score = np.zeros(600)
    score[300::40] = 1
    group = np.where(np.arange(600) < 30, 0, 1)
    assert cluster_p(GroupSums.of(group, np.arange(600) % 290, score)) > 0.2


def test_no_variance_is_undefined():
    assert np.isnan(cluster_p(GroupSums.of([0, 0, 1, 1], [0, 0, 1, 2], np.ones(4))))


@pytest.mark.parametrize("placing", ["nested", "spanning"])
def test_residuals_are_tests_against_the_rest(placing):
    rng, cluster = np.random.default_rng(4), np.repeat(np.arange(60), 6)
    group = (cluster if placing == "nested" else np.arange(360)) % 3
    score = (rng.normal(size=60)[cluster] + rng.normal(size=360) < 0.4 * group).astype(float)
    residuals = cluster_residuals(GroupSums.of(group, cluster, score))
    alone = [float(cluster_p(GroupSums.of(group != each, cluster, score))) for each in range(3)]
    assert 2 * scipy.stats.norm.sf(np.abs(residuals)) == pytest.approx(alone)
    assert residuals[0] < 0 < residuals[2]


def test_residuals_of_independent_items_are_close_to_pearsons():
    group = np.arange(900) % 3
    score = (np.random.default_rng(4).random(900) < 0.4 + 0.05 * group).astype(float)
    expected = pearson(np.bincount(group, score), np.bincount(group)).residuals
    assert cluster_residuals(GroupSums.of(group, np.arange(900), score)) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tiny_group_that_is_all_wrong_gets_about_fishers_p(size):
    score = np.ones(300)
    score[:size] = score[10::13] = 0
    group = np.arange(300) < size
    exact = scipy.stats.fisher_exact([[0, size], [score.sum(), 300 - size - score.sum()]]).pvalue
    assert 0.9 * exact < cluster_p(GroupSums.of(group, np.arange(300) % 290, score)) < 2 * exact


def test_a_tiny_group_hides_no_gap_between_the_others():
    group, score = np.repeat([0, 1, 2], [1, 200, 200]), np.ones(401)
    score[:80] = 0
    assert cluster_p(GroupSums.of(group, np.arange(401) % 390, score)) < 1e-9
