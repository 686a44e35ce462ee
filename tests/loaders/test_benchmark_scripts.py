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
