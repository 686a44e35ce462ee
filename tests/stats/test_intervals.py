import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint, proportion_effectsize

from evalsight.stats.corrections import adjust
from evalsight.stats.intervals import Moments, detectable_gap, newcombe, wilson

counts = st.integers(1, 2000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(counts)
def test_wilson_matches_statsmodels(count):
    k, n = count
    assert wilson(k / n, n) == pytest.approx(proportion_confint(k, n, method="wilson"), abs=1e-12)


@given(counts, counts)
def test_newcombe_matches_statsmodels(a, b):
    expected = confint_proportions_2indep(*a, *b, method="newcomb")
    assert newcombe(a[0] / a[1], a[1], b[0] / b[1], b[1]) == pytest.approx(expected, abs=1e-9)


def test_no_rows_give_no_interval():
    assert np.isnan(wilson(np.nan, 0)).all()


def test_cluster_variance_matches_statsmodels():
    rng = np.random.default_rng(1)
    cluster = rng.integers(0, 30, 200)
    score = rng.random(200) * (cluster % 3) / 2
    s, n = np.bincount(cluster, score), np.bincount(cluster)
    moments = Moments(np.count_nonzero(n), (s * s).sum(), (s * n).sum(), (n * n).sum())
    fit = sm.OLS(score, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": cluster})
    assert moments.variance(score.mean(), 200) == pytest.approx(fit.bse[0] ** 2)


def test_the_detectable_gap_has_80_percent_power():
    gap = float(detectable_gap(0.5, 100, 150))
    effect = proportion_effectsize(0.5 + gap / 2, 0.5 - gap / 2)
    assert NormalIndPower().power(effect, 100, 0.05, ratio=1.5) == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("bonferroni", "bonferroni"), ("bh", "fdr_bh")])
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_corrections_match_statsmodels_and_pass_over_undefined_tests(ours, theirs, p):
    adjusted = adjust([np.nan, *p], ours)
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multipletests(p, method=theirs, maxiter=0)[1])
