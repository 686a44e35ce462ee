import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import results, write
from scipy.optimize import minimize_scalar
from scipy.stats import binomtest

from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import audit
from evalsight.queries.reviews.auditing import as_judged, draw_sample, drawn, sampled, to_label
from evalsight.queries.reviews.reviewing import set_label, set_verdict
from evalsight.queries.scope import Scope
from evalsight.stats.audit import corrected, tango
from evalsight.stats.intervals import Z

SIZE = 120
TRUTH = np.arange(SIZE) % 5 < 3
JUDGES = {"kind": TRUTH | (np.arange(SIZE) % 3 == 0), "harsh": TRUTH & (np.arange(SIZE) % 4 > 0)}


def written(folder, size=SIZE, **columns):
    verdicts = [{name: bool(each[i]) for name, each in JUDGES.items()} for i in range(size)]
    return open_study(write(folder / "a.jsonl", results(verdicts, category=["x", "y"] * size, **columns)))


def drew(study, size, seed=0):
    """The responses that wait, which are also the rows' numbers."""
    scope = Scope(study, Selection())
    draw_sample(scope, size, seed)
    return to_label(sampled(as_judged(scope)))["response"].tolist()


def label(study, responses):
    for each in responses:
        set_label(study, each, "right" if TRUTH[each] else "wrong")


def test_the_correction_and_each_judges_rates(tmp_path):
    study = written(tmp_path)
    picked = drew(study, 30)
    assert audit(study).table.empty
    label(study, picked)
    for rule, verdicts in (JUDGES | {"any": JUDGES["kind"], "mean": np.mean([*JUDGES.values()], axis=0)}).items():
        expected = verdicts.mean() + TRUTH[picked].mean() - verdicts[picked].mean()
        assert audit(study, judge=rule).table["corrected"].item() == pytest.approx(expected)
    for row in audit(study).part("judges").frame.to_dict("records"):
        said, true = JUDGES[row["judge"]][picked], TRUTH[picked]
        assert (row["sensitivity"], row["specificity"]) == pytest.approx((said[true].mean(), 1 - said[~true].mean()))
    even = [each for each in picked if each % 2 == 0]
    expected = JUDGES["kind"][::2].mean() + TRUTH[even].mean() - JUDGES["kind"][even].mean()
    assert audit(study, where={"category": "x"}).table["corrected"].item() == pytest.approx(expected)
    assert audit(study, by="category").table["corrected"][0] == pytest.approx(expected)


def test_only_the_sample_counts_and_only_in_its_order(tmp_path):
    study = written(tmp_path)
    picked = drew(study, 30)
    label(study, picked[:10])
    before = audit(study).table
    label(study, [*picked[11:15], *sorted(set(range(SIZE)) - set(picked))[:5]])
    for each in (*picked[:3], 0, 1, 2):
        set_verdict(study, each, "wrong")
    result = audit(study)
    assert result.table.equals(before)
    assert (result.counts.overridden, result.notes[0]) == (0, "Still to label: 16 replies.")
    label(study, picked[10:11])
    assert audit(study).table["labels"].item() == 15


def test_replies_that_cannot_be_told_widen_the_interval(tmp_path):
    study = written(tmp_path)
    picked = drew(study, 20)
    label(study, picked)
    ends = {}
    for value in ("wrong", "right", "unsure"):
        for each in picked[:6]:
            set_label(study, each, value)
        ends[value] = audit(study).table.iloc[0]
    assert (ends["unsure"]["low"], ends["unsure"]["high"]) == pytest.approx(
        (ends["wrong"]["low"], ends["right"]["high"])
    )


def test_a_draw_is_seeded_and_can_be_extended(tmp_path):
    one, two, other = (written(tmp_path / name) for name in "abc")
    drew(two, 10)
    assert drew(one, 25) == drew(two, 15) != drew(other, 25, seed=1)
    assert sorted(drew(one, 1000)) == list(range(SIZE))


@pytest.mark.parametrize("change", ["grown", "rewritten"])
def test_a_sample_of_a_changed_run_is_void_but_its_labels_are_kept(tmp_path, change):
    study = written(tmp_path, SIZE - 2)
    label(study, picked := drew(study, 20))
    texts = [f"reply {i}" + "!" * (i == picked[-1]) for i in range(SIZE)]
    study = written(tmp_path) if change == "grown" else written(tmp_path, SIZE - 2, response=texts)
    result = audit(study)
    assert (result.table.empty, "needs drawing again" in result.notes[0]) == (True, True)
    assert len(drew(study, 20)) <= 2
    assert not drawn(study, None).void


@given(st.integers(0, 20), st.integers(0, 20), st.integers(1, 60))
def test_tangos_limits_are_where_the_score_test_starts_to_reject(up, down, same):
    n = up + down + same
    for shift in map(float, tango(up, down, n)):

        def loss(q, shift=shift):
            return -(up * np.log(q + shift) + down * np.log(q) + same * np.log(1 - 2 * q - shift))

        bounds = (max(0, -shift), (1 - shift) / 2)
        q = minimize_scalar(loss, bounds=bounds, method="bounded", options={"xatol": 1e-12}).x
        assert abs(up - down - n * shift) / np.sqrt(n * (2 * q + shift * (1 - shift))) == pytest.approx(Z, abs=1e-4)


def test_labelling_everything_gives_wilsons_interval_of_the_labels():
    expected = binomtest(55, 100).proportion_ci(method="wilson")
    assert corrected(0.6, 100, 100, 3, 8, 100) == pytest.approx((0.55, expected.low, expected.high))


def test_the_interval_covers_with_few_labels_and_a_good_judge():
    rng = np.random.default_rng(0)
    both, up, down, _ = rng.multinomial(30, [0.588, 0.012, 0.008, 0.392], 2000).T
    _, low, high = corrected((both + down + rng.binomial(2970, 0.596, 2000)) / 3000, 3000, 3000, up, down, 30)
    assert np.mean((low <= 0.6) & (high >= 0.6)) > 0.94
