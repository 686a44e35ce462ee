import itertools

import numpy as np
import pandas as pd
import pytest
from making import results, write
from scipy import stats

from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import (
    error_consistency,
    human_bins,
    human_difficulty,
    human_gap,
    human_profile,
    humans,
    learning,
    surprises,
)
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.scope import Scope

RNG = np.random.default_rng(8)
EASE = RNG.random(60)
PEOPLE = (RNG.random((5, 60)) < EASE).astype(int)
MODEL = (RNG.random(60) < EASE).astype(int)
ORDER = np.array([RNG.permutation(60) + 1 for _ in PEOPLE])
ACCURACY, FIRST = PEOPLE.mean(axis=0), np.arange(60) < 25


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """People in a plain table, and a model that answered one more item, in another order."""
    folder = tmp_path_factory.mktemp("people")
    rows = [
        {
            "id": f"q{i}",
            "rater": f"person {r}",
            "correct": PEOPLE[r, i],
            "Trial": ORDER[r, i],
            "rt_ms": 9000 - 9 * ORDER[r, i],
        }
        for r, i in itertools.product(range(5), range(60))
    ]
    write(folder / "people.csv", pd.DataFrame(rows).to_csv(index=False))
    write(folder / "net.jsonl", results([*MODEL.tolist(), 1], category=["x"] * 25 + ["y"] * 36)[::-1])
    return open_study(folder)


def test_people_stay_the_reference_when_filtered_out(study):
    result = humans(study, model="net")
    (row,) = result.table.to_dict("records")
    assert (row["n"], row["r"], row["p"]) == pytest.approx((60, *stats.pearsonr(MODEL, ACCURACY)))
    rest = (PEOPLE.sum(axis=0) - PEOPLE) / 4
    assert row["person_r"] == pytest.approx(np.corrcoef(PEOPLE.ravel(), rest.ravel())[0, 1])
    assert row["person_r"] < row["ceiling"] < 1
    assert "1 item" in " ".join(result.notes)


def test_correlation_by_group(study):
    expected = [stats.pearsonr(MODEL[rows], ACCURACY[rows])[0] for rows in (FIRST, ~FIRST)]
    assert humans(study, by="category").table["r"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("analysis", [humans, human_bins, error_consistency, human_gap, human_profile, surprises])
def test_people_alone_leave_nothing_to_set_beside_them(study, analysis):
    assert analysis(study, model="humans").table.empty


def test_bins_keep_ties_and_lead_to_their_items(study):
    table = human_bins(study, bins=4).table
    assert table["n"].sum() == 60
    for row in table.itertuples():
        inside = np.flatnonzero((row.least - 1e-9 <= ACCURACY) & (row.most + 1e-9 >= ACCURACY))
        assert (row.n, row.accuracy) == pytest.approx((len(inside), MODEL[inside].mean()))
        found = find_items(
            Scope(study, Selection(model=("net",))), ItemFilter(people=(100 * row.least, 100 * row.most))
        )
        assert set(found["id"]) == {f"q{i}" for i in inside}


def test_consistency_between_people(study):
    def kappa(a, b):
        chance = a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean())
        return ((a == b).mean() - chance) / (1 - chance)

    (row,) = error_consistency(study).table.to_dict("records")
    assert row["kappa"] == pytest.approx(np.mean([kappa(MODEL, each) for each in PEOPLE]))
    assert row["people_kappa"] == pytest.approx(np.mean([kappa(*pair) for pair in itertools.combinations(PEOPLE, 2)]))


def test_the_gap_is_a_difference_of_differences(study):
    (row,) = human_gap(study).table.to_dict("records")
    lead = MODEL - ACCURACY
    assert row["difference"] == pytest.approx(lead[FIRST].mean() - lead[~FIRST].mean())
    assert row["difference"] == pytest.approx(row["model_gap"] - row["people_gap"])
    assert row["p"] >= stats.ttest_ind(lead[FIRST], lead[~FIRST], equal_var=False).pvalue - 0.01


def test_solved_by_anyone(study):
    result = human_difficulty(study)
    assert result.table.loc[0, ["solved", "by_all"]].tolist() == [(ACCURACY > 0).sum(), (ACCURACY == 1).sum()]
    assert result.extras["bins"].frame["items"].tolist() == np.unique(ACCURACY, return_counts=True)[1].tolist()


def test_surprises_are_what_browse_opens(study):
    items = surprises(study, easy=60).extras["items"].frame
    expected = {f"q{i}" for i in np.flatnonzero((ACCURACY >= 0.6) & (MODEL == 0))}
    assert set(items.loc[items["passed"] == 0, "id"]) == expected != set()
    assert set(find_items(Scope(study, Selection()), ItemFilter(people=(60, 100), solved=(0, 0)))["id"]) == expected


def test_learning_from_a_plain_table(study):
    result = learning(study, first=10)
    kept = ORDER <= 10
    assert result.table.loc[0, "trend_z"] == pytest.approx(stats.pearsonr(ORDER[kept], PEOPLE[kept])[0] * 50**0.5)
    assert result.extras["trials"].frame["time"].tolist() == pytest.approx(
        [9 - 0.009 * place for place in range(1, 11)]
    )
    assert "250 answers" in result.notes[0]


def test_the_first_trials_of_a_session_that_starts_at_zero(tmp_path):
    rows = [
        {"id": f"q{i}", "rater": f"person {r}", "correct": int(PEOPLE[r, i]), "trial_index": int(ORDER[r, i]) - 1}
        for r, i in itertools.product(range(5), range(60))
    ]
    assert learning(open_study(write(tmp_path / "people.jsonl", rows)), first=10).table["n"].tolist() == [50]


def test_profiles_need_no_shared_pictures(tmp_path):
    right = {"subject-01": [9, 8, 6, 5, 2], "net": [10, 6, 5, 1, 1]}
    for observer, counts in right.items():
        trials = [
            f"{observer},{'cat' if i < each else 'dog'},cat,{level},{observer}-{level}-{i}.png\n"
            for level, each in enumerate(counts)
            for i in range(10)
        ]
        write(
            tmp_path / f"noise_{observer}.csv", "subj,object_response,category,condition,imagename\n" + "".join(trials)
        )
    study = open_study(tmp_path)
    assert humans(study).table.empty
    assert human_profile(study, over="conditions").table["r"].tolist() == pytest.approx(
        [stats.pearsonr(*right.values())[0]]
    )
