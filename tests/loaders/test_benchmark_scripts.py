"""Invented rows in the shapes that benchmarks' own scripts write, and those benchmarks' metrics."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.harness import open_answers


@given(st.lists(st.sampled_from(["cat", "dog", "owl"]), min_size=1, max_size=10))
def test_the_vqa_score_leaves_out_each_person_in_turn(people):
    scores = [min(others.count("cat") / 3, 1) for others in itertools.combinations(people, len(people) - 1)]
    assert open_answers.vqa_accuracy("The Cat.", people) == pytest.approx(sum(scores) / len(people))


@pytest.mark.parametrize(
    ("metric", "reply", "references", "score"),
    [
        ("vqa_accuracy", "Two", ["2"] * 10, 1),
        ("vqa_accuracy", "dont walk!", ["don't walk"] * 10, 1),
        ("vqa_accuracy", "joes", ["joe's"] * 10, 0),
        ("vqa_accuracy", "3.5", ["35"] * 10, 0),
        ("anls", "Kitten", ["boat", "sitting"], 4 / 7),
        ("anls", "ab", ["ax"], 0.5),
        ("anls", "abc", ["axy"], 0),
        ("relaxed_accuracy", "104.9", ["100"], 1),
        ("relaxed_accuracy", "106", ["100"], 0),
        ("relaxed_accuracy", "50%", ["0.5"], 1),
        ("relaxed_accuracy", "0.01", ["0"], 0),
        ("contains_text", "It says EXIT.", ["exit"], 1),
        ("contains_formula", "x ^ 2", ["x^2"], 1),
        ("contains_formula", "X^2", ["x^2"], 0),
    ],
)
def test_metrics_of_open_answers(metric, reply, references, score):
    assert getattr(open_answers, metric)(reply, references) == pytest.approx(score)


def unjudged(**columns):
    return [{name: each for name, each in row.items() if name != "correct"} for row in results([0] * 4, **columns)]


@pytest.mark.parametrize(
    ("columns", "counts"),
    [
        ({"format_correct": True, "answer_correct": [True, False, False, False]}, (1, 4, 0)),
        ({"success": True, "judge_result": [True, False, False, False]}, (1, 4, 0)),
        ({"success": True, "llm_score": [1, 0, 0, 0]}, (1, 4, 0)),
        ({"judge_success": True, "judge_score": [1, 0, 0, 0]}, (1, 4, 0)),
        ({"original_correct": True, "final_correct": [True, False, False, False]}, (1, 4, 0)),
        ({"parse_success": True}, (0, 0, 4)),
        ({"scores": [{"format": 1, "task": each} for each in (1, 0, 0, 0)]}, (1, 4, 0)),
        ({"format_reward": 1, "accuracy_reward": [1, 0, 0, 0], "reward": [2, 1, 1, 1]}, (1, 4, 0)),
        ({"answers": list("wxyz"), "result": [1, 0, 0, 0]}, (1, 4, 0)),
        ({"label": [0, 1, 0, 1], "result": [1, 0, 0, 0]}, (0, 0, 4)),
    ],
)
def test_a_well_formed_reply_is_not_a_right_one(tmp_path, columns, counts):
    assert tally(write(tmp_path / "sim.json", unjudged(**columns))) == {"sim": counts}


def test_questions_that_are_numbered_within_their_video(tmp_path):
    rows = results([1, 0, 1, 1, 1, 0], id=[0, 1] * 3, video=list("aabbcc"))
    path = write(tmp_path / "sim.json", rows)
    assert tally(path, keys=("model", "condition")) == {("sim", "base"): (4, 6, 0)}
    assert open_study(path).runs[0].clustered
    assert "start again" in reports(path)["sim.json"].message


@pytest.mark.parametrize("place", ["{}/parsed_output.json", "{}.json"])
def test_a_file_for_each_subject_is_one_run(tmp_path, place):
    for model, subject in itertools.product(("alder", "birch"), ("Art", "Art_Theory")):
        ids = [f"validation_{subject}_{i}" for i in range(3)]
        write(tmp_path / model / place.format(subject), results([1, 0, model == "alder"], id=ids))
    assert tally(tmp_path) == {"alder": (4, 6, 0), "birch": (2, 6, 0)}


def test_a_file_for_each_benchmark_is_not(tmp_path):
    for name in ("charts", "maps"):
        write(tmp_path / "alder" / f"{name}.json", results([1, 0], id=[f"{name}_1", f"{name}_2"]))
    assert len(open_study(tmp_path).runs) == 2


@pytest.mark.parametrize("word", ["NOT_ATTEMPTED", "wrong_format"])
def test_an_answer_that_was_not_given_is_wrong(tmp_path, word):
    assert tally(write(tmp_path / "sim.json", results(["correct", "incorrect", word]))) == {"sim": (1, 3, 0)}


def test_mm_vets_models_are_its_graders(tmp_path):
    grades = {f"v1_{i}": {"model": [f"judge-{i % 2}"], "content": ["0.5"], "score": [0.5]} for i in range(4)}
    assert tally(write(tmp_path / "sim.json", grades)) == {"sim": (2, 4, 0)}


def test_a_result_in_words_needs_no_reply(tmp_path):
    rows = [{"question": f"Sum {i}?", "result": word} for i, word in enumerate(["correct", "fail", "fail"])]
    assert tally(write(tmp_path / "sim.json", rows)) == {"sim": (1, 3, 0)}


def test_answers_to_pope_ask_for_its_labels_and_may_name_their_picture(tmp_path):
    asked = [
        {"question_id": i, "image": f"{i}.jpg", "text": f"Is there a {thing} in the image?"}
        for i, thing in enumerate(["kite", "boat"], 1)
    ]
    write(tmp_path / "sim.jsonl", [each | {"prompt": each["text"], "text": "Yes"} for each in asked])
    assert "coco_pope_*.json" in reports(tmp_path)["sim.jsonl"].message
    write(tmp_path / "coco_pope_random.jsonl", [asked[0] | {"label": "yes"}, asked[1] | {"label": "no"}])
    assert tally(tmp_path) == {"sim": (1, 2, 0)}


TRIALS = "subj,session,trial,rt,object_response,category,condition,imagename\n"


def test_networks_with_no_level_pair_with_people(tmp_path):
    write(
        tmp_path / "edge_subject-01_session_1.csv",
        TRIALS + "subject-01,1,1,0.5,cat,cat,0,0001_edg_s01_0_cat_00_cat1.png",
    )
    write(tmp_path / "edge_net_session-1.csv", TRIALS + "net,1,1,NaN,dog,cat,NaN,cat1.png")
    study = open_study(tmp_path)
    assert [run.condition for run in study.runs] == ["base", "base"]
    assert len(study.sql("FROM items")) == 1


def test_pictures_of_one_name_in_two_categories_are_two_items(tmp_path):
    write(tmp_path / "own_net_session-1.csv", TRIALS + "net,1,1,NaN,dog,cat,NaN,1.png\nnet,1,2,NaN,dog,dog,NaN,1.png")
    assert len(open_study(tmp_path).sql("FROM items")) == 2


def test_success_beside_a_wrong_option_is_no_verdict(tmp_path):
    rows = [{"id": i, "answer": "AB"[i % 2], "response": "A", "success": True} for i in range(12)]
    assert tally(write(tmp_path / "sim.json", rows)) == {"sim": (0, 0, 12)}


def test_llavas_chunks_are_one_run(tmp_path):
    for chunk in range(2):
        write(tmp_path / "sim" / f"2_{chunk}.jsonl", results([1, chunk], id=[2 * chunk, 2 * chunk + 1]))
    assert tally(tmp_path) == {"sim": (3, 4, 0)}


def test_files_that_name_other_data_sets_do_not_pair(tmp_path):
    for model, name in itertools.product(("alder", "birch"), ("charts", "maps")):
        write(tmp_path / "mine" / f"{model}_{name}.jsonl", results([1, 0], dataset=name))
    assert sorted(open_study(tmp_path / "mine").benchmarks) == ["mine (charts)", "mine (maps)"]
