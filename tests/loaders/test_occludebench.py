import openpyxl
import pytest
from making import reports, tally, write

from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries.item_details import replies_to
from evalsight.queries.scope import Scope

BOX = {"type": "bbox", "x1": 1, "y1": 2, "x2": 3, "y2": 4}
VERDICTS = {"1": (True, False), "2": (True, True), "3": (None, None)}


@pytest.fixture
def checkout(tmp_path):
    notes = [
        {"id": n, "original_file": f"{n}.jpg", "answer": "cup", "physical": n != "3", "annotations": [BOX]}
        for n in "123"
    ]
    write(tmp_path / "data/combined_output/annotations.json", notes)
    book = openpyxl.Workbook()
    for row in (
        ["image id", "direct or inferential", "label"],
        [1, "direct", "phone"],
        [2, "direct", "mirror/glass"],
        [3, "inferential", "symbol"],
    ):
        book.active.append(row)
    book.save(tmp_path / "data/Image categories (3).xlsx")
    raw = [
        {
            "id": n,
            "ground_truth": "cup",
            "response": "" if n == "3" else "a mirror",
            "followup_response": "a cup" if n == "1" else None,
        }
        for n in "123"
    ]
    judged = [
        {
            "id": n,
            "occluded_correct": dict(zip(("j-1.5", "j2"), pair, strict=True)),
            "transparent_correct": {"j2": True},
        }
        | {"occluded_response": row["followup_response"] or row["response"], "transparent_response": "a cup"}
        for (n, pair), row in zip(VERDICTS.items(), raw, strict=True)
    ]
    folder = tmp_path / "data/eval_results"
    write(folder / "m-1.5_results.json", raw)
    write(folder / "m-1.5_vetted_results.json", raw)
    write(folder / "m-1.5_judged_results.json", judged)
    write(tmp_path / "data/eval_results_fewshot/m-1.5_judged_results.json", judged)
    return tmp_path


def test_raw_vetted_and_judged_files_are_one_run_under_two_conditions(checkout):
    counts = tally(checkout, keys=["model", "condition"], condition=["base", "unmasked"])
    assert counts == {("m-1.5", "base"): (2, 3, 0), ("m-1.5", "unmasked"): (3, 3, 0)}


def test_fine_labels_merge_into_the_released_categories(checkout):
    counts = tally(checkout, keys=["group"], by="category", condition="base", judge="all", empty="exclude")
    assert counts == {"specular reflection": (1, 2, 0), "culture": (0, 0, 1)}


def test_a_reply_keeps_its_follow_up_and_each_verdict(checkout):
    (reply,) = replies_to(Scope(open_study(checkout), Selection(condition=("base",))), 0)
    assert [step.text for step in reply.steps] == ["a mirror", "a cup"]
    assert reply.verdicts == {"j-1.5": 1, "j2": 0}


def test_a_cut_raw_file_leaves_the_verdicts_standing(checkout):
    write(checkout / "data/eval_results/m-1.5_results.json", '[{"id": "1", "followup_response": null, "re')
    assert reports(checkout)["data/eval_results/m-1.5_results.json"].status == "failed"
    assert tally(checkout, condition="base") == {"m-1.5": (2, 3, 0)}
