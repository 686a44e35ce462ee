import pytest
from making import results, tally, write

from evalsight.loaders import open_study
from evalsight.queries import accuracy


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, (2, 3, 2)),
        ({"empty": "exclude"}, (2, 2, 3)),
        ({"errors": "wrong"}, (2, 4, 1)),
    ],
)
def test_rows_without_a_verdict(tmp_path, rules, expected):
    rows = results(
        [True, None, None, None, True], response=["a", " ", "", "b", ""], error=["", None, "timeout", None, "late"]
    )
    assert tally(write(tmp_path / "m.jsonl", rows), **rules) == {"m": expected}


def test_a_run_with_no_verdicts_is_unscored_even_where_empty(tmp_path):
    assert tally(write(tmp_path / "m.jsonl", results([None, None], response=["", "a"]))) == {"m": (0, 0, 2)}


@pytest.mark.parametrize(
    ("judge", "expected"), [("any", (3, 3, 0)), ("all", (2, 3, 0)), ("mean", (2.5, 3, 0)), ("b", (1, 2, 1))]
)
def test_judges_combine(tmp_path, judge, expected):
    rows = results([{"a": True, "b": False}, {"a": True, "b": True}, {"a": True, "b": None}])
    assert tally(write(tmp_path / "m.jsonl", rows), judge=judge) == {"m": expected}


def test_scores_stay_with_their_responses_whatever_their_order(tmp_path):
    """As many scores as responses, but stored by metric, so that they do not line up."""
    verdicts = {"a": [True, True, False], "b": [False, False, False], "c": [True, True, True]}
    for (model, own), metric in zip(verdicts.items(), ["correct", "exact_match", "correct"], strict=True):
        write(tmp_path / f"{model}.jsonl", [{"id": f"q{i}", "response": "x", metric: v} for i, v in enumerate(own)])
    assert tally(tmp_path) == {model: (sum(own), 3, 0) for model, own in verdicts.items()}


def test_an_upper_bound_is_as_clustered_as_its_baseline(tmp_path):
    verdicts = [True] * 10 + [False] * 10
    base = [row for repeat in range(3) for row in results(verdicts, repeat=repeat, model="m", condition="base")]
    write(tmp_path / "first.jsonl", base)
    write(tmp_path / "second.jsonl", results([False] * 20, model="m", condition="retry")[10:])
    write(tmp_path / "evalsight.toml", '[conditions.retry]\nrole = "upper bound"\nbaseline = "base"\n')
    before, after = accuracy(open_study(tmp_path)).table[["n", "items", "low", "high"]].to_numpy().tolist()
    assert after == pytest.approx(before)
