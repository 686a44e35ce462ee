import pyarrow as pa
import pytest
from making import reports, results, tally, write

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
