import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evalsight.stats.reversals import LEVEL, reversals
from evalsight.stats.slice_search import Search
from evalsight.stats.slices import Marks, fisher_less


def marks_of(scores, cluster=None, repeats=1):
    total = np.asarray(scores, float) * repeats
    cluster = np.arange(len(total)) if cluster is None else cluster
    return Marks(total, np.full(total.shape, float(repeats)), total.sum(axis=0), cluster)


@given(*[st.integers(0, 400)] * 4)
def test_fisher_agrees_with_scipy(a, b, c, d):
    b, d = b + 1, d + 1
    lower = a * (c + d) < c * (a + b)
    expected = stats.fisher_exact([[a, b], [c, d]], alternative="less").pvalue if lower else 1
    assert fisher_less([a], [a + b], [c], [c + d]).item() == pytest.approx(expected, rel=1e-8)


def test_copies_of_a_reply_or_an_item_add_no_evidence():
    scores, members = np.random.default_rng(0).random((400, 2)) < 0.6, np.arange(100)
    alone = marks_of(scores).split([members])
    assert alone.effective_n[:, 0, 0].tolist() == [100, 300]
    assert marks_of(scores, repeats=5).split([members]).effective_n == pytest.approx(alone.effective_n)
    copied = marks_of(np.repeat(scores, 4, axis=0), np.arange(1600) // 4).split([np.arange(400)])
    assert copied.effective_n == pytest.approx(alone.effective_n)


@given(st.integers(0, 10_000))
def test_a_gap_varies_at_least_as_much_as_its_sandwich_says(seed):
    rng = np.random.default_rng(seed)
    cluster, inside = np.arange(600) // 3, rng.random(600) < 0.4
    leaning = rng.choice([-0.4, 0.4], 200)[cluster] * np.where(inside, 1, rng.choice([-1, 1]))
    scores = rng.random(600) < 0.5 + leaning
    split = marks_of(scores[:, None], cluster).split([np.arange(50), np.flatnonzero(inside)])
    rate, size = split.rate[:, 1, 0], split.effective_n[:, 1, 0]
    assert rate == pytest.approx([scores[inside].mean(), scores[~inside].mean()])
    errors = np.where(inside, (scores - rate[0]) / inside.sum(), (rate[1] - scores) / (~inside).sum())
    assert (rate * (1 - rate) / size).sum() >= (np.bincount(cluster, errors) ** 2).sum() - 1e-12


@pytest.mark.parametrize("per_picture", [1, 5])
def test_noise_seldom_gives_a_finding(per_picture):
    rng, alarms = np.random.default_rng(1), 0
    cluster = np.arange(1000) // per_picture
    slices = [np.flatnonzero(cluster % size == each) for size in (3, 7, 11) for each in range(size)]
    for _ in range(100):
        chance = rng.beta(1.2, 0.6, (cluster[-1] + 1, 3))[cluster]
        search = Search(marks_of(rng.random((1000, 3)) < chance, cluster), slices, [1] * len(slices))
        alarms += bool(search.significant(search.family))
    assert alarms <= 5


@pytest.mark.parametrize("missing", [0, 0.2])
def test_a_swap_gets_the_larger_of_two_mid_p_values_on_shared_items(missing):
    rng, inside = np.random.default_rng(4), np.arange(600) < 150
    scores = rng.random((600, 2)) < np.where(inside[:, None], [0.8, 0.4], [0.5, 0.7])
    n = (rng.random((600, 2)) >= missing) * 1.0
    tests, (swap,) = Marks(scores * n, n, (scores * n).sum(axis=0), np.arange(600)).swaps(np.arange(150))
    sides, p = [scores[side & n.all(axis=1)] for side in (inside, ~inside)], []
    for a, b in (side.T for side in sides):
        least, split = min((a > b).sum(), (a < b).sum()), stats.binom((a != b).sum(), 0.5)
        p.append(2 * split.cdf(least) - split.pmf(least))
    assert (tests, swap.winner, swap.items) == (1, 0, len(sides[0]))
    assert swap.p == pytest.approx(max(p), rel=1e-6, abs=0)
    assert swap.rates == pytest.approx(np.concatenate([side.mean(axis=0) for side in sides]))


def test_a_planted_deficit_is_found_among_500_tests():
    rng, hits = np.random.default_rng(2), 0
    slices = [np.arange(100), *(np.sort(rng.choice(3000, 100, replace=False)) for _ in range(499))]
    for _ in range(50):
        scores = rng.random(3000) < np.where(np.arange(3000) < 100, 0.35, 0.6)
        search = Search(marks_of(scores[:, None]), slices, [1] * 500)
        hits += [each.slice for each in search.distinct(search.significant(search.family), 1)] == [0]
    assert search.family.weak == 500
    assert hits >= 40


def test_reversals_are_as_many_as_chance_says_and_a_hard_item_is_none():
    rng, runs = np.random.default_rng(3), np.full(40_000, 6)
    chance = 1 / (1 + np.exp(rng.normal(0, 1.5, 40_000) - [[0.4], [-0.4]]))
    strong, weak = rng.binomial(6, chance)
    strong[:2], weak[:2] = 0, (6, 0)
    flagged, expected = reversals(strong, runs, weak, runs)
    assert flagged[:2].tolist() == [True, False]
    assert abs(flagged.sum() - 1 - expected) < 3 * expected**0.5 < expected < LEVEL * 40_000
