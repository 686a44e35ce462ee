import numpy as np
import pandas as pd
import pytest
import scipy.stats
from making import results, write
from statsmodels.stats.multitest import multipletests

from evalsight.data.errors import EvalsightError
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import accuracy, compare, contrasts, independence, ranks
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.scope import Scope


def study_of(folder, frame):
    return open_study(write(folder / "all.jsonl", frame.to_dict("records")))


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(5)
    items = pd.DataFrame({"id": range(400), "category": rng.choice(list("xyz"), 400)})
    skills = {"a": 0.8, "b": 0.52, "c": 0.5, "d": 0.2}
    runs = [items.assign(model=model, correct=rng.random(400) < skill) for model, skill in skills.items()]
    return pd.concat(runs).sample(frac=0.95, random_state=1).sort_values("model", kind="stable")


@pytest.fixture(scope="module")
def study(frame, tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("study"), frame)


@pytest.mark.parametrize("by", [None, "category"])
def test_every_pair_matches_a_merge_by_id(study, frame, by):
    table = compare(study, by=by).table
    assert len(table) == (18 if by else 6)
    for row in table.itertuples():
        own = frame[frame["category"] == row.group] if by else frame
        both = own[own["model"] == row.model_a].merge(own[own["model"] == row.model_b], on="id")
        a, b = both["correct_x"], both["correct_y"]
        assert (row.n, row.both, row.only_a, row.only_b) == (len(both), sum(a & b), sum(a & ~b), sum(~a & b))
        assert row.difference == pytest.approx(a.mean() - b.mean())
        law, least = scipy.stats.binom(sum(a != b), 0.5), min(row.only_a, row.only_b)
        assert row.p == pytest.approx(2 * law.cdf(least) - law.pmf(least))


def test_all_pairs_are_one_family(study):
    table = compare(study).table
    assert table["p_adjusted"].tolist() == pytest.approx(multipletests(table["p"], method="holm")[1])


def test_ranks_are_ranges_where_gaps_are_not_significant(study):
    table = ranks(study).table
    assert dict(zip(table["model"], table["rank"], strict=True)) == {"a": "1", "b": "2–3", "c": "2–3", "d": "4"}
    assert ranks(study, by="category").table.groupby("model")["rank_best"].max()["a"] == 1
    assert ranks(study, model="a").table["rank"].tolist() == ["1"]


def test_a_gap_that_is_not_significant_says_what_could_be_seen(study):
    result = compare(study, pair=["c", "b"], margin=20, gap=2)
    assert result.table[["model_a", "model_b"]].to_numpy().tolist() == [["c", "b"]]
    for words in ("not significant", "could go undetected", "is shown to be under 20 points", "would need about"):
        assert words in result.finding
    assert "is not shown to be under 1 points" in compare(study, pair=["c", "b"], margin=1).finding


@pytest.mark.parametrize("keywords", [{"pair": "a"}, {"pair": ["a", "a"]}, {"pair": ["a", "z"]}, {"margin": 0}])
def test_bad_options_are_refused(study, keywords):
    with pytest.raises(EvalsightError):
        compare(study, **keywords)


def test_conditions_are_crossed_only_when_named(tmp_path):
    rows = [row for model in "ab" for each in "xy" for row in results([True, False], model=model, condition=each)]
    study = open_study(write(tmp_path / "all.jsonl", rows))
    assert len(compare(study).table) == 2
    assert len(compare(study, condition=["x", "y"]).table) == 6
    assert compare(study, model="a").table.empty


def test_unpaired_items_and_different_questions_are_listed(tmp_path):
    write(tmp_path / "a.jsonl", results([True, False, True, True], question=["One?", "Two?", "Three?", "Four?"]))
    write(tmp_path / "b.jsonl", results([True, True, None], question=[" one? ", "Another?", "Three?"]))
    result = compare(open_study(tmp_path))
    assert result.extras["unpaired"].frame[["model", "id", "reason"]].to_numpy().tolist() == [
        ["b", "q2", "unscored"],
        ["b", "q3", "no response"],
    ]
    assert result.extras["reworded"].frame.to_numpy().tolist() == [["q1", "Two?", "Another?"]]
    assert "different questions for 1 id" in result.notes[0]


def test_runs_with_no_shared_item_are_undefined(tmp_path):
    write(tmp_path / "a.jsonl", results([True, None]))
    write(tmp_path / "b.jsonl", results([None, True]))
    study = open_study(tmp_path)
    assert compare(study).table[["difference", "low", "high", "p"]].isna().all(axis=None)
    assert ranks(study).table["rank"].tolist() == ["1–2", "1–2"]


def test_with_repeats_the_four_cells_are_what_browse_lists(frame, tmp_path):
    rng = np.random.default_rng(6)
    repeats = pd.concat([frame.assign(repeat=each, correct=rng.random(len(frame)) < 0.5) for each in range(4)])
    study = study_of(tmp_path, repeats)
    row = compare(study, pair=["a", "b"]).table.iloc[0]
    cells = {"both": ("ab", ""), "only_a": ("a", "b"), "only_b": ("b", "a"), "neither": ("", "ab")}
    for name, (right, wrong) in cells.items():
        assert row[name] == len(find_items(Scope(study, Selection()), ItemFilter(right=(*right,), wrong=(*wrong,))))
    means = repeats.pivot_table("correct", "id", "model")[["a", "b"]].dropna()
    assert row["p"] == pytest.approx(scipy.stats.ttest_rel(means["a"], means["b"]).pvalue, abs=0.005)


@pytest.mark.parametrize("kind", ["repeat", "image"])
def test_copies_of_an_item_add_no_evidence_anywhere(study, frame, tmp_path, kind):
    copies = [
        frame.assign(repeat=each)
        if kind == "repeat"
        else frame.assign(id=frame["id"] + 1000 * each, image=[f"{number}.png" for number in frame["id"]])
        for each in range(5)
    ]
    copied = study_of(tmp_path, pd.concat(copies))
    for analysis in (accuracy, contrasts, compare):
        once, often = (analysis(each).table[["low", "high"]].to_numpy() for each in (study, copied))
        assert often == pytest.approx(once, abs=1e-6)
    assert independence(copied).table["p"].tolist() == pytest.approx(independence(study).table["p"].tolist(), abs=0.03)


def test_raters_who_differ_widen_intervals_and_weaken_tests(tmp_path):
    rng = np.random.default_rng(7)
    items = pd.DataFrame({"id": range(200), "category": ["x", "y"] * 100})
    skills = rng.uniform(0.3, 0.95, (6, 2))
    answers = pd.concat(
        items.assign(who=f"p{each}", correct=rng.random(200) < np.tile(skills[each], 100)) for each in range(6)
    )
    found = {}
    for column in ("rater", "repeat"):
        write(tmp_path / column / "humans.jsonl", answers.rename(columns={"who": column}).to_dict("records"))
        write(tmp_path / column / "m.jsonl", items.assign(correct=np.arange(200) % 3 > 0).to_dict("records"))
        study = open_study(tmp_path / column)
        tables = [accuracy(study, model="humans").table, contrasts(study, model="humans").table, compare(study).table]
        found[column] = np.array(
            [(each["high"] - each["low"]).item() for each in tables] + [each["p"].item() for each in tables[1:]]
        )
    assert (found["rater"] > found["repeat"]).all()


def test_totals_are_ranked_by_unpaired_tests(tmp_path):
    for model, right in (("Big-7B", 48), ("Small-2B", 26)):
        counts = {"n": 100, "n_pos": 50, "neg_acc": 0.5, "tp": right, "tn": right, "fp": 50 - right, "fn": 50 - right}
        write(tmp_path / model / "results" / "perturbation_results.json", {"normal": counts, "black_p0.5": counts})
    result = ranks(open_study(tmp_path), condition="normal")
    assert result.table["rank"].tolist() == ["1", "2"]
    assert "Big-7B's lead is significant" in result.finding
