import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.inter_rater import cohens_kappa

from evalsight.stats.kappa import kappa, kappa_interval, kappa_variance


@given(st.lists(st.integers(1, 200), min_size=4, max_size=4).map(np.array))
def test_kappa_and_its_variance_match_statsmodels(counts):
    expected = cohens_kappa(counts.reshape(2, 2))
    assert (kappa(counts), kappa_variance(counts)) == pytest.approx((expected.kappa, expected.var_kappa), abs=1e-9)


@pytest.mark.parametrize(("n", "rate"), [(24, 0.5), (100, 0.05), (100, 0.9), (378, 0.05)])
@pytest.mark.parametrize("truth", [0.3, 0.7, 0.9])
def test_the_interval_covers(n, rate, truth):
    apart = rate * (1 - rate) * (1 - truth)
    counts = np.random.default_rng(0).multinomial(n, [rate - apart, apart, apart, 1 - rate - apart], 300)
    tables, times = np.unique(counts, axis=0, return_counts=True)
    low, high = kappa_interval(tables, n)
    assert np.average((low <= truth) & (truth <= high), weights=times) > 0.9


def test_judges_who_accept_everything_have_no_kappa():
    assert np.isnan([kappa([[9, 0, 0, 0]]), *kappa_interval([[9, 0, 0, 0]], 9)]).all()
