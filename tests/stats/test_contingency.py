import itertools
import math

import numpy as np
import pytest
import scipy.stats
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import Table

from evalsight.stats.contingency import count_test, fisher, pearson

group = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(group, group)
def test_fisher_matches_scipy(a, b):
    expected = scipy.stats.fisher_exact([[a[0], a[1] - a[0]], [b[0], b[1] - b[0]]]).pvalue
    assert fisher(*a, *b) == pytest.approx(expected, rel=1e-6)


@given(st.lists(group, min_size=2, max_size=6))
def test_chi_square_matches_scipy_and_statsmodels(groups):
    right, n = np.array(groups).T
    assume(0 < right.sum() < n.sum())
    table, ours = np.column_stack([right, n - right]), pearson(right, n)
    expected = scipy.stats.chi2_contingency(table, correction=False)
    assert (ours.chi2, ours.df, ours.p) == pytest.approx((expected.statistic, expected.dof, expected.pvalue), abs=1e-7)
    assert ours.cramers_v == pytest.approx(scipy.stats.contingency.association(table), abs=1e-7)
    assert ours.residuals == pytest.approx(Table(table, shift_zeros=False).standardized_resids[:, 0], abs=1e-7)


def test_small_expected_counts_get_monte_carlo_close_to_full_enumeration():
    right, n = (4, 1, 0), (5, 6, 4)
    tables = [each for each in itertools.product(*(range(size + 1) for size in n)) if sum(each) == sum(right)]
    extreme = [each for each in tables if pearson(each, n).chi2 >= pearson(right, n).chi2 - 1e-9]
    exact = sum(math.prod(map(math.comb, n, each)) for each in extreme) / math.comb(sum(n), sum(right))
    test = count_test(right, n)
    assert (test.name, test.p) == ("Monte Carlo chi-square", pytest.approx(exact, abs=0.006))
    assert count_test(right, n) == test


def test_no_variance_is_undefined_with_its_reason():
    test = count_test([0, 0], [10, 12])
    assert math.isnan(test.p)
    assert "same score" in test.name
