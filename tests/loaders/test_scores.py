import pyarrow as pa
import pytest
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.values import is_numeric


@pytest.mark.parametrize(
    ("verdicts", "expected", "status"),
    [
        (["TRUE", "no", " Correct ", "FAIL", 1, "0"], (3, 6, 0), "loaded"),
        (["0,5", "50%", 1], (2, 3, 0), "loaded"),
        ([1, 0, float("nan"), None, "N/A"], (1, 2, 3), "loaded"),
        ([1, 0, 1, 7], (2, 3, 1), "warning"),
        (["C", "I", "P"], (1.5, 3, 0), "loaded"),
        (["A", "B", "C", "F"], (0, 0, 4), "warning"),
        ([1, 2, 3, 4, 5], (0, 0, 5), "warning"),
        ([-1, 1, 1], (0, 0, 3), "warning"),
    ],
)
def test_what_verdicts_mean(tmp_path, verdicts, expected, status):
    path = write(tmp_path / "m.jsonl", results(verdicts))
    assert tally(path) == {"m": expected}
    assert reports(path)["m.jsonl"].status == status


def test_a_late_fraction_stays_a_fraction(tmp_path):
    assert tally(write(tmp_path / "m.jsonl", results([1] * 9000 + [0.5]))) == {"m": (9000.5, 9001, 0)}


def test_an_object_of_verdicts_is_judges_and_an_object_of_scores_is_metrics(tmp_path):
    judged = write(tmp_path / "a/m.jsonl", results([{"j-1.0": True, "j2": False}]))
    assert tally(judged, judge="j2") == {"m": (0, 1, 0)}
    measured = write(tmp_path / "b/m.jsonl", [{"id": 1, "response": "x", "scores": {"precision": 0.25, "recall": 1}}])
    assert tally(measured) == {"m": (0.25, 1, 0)}
    assert tally(measured, metric="recall") == {"m": (1, 1, 0)}


@pytest.mark.parametrize(
    ("texts", "numeric"),
    [(["-0.0", "0.0", "0.5"], True), (["2", "2.0"], True), (["1.1", "1.10"], False), (["007"], False)],
)
def test_text_is_numeric_unless_its_spelling_matters(texts, numeric):
    assert is_numeric(pa.array(texts)) is numeric


def test_correct_beside_replies_of_yes_and_no_is_not_guessed(tmp_path):
    rows = results(["yes", "no", "no", "no"], response=["Yes.", "No", "no", "Yes, there is."])
    write(tmp_path / "alder.jsonl", rows)
    assert tally(tmp_path) == {"alder": (0, 0, 4)}
    assert "verdict or the reference" in reports(tmp_path)["alder.jsonl"].message
    write(tmp_path / "evalsight.toml", 'version = 1\n[files."*"]\nrule = "yes-no"\ncolumns.reference = "correct"')
    assert tally(tmp_path) == {"alder": (3, 4, 0)}
    write(tmp_path / "evalsight.toml", 'version = 1\n[files."*"]\ncolumns.score = "correct"')
    assert tally(tmp_path) == {"alder": (1, 4, 0)}


def binary_task(flipped, correct):
    """Sixty items whose truth alternates; the prediction is wrong on every `flipped`-th."""
    rows = [(i, i % 2, i % 2 ^ (i % flipped == 0)) for i in range(60)]
    return [{"id": i, "prediction": said, "correct": correct(truth, said)} for i, truth, said in rows]


def test_references_of_0_and_1_named_correct_are_not_read_as_verdicts(tmp_path):
    path = write(tmp_path / "alder.jsonl", binary_task(7, lambda truth, _: truth))
    assert tally(path) == {"alder": (0, 0, 60)}
    assert "verdict or the reference" in reports(path)["alder.jsonl"].message


@pytest.mark.parametrize(("flipped", "right", "status"), [(7, 51, "loaded"), (3, 40, "loaded"), (1, 0, "warning")])
def test_verdicts_of_0_and_1_beside_such_predictions_stand(tmp_path, flipped, right, status):
    path = write(tmp_path / "alder.jsonl", binary_task(flipped, lambda truth, said: int(truth == said)))
    assert tally(path) == {"alder": (right, 60, 0)}
    assert reports(path)["alder.jsonl"].status == status


@pytest.mark.parametrize("common", [0, 1])
def test_a_model_that_always_says_0_leaves_it_open(tmp_path, common):
    path = write(tmp_path / "alder.jsonl", results([common] * 16 + [1 - common] * 4, response=0))
    assert "may be the reference" in reports(path)["alder.jsonl"].message


def test_too_few_rows_to_tell_verdicts_from_references(tmp_path):
    path = write(tmp_path / "alder.jsonl", binary_task(7, lambda truth, _: truth)[:6])
    assert "may be the reference" in reports(path)["alder.jsonl"].message


@pytest.mark.parametrize("words", [(0, 1), ("no", "yes")])
def test_a_reference_of_an_unusual_name_bears_out_the_verdicts(tmp_path, words):
    pairs = [(1, 1)] * 30 + [(1, 0)] * 20 + [(0, 0)] * 2
    rows = [
        {"id": i, "box": [1, i], "true_class": words[truth], "pred": words[said], "correct": words[truth == said]}
        for i, (truth, said) in enumerate(pairs)
    ]
    assert tally(path := write(tmp_path / "alder.jsonl", rows)) == {"alder": (32, 52, 0)}
    assert reports(path)["alder.jsonl"].status == "loaded"


@pytest.mark.parametrize(("correct", "status"), [(lambda truth, _: truth, "warning"), (int.__eq__, "loaded")])
def test_a_correct_of_0_and_1_that_echoes_replies_of_yes_and_no(tmp_path, correct, status):
    rows = [row | {"prediction": ["No.", "Yes."][row["prediction"]]} for row in binary_task(7, correct)]
    assert reports(write(tmp_path / "alder.jsonl", rows))["alder.jsonl"].status == status


@pytest.mark.parametrize(("shift", "status"), [(0, "warning"), (1, "loaded")])
def test_a_correct_that_is_the_same_in_runs_with_other_replies(tmp_path, shift, status):
    write(tmp_path / "alder.jsonl", results([i % 2 for i in range(20)], response="left"))
    write(tmp_path / "birch.jsonl", results([(i + shift) % 2 for i in range(20)], response="right")[::-1])
    assert [each.status for each in reports(tmp_path).values()] == [status] * 2


def test_two_runs_of_free_text_may_get_the_same_verdicts(tmp_path):
    for name in ("alder", "birch"):
        replies = [f"{name} sees {i}" for i in range(40)]
        write(tmp_path / f"{name}.jsonl", results([i % 2 for i in range(40)], response=replies))
    assert {each.status for each in reports(tmp_path).values()} == {"loaded"}


@pytest.mark.parametrize("more", [{}, {"response": "It is so.", "prediction": 1}])
def test_a_probability_is_no_accuracy(tmp_path, more):
    path = write(tmp_path / "m.jsonl", [{"id": i, "label": 1, "score": 0.7 + i / 100} | more for i in range(9)])
    assert not any(run.metrics for run in open_study(path).runs)
    assert "'score' is a fraction" in reports(path)["m.jsonl"].message


@pytest.mark.parametrize(
    "content",
    [
        "id,accuracy\nalder,0.71\nbirch,0.64\n",
        "id,accuracy\n1,71%\n2,64%\n",
        "id,model,acc\n1,alder,71.2\n2,birch,64\n",
        "task_id,score,stderr\ncharts,0.71,0.01\nforms,0.64,0.02\n",
        "index,category,score\n0,art,0.71\n1,law,0.64\n",
        "prompt,accuracy\nThink.,0.71\nAnswer.,0.64\n",
    ],
)
def test_a_row_for_each_model_or_subject_is_no_run(tmp_path, content):
    path = write(tmp_path / "m.csv", content)
    assert not open_study(path).runs
    assert "summary" in reports(path)["m.csv"].message


@pytest.mark.parametrize(
    "content",
    [
        "id,score\nq1,0.25\nq2,0.75\n",
        "id,score\n9f3ab6c1de,0.25\nb07c44e1aa,0.75\n",
        "question_id,accuracy\n1,0.25\n2,0.75\n",
        "id,accuracy\nkettle,1\nladder,0\n",
    ],
)
def test_a_score_for_each_item_is_a_run(tmp_path, content):
    assert tally(write(tmp_path / "m.csv", content)) == {"m": (1, 2, 0)}


@pytest.mark.parametrize("metric", ["score", "accuracy"])
@pytest.mark.parametrize("spelling", ["{0}", "q{0}", "{1}{2}_{0}", "{2}x{1}0{0:03}", "{1}Zw-{2}"])
def test_a_small_run_of_partial_credit_is_no_summary(tmp_path, metric, spelling):
    rows = [{"id": spelling.format(i, chr(97 + i), chr(122 - i)), metric: (0.25, 0.75)[i % 2]} for i in range(20)]
    assert tally(write(tmp_path / "m.jsonl", rows)) == {"m": (10, 20, 0)}


def test_a_fork_of_llavas_answers_keeps_its_own_verdicts(tmp_path):
    asked = {"prompt": "Is there a dog in the image?", "text": "Yes"}
    rows = [{"question_id": i, "llm_correct": i < 2} | asked for i in range(8)]
    assert tally(write(tmp_path / "m.jsonl", rows)) == {"m": (2, 8, 0)}


def test_mapping_the_score_makes_a_run_of_what_looks_like_a_summary(tmp_path):
    write(tmp_path / "m.csv", "id,accuracy\nkettle,0.25\nladder,0.75\n")
    write(tmp_path / "evalsight.toml", '[files."m.csv"]\ncolumns.score = "accuracy"')
    assert tally(tmp_path) == {"m": (1, 2, 0)}


@pytest.mark.parametrize(
    "fields",
    [
        lambda right: {"verdict": {"label": "correct" if right else "incorrect", "confidence": 0.9}},
        lambda right: {"metrics": {"latency": 0.3, "precision": 0.1, "accuracy": right}},
        lambda right: {"reward": 1.0, "format_reward": 1.0, "acc_reward": right},
        lambda right: {"match": True, "answer_correct": right},
        lambda right: {"match": right, "f1": 0.4},
        lambda right: {"match": right, "llm_success": True},
        lambda right: {"label_correct": right},
        lambda right: {"label_correct": True, "pred_correct": right},
        lambda right: {"score": 2 + 3 * right, "judge_correct": right},
        lambda right: {"top5_correct": True, "top1_correct": right},
        lambda right: {"gt_correct": True, "pred_correct": right},
        lambda right: {"score": 100 * right},
        lambda right: {"verdict": "FP"[right]},
    ],
)
def test_the_default_score_is_the_one_about_being_right(tmp_path, fields):
    rows = [{"id": i, "response": "x"} | fields(i < 2) for i in range(8)]
    assert tally(write(tmp_path / "m.jsonl", rows)) == {"m": (2, 8, 0)}


@pytest.mark.parametrize(
    "fields",
    [
        {"metrics": {"time": 0.3, "cer": 0.1}},
        {"scores": {"A": 0.7, "B": 0.3}},
        {"scores": [0.7, 0.2, 0.1]},
        {"correct": [False, True, False]},
        {"not_correct": True},
        {"hallucination_judge": True},
    ],
)
def test_numbers_from_0_to_1_that_are_no_scores(tmp_path, fields):
    assert tally(write(tmp_path / "m.jsonl", [{"id": i, "response": "x"} | fields for i in range(8)])) == {
        "m": (0, 0, 8)
    }


@pytest.mark.parametrize(("own", "status"), [(True, "warning"), (False, "loaded")])
def test_an_answer_column_that_holds_the_models_answers(tmp_path, own, status):
    for name, step in (("alder", 3), ("birch", 4)):
        rows = [{"id": i, "answer": name if own and i % step == 0 else i, "correct": i % step > 0} for i in range(30)]
        write(tmp_path / f"{name}.jsonl", rows)
    assert [each.status for each in reports(tmp_path).values()] == [status] * 2


def test_among_many_short_runs_two_may_agree_by_chance(tmp_path):
    for run, shift in enumerate((0, 0, 1, 2)):
        write(tmp_path / f"m{run}.jsonl", results([(i + shift) % 4 < 2 for i in range(20)], response=f"by {run}"))
    assert {each.status for each in reports(tmp_path).values()} == {"loaded"}
