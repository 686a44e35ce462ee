import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from evalsight.stats.mann_whitney import dominance

SAMPLES = st.lists(st.integers(0, 6), min_size=2, max_size=25)


@given(SAMPLES, SAMPLES)
def test_delta_counts_pairs_and_lies_in_its_interval(a, b):
    found = dominance([*a, *b], [True] * len(a) + [False] * len(b))
    assert found.delta == pytest.approx(np.sign(np.subtract.outer(a, b)).mean())
    assert found.u == mannwhitneyu(a, b).statistic
    assert len({*a, *b}) == 1 or found.test.p == pytest.approx(mannwhitneyu(a, b).pvalue)
    assert math.isnan(found.low) or -1 <= found.low < found.delta < found.high <= 1


def test_the_interval_covers_the_true_delta():
    rng, first = np.random.default_rng(1), np.arange(70) < 30
    true = math.erf(0.6 / 2)  # of two unit normals 0.6 apart
    found = [dominance(rng.normal(0.6 * first), first) for _ in range(400)]
    assert 0.92 <= np.mean([each.low <= true <= each.high for each in found]) <= 0.985


def test_copies_within_a_cluster_add_no_evidence():
    values, first = np.random.default_rng(2).normal(size=40), np.arange(40) < 20
    once = dominance(values, first)
    copied = dominance(np.tile(values, 8), np.tile(first, 8), np.tile(np.arange(40), 8))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))
    assert copied.test.p == pytest.approx(once.test.p, abs=0.03)


def test_what_is_undefined_says_why():
    assert "one group" in dominance([1, 2], [True, True]).test.name
    assert "the same" in dominance([1, 1], [True, False]).test.name


def test_one_ordinary_item_is_no_finding_where_all_clusters_are_alike():
    values, clusters = np.tile([1, 2, 1, 3], 20), np.repeat(np.arange(20), 4)
    assert dominance(values, np.arange(80) == 0, clusters).test.p > 0.2
