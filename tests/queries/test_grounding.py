import numpy as np
import pytest
from making import results, write
from PIL import Image
from scipy import stats

from evalsight.data.errors import EvalsightError
from evalsight.figures.recipes import recipe_for
from evalsight.loaders import open_study
from evalsight.queries import degradation, margins, mme, no_image, target_rank, yes_no
from evalsight.queries.answers import items_in_cell
from evalsight.queries.reviews.reviewing import set_excluded, set_verdict
from evalsight.queries.scope import Scope
from evalsight.stats.means import fieller

DEMO = "simulated-visual-evidence"
FOUR = ["a", "b", "c", "d"]


def sample(number, condition, label="yes", output="Yes", **more):
    return {"sample_id": number, "condition": condition, "label": label, "output": output} | more


def test_degradation_of_a_general_file_is_paired_with_the_clean_run(tmp_path):
    verdicts = {"clean": [1] * 32 + [0] * 8, "blur=2": [0] * 9 + [1] * 25 + [0] * 6, "text_only": [1] * 21 + [0] * 19}
    verdicts["prompt_2"] = [1] * 40
    rows = [row for name, each in verdicts.items() for row in results(each, condition=name, options=[FOUR] * 40)]
    study = open_study(write(tmp_path / "m.jsonl", rows))
    table = degradation(study).table.set_index("condition")
    assert table["severity"].fillna(-1).to_dict() == {"clean": 0, "blur=2": 2, "text_only": -1}
    assert table.loc["blur=2", "p"] == pytest.approx(2 * stats.binom.cdf(2, 11, 0.5) - stats.binom.pmf(2, 11, 0.5))
    assert table.loc["text_only", "retained"] == pytest.approx((21 / 40 - 0.25) / (0.8 - 0.25))
    assert degradation(study, condition="blur=2").table["condition"].tolist() == ["clean", "blur=2"]
    assert no_image(study, chance=0.5).table["retained"][0] == pytest.approx(0.025 / 0.3)
    assert no_image(study).extras["items"].frame["id"].tolist() == [f"q{i}" for i in range(21)]
    assert np.isnan(no_image(study, chance=0.9).table["retained"][0])
    with pytest.raises(EvalsightError, match="fraction"):
        degradation(study, chance=25)


@pytest.mark.parametrize(
    "levels",
    [
        [(None, 0), (None, 1), (None, 3)],
        [("clean", 0), ("wobble", 1), ("wobble", 3)],
        [("clean", None), ("wobble", 1), ("jiggle", 3)],
    ],
)
def test_a_severity_column_gives_the_curve(tmp_path, levels):
    rows = [
        row
        for place, (name, severity) in enumerate(levels)
        for row in results(
            [i >= 4 * place for i in range(20)], severity=severity, **({"condition": name} if name else {})
        )
    ]
    table = degradation(open_study(write(tmp_path / "m.jsonl", rows))).table.sort_values("severity")
    assert table[["severity", "n", "correct"]].to_numpy().tolist() == [[0, 20, 20], [1, 20, 16], [3, 20, 12]]
    assert table["difference"].tolist()[1:] == pytest.approx([-0.2, -0.4])


def test_fiellers_ends_are_where_the_test_of_the_ratio_just_rejects():
    top, bottom, var_top, var_bottom, cov = (np.array([each]) for each in (0.1, 0.4, 0.002, 0.001, 0.0005))
    for end in fieller(top, bottom, var_top, var_bottom, cov):
        z = (top - end * bottom) / np.sqrt(var_top - 2 * end * cov + end**2 * var_bottom)
        assert abs(z[0]) == pytest.approx(stats.norm.ppf(0.975))
    assert np.isnan(fieller(top, bottom / 10, var_top, var_bottom, cov)).all()


def test_unknown_counts_in_accuracy_and_not_in_precision(tmp_path):
    said = {"yes": ["Yes"] * 5 + ["No"] * 2 + ["Unknown"] * 3, "no": ["Yes"] + ["No"] * 8 + [""]}
    rows = [sample(f"{truth}{i}", "normal", truth, text) for truth in said for i, text in enumerate(said[truth])]
    study = open_study(write(tmp_path / "m.jsonl", rows))
    row = yes_no(study).table.iloc[0]
    assert row[["tp", "fp", "tn", "fn", "unknown"]].tolist() == [5, 1, 8, 2, 4]
    rates = row[["accuracy", "precision", "recall", "f1", "yes_rate", "unknown_rate"]].tolist()
    assert rates == pytest.approx([13 / 20, 5 / 6, 5 / 7, 10 / 13, 6 / 20, 4 / 20])
    assert [row["low"], row["high"]] == pytest.approx(stats.binomtest(6, 20).proportion_ci(method="wilson"))
    assert items_in_cell(Scope(study, yes_no(study).origin.selection), study.runs[0], "fn") == ["yes5", "yes6"]


def test_without_extracted_answers_the_verdict_tells_what_was_said(tmp_path):
    replies = ["No doubt there is one", "I see no such thing", "I cannot tell", "There is not", "Yes, it is"]
    rows = results([1, 0, 0, 1, 0], response=replies, reference=["Yes", "Yes", "Yes", "No", "No"])
    row = yes_no(open_study(write(tmp_path / "m.jsonl", rows))).table.iloc[0]
    assert row[["tp", "fn", "unknown", "tn", "fp"]].tolist() == [1, 1, 1, 1, 1]


def test_a_swapped_entity_is_compared_on_its_own_items_and_makes_yes_false(tmp_path):
    clean = [sample(i, "original") for i in range(10)] + [sample(i, "original", "no", "No") for i in range(10, 20)]
    swapped = [sample(i, "entity_swap", "no", "Yes" if i < 3 else "No") for i in range(10)]
    study = open_study(write(tmp_path / "m.jsonl", swapped + clean))
    table = yes_no(study).table
    assert table[["tp", "fp", "tn", "fn", "yes_rate"]].to_numpy().tolist() == [[10, 0, 10, 0, 0.5], [0, 3, 7, 0, 0.3]]
    assert table.loc[1, ["clean_yes_rate", "difference", "p"]].tolist() == pytest.approx([1, -0.7, 0.5**7])
    assert yes_no(study, shared=True).table["yes_rate"].tolist() == [1, 0.3]


def test_margins_agree_with_a_paired_t_test(tmp_path):
    clean, masked = np.random.default_rng(1).normal([[3], [1]], 2, (2, 30))
    rows = [sample(i, "original", logp_yes=-1, logp_no=-1 - each) for i, each in enumerate(clean)]
    rows += [sample(i, "black_box", margin=each) for i, each in enumerate(masked)][::-1]
    result = margins(open_study(write(tmp_path / "m.jsonl", [*rows, sample("x", "original", "no", margin=-50)])))
    test, row = stats.ttest_rel(clean, masked), result.table.iloc[1]
    assert row[["p", "shift_low", "shift_high"]].tolist() == pytest.approx([test.pvalue, *test.confidence_interval()])
    assert row["share_over_1"] == pytest.approx((clean - masked > 1).mean())
    assert row["p_yes_mean"] == pytest.approx(stats.logistic.cdf(masked).mean())
    assert result.table["median"].tolist() == pytest.approx([np.median(clean), np.median(masked)])
    assert result.extras["bins"].frame["n"].sum() == 60


def test_a_missing_rank_counts_0_where_there_is_a_target(tmp_path):
    ranks = {"original": [1, 2, 4, None], "entity_swap": [10, None, 5, None]}
    rows = [sample(i, name, target_rank=rank) for name in ranks for i, rank in enumerate(ranks[name])]
    rows += [sample("absent", name, "no") for name in ranks]
    table = target_rank(open_study(write(tmp_path / "m.jsonl", rows))).table
    assert table.loc[1, ["n", "mrr", "mrr_valid", "median_rank"]].tolist() == pytest.approx([4, 0.075, 0.15, 7.5])
    assert table.loc[1, "mrr_change"] == pytest.approx(0.3 / 1.75 - 1)
    with pytest.raises(EvalsightError, match="from 1"):
        target_rank(open_study(write(tmp_path / "n.jsonl", [sample(1, "original", target_rank=0)])))


def test_mme_agrees_with_a_count_over_the_demos_pictures(demo):
    query = """
        SELECT value, avg(score) AS accuracy, min(score) AS plus
        FROM scores JOIN responses USING (response, run) JOIN runs USING (run) JOIN facets USING (item)
        WHERE benchmark = $demo AND model = 'Sim-Birch' AND condition = 'blur_0.75' AND facet = 'category'
        GROUP BY value, cluster"""
    expected = 100 * demo.sql(query, demo=DEMO).groupby("value").mean().sum(axis=1)
    table = mme(demo, benchmark=DEMO, model="Sim-Birch", condition="blur_0.75").table.set_index("group")
    assert table["score"][expected.index].tolist() == pytest.approx(expected.tolist())
    assert table.loc["total", "score"] == pytest.approx(expected.sum())
    assert ((table["low"] < table["score"]) & (table["score"] <= table["high"])).all()


def test_recipes_redraw_only_the_papers_conditions():
    white = Image.new("RGB", (9, 7), "white")
    pixels = np.asarray(recipe_for("black_p0.75").draw(white))[..., 0]
    assert pixels[3:, 4:].all()
    assert np.count_nonzero(pixels) == 4 * 5
    noisy = np.asarray(recipe_for("noise_0.5").draw(white))
    assert 127 <= noisy.min() < noisy.max()
    assert [recipe_for(name) for name in ("blur=2", "blur_3", "drop_0.5", "black_0.3")] == [None] * 4


def test_a_verdict_outranks_the_first_word_where_the_right_answer_stands(tmp_path):
    rows = results(
        [1, 0, 1], response=["Yes. On second look, no.", "Yes, or perhaps not", "No"], reference=["no", "yes", "no"]
    )
    row = yes_no(open_study(write(tmp_path / "m.jsonl", rows))).table.iloc[0]
    assert row[["tp", "fp", "tn", "fn", "unknown"]].tolist() == [0, 0, 2, 0, 1]


def test_reviews_reach_the_confusion_counts_and_the_margins(tmp_path):
    rows = [
        sample("a", "original", "no", margin=1),
        sample("b", "original", margin=2),
        sample("c", "original", margin=9),
    ]
    study = open_study(write(tmp_path / "m.jsonl", rows))
    ids = study.sql("SELECT id, item, response FROM responses JOIN items USING (item)").set_index("id")
    set_verdict(study, int(ids["response"]["a"]), "right")
    set_verdict(study, int(ids["response"]["b"]), "wrong")
    set_excluded(study, int(ids["item"]["c"]))
    result = yes_no(study)
    assert result.table[["tp", "fp", "tn", "fn"]].to_numpy().tolist() == [[0, 0, 1, 1]]
    assert (result.counts.overridden, result.counts.excluded) == (2, 1)
    assert margins(study).table["mean"].tolist() == [2]
    assert "1 item excluded" in str(margins(study).counts)


def test_a_change_in_rank_is_of_the_items_that_both_runs_ranked(tmp_path):
    ranks = {"original": [1, 3, 500, 2], "black_mask": [2, 6, None, None]}
    rows = [sample(n, name, target_rank=rank) for name, own in ranks.items() for n, rank in enumerate(own)]
    row = target_rank(open_study(write(tmp_path / "m.jsonl", rows))).table.iloc[1]
    assert (row["mean_rank_change"], row["median_rank_change"]) == (1, 1)


def test_a_request_that_failed_is_no_missing_rank(tmp_path):
    rows = results([1, 1, None], target_rank=[1, 2, None], error=[None, None, "timed out"])
    for model in "ab":
        write(
            tmp_path / f"{model}.jsonl",
            [row | {"target_rank": row["target_rank"] and 1 + ord(model) % 2} for row in rows],
        )
    study = open_study(tmp_path)
    assert target_rank(study).table["mrr"].tolist() == [1 / 2, 1]
    assert target_rank(study, errors="wrong").table["mrr"].tolist() == pytest.approx([1 / 3, 2 / 3])


def test_a_fall_without_a_severity_is_not_denied(tmp_path):
    verdicts = {"clean": [1] * 40, "blur=1": [1] * 39 + [0], "no_image": [1] * 10 + [0] * 30}
    rows = [row for name, each in verdicts.items() for row in results(each, condition=name)]
    finding = degradation(open_study(write(tmp_path / "m.jsonl", rows))).finding
    assert "loses 75.0 points under no_image" in finding and "1 of the 2 comparisons" in finding


def test_a_cell_of_shared_items_opens_those_alone(tmp_path):
    rows = [sample(n, "original") for n in range(4)] + [sample(n, "black_mask") for n in range(2)]
    study = open_study(write(tmp_path / "m.jsonl", rows))
    result = yes_no(study, shared=True)
    assert result.table["tp"][0] == 2
    assert items_in_cell(Scope(study, result.origin.selection), study.runs[0], "tp", shared=True) == ["0", "1"]


def test_mme_has_no_notes_of_other_benchmarks(demo):
    assert mme(demo).notes == mme(demo, benchmark=DEMO).notes


@pytest.mark.parametrize(
    ("replies", "cells"),
    [
        (["A", "B", "A", "B"], (1, 1, 1, 1, 0)),
        (["I see a dog", "I see none", "There is a dog", "Nothing there"], (1, 1, 1, 1, 0)),
        (["I see a dog", "", "unknown", "Nothing there"], (1, 0, 1, 0, 2)),
        (["Yes there is", "Hard to tell", "I think yes", "No"], (1, 1, 1, 0, 1)),
    ],
)
def test_wrong_replies_count_wherever_right_ones_like_them_do(tmp_path, replies, cells):
    rows = results([1, 0, 0, 1], reference=["yes", "yes", "no", "no"], response=replies)
    result = yes_no(open_study(write(tmp_path / "m.jsonl", rows)))
    assert tuple(result.table.loc[0, ["tp", "fp", "tn", "fn", "unknown"]]) == cells
    assert ("F1 leaves out" in result.finding) == bool(cells[-1])
