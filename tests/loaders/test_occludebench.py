import json

import openpyxl
import pytest
from making import reports, results, tally, write
from PIL import Image

from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries.item_details import describe_items, replies_to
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


@pytest.mark.parametrize(
    ("folder", "condition", "role"),
    [
        ("eval_results_occlusion_nudge", "long steering", "intervention"),
        ("eval_results_thinking_nudge", "extended reasoning + short steering", "intervention"),
        ("eval_results_tool_use_thinking_v2", "tool use v2", "intervention"),
        ("eval_results_physical", "cue removed", "control"),
        ("eval_results_blue/second try", "blue mask", "control"),
        ("inpainting_multistep", "inpaint", "upper bound"),
        ("my results", "base", "baseline"),
    ],
)
def test_one_folder_alone_names_its_condition(tmp_path, folder, condition, role):
    write(tmp_path / folder / "m_judged_results.json", [{"id": "1", "occluded_correct": {"j": True}}])
    (run,) = open_study(tmp_path / folder).runs
    assert (run.model, run.condition, run.role) == ("m", condition, role)


@pytest.mark.parametrize(
    "name",
    [
        "eval_results_blue/x_results.json",
        "x_judged_results.json",
        "map_eval_x_results.json",
        "eval_results_coding_agent/x.json",
        "stage1_a/metadata.json",
    ],
)
def test_other_people_s_files_are_left_to_the_general_reader(checkout, name):
    rows = results([True, False, True], ground_truth="a", followup_response="b", model="other")
    write(checkout / "elsewhere" / name, rows)
    assert [run.responses for run in open_study(checkout).runs if run.metrics and not run.judges] == [3]


def test_a_verdict_on_an_older_reply_is_reported(checkout):
    path = checkout / "data/eval_results/m-1.5_vetted_results.json"
    rows = json.loads(path.read_text())
    write(path, [rows[0], rows[1] | {"mask_followup_response": "a jug"}, rows[2]])
    judged = reports(checkout)["data/eval_results/m-1.5_judged_results.json"]
    assert judged.status == "warning"
    assert "stale (2)" in judged.message


def test_stage_1_reads_a_leading_yes_or_no(tmp_path):
    replies = ["**Yes** - there", "no.", "Answer: YES", "Not sure", "Yesterday"]
    rows = [{"id": n, "ground_truth": "cup", "prompt": "?", "response": each} for n, each in enumerate(replies)]
    path = write(tmp_path / "m_reflection_shadow_results.json", json.dumps(rows).encode("utf-16"))
    assert tally(path) == {"m": (2, 3, 2)}
    assert "no clear answer" in reports(path)[path.name].message


def test_a_malformed_answer_of_the_agent_leaves_the_others(checkout):
    folder = checkout / "data/eval_results_coding_agent"
    write(folder / "1.json", '{"id": "1", "response": "a c')
    write(folder / "2.json", {"id": 2, "response": "a cup", "why": "its shadow"})
    assert tally(checkout, condition="coding agent") == {"agent": (0, 0, 1)}
    assert reports(checkout)["data/eval_results_coding_agent/1.json"].status == "failed"


def test_files_from_all_over_a_checkout_describe_the_same_items(checkout):
    crop = {"crop_box": {"x": 1, "y": 1, "w": 2, "h": 3}}
    crops = [crop | {"id": name, "crop_file": f"crops/{name}-1.png"} for name in ("1", "pic9")]
    write(checkout / "why/stage2/crop_meta.json", crops)
    write(checkout / "appendix/lexical_metrics/answer_lexical_metrics.csv", "zipf,id\n3.5,1\n,2\n4,3\n")
    for name in ("data/combined_output/1_occluded", "data/combined_output_blue/1_occluded", "why/stage2/crops/1-1"):
        (checkout / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (8, 8)).save(checkout / f"{name}.png")
    study = open_study(checkout)
    (item,) = describe_items(study, [0])
    assert [picture.variant for picture in item.pictures] == ["occluded", "blue mask", "stage 2: cue crop"]
    assert [shape.label for shape in item.pictures[0].shapes] == ["mask", "cue"]
    assert (item.facets["zipf"], len(study.benchmarks)) == (["3.5"], 1)
    assert "(pic9)" in reports(checkout)["why/stage2/crop_meta.json"].message


def test_the_workbook_s_columns_may_stand_in_any_order(checkout):
    book = openpyxl.Workbook()
    book.active.append(["notes", None, "Direct or inferential", "Image ID"])
    for row in (["dim", "Phone", "direct", 1], [None, "water", "direct", 2], ["ok", "symbol", "inferential", 3]):
        book.active.append(row)
    book.save(checkout / "data/Image categories (3).xlsx")
    facets = {facet.name: facet.values for facet in open_study(checkout).catalog.facets}
    assert facets["category"] == ("culture", "diffuse reflection", "specular reflection")


def test_inpainting_without_its_judged_file_takes_the_verdicts_file(tmp_path):
    rows = [{"id": n, "physics_verdict": "mixed", "correct": each} for n, each in enumerate([True, False, None])]
    raw = [{"id": n, "ground_truth": "cup", "response": "a", "followup_response": None} for n in range(3)]
    write(tmp_path / "inpainting_multistep/m_verdicts.json", rows)
    write(tmp_path / "inpainting_multistep/m_results.json", raw)
    assert tally(tmp_path) == {"m": (1, 2, 1)}
