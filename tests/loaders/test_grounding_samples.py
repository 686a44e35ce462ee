from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, results, tally, write

from evalsight.data.interventions import Intervention, intervention, with_severity
from evalsight.loaders import open_study
from evalsight.loaders.harness.rules import mme_answer
from evalsight.loaders.readers.grounding.answers import pope_answer, run_at
from evalsight.queries import mme, yes_no

THINGS = [f"thing {letter}" for letter in "abcdefghijklmnopqrst"]


def labels(things):
    return [
        {"question_id": i, "image": f"{i // 2}.jpg", "text": f"Is there a {thing} in the image?", "label": truth}
        for i, thing in enumerate(things, 1)
        for truth in ["yes" if i % 2 else "no"]
    ]


def llava(rows, reply="Yes", offset=0):
    return [
        {"question_id": row["question_id"] + offset, "prompt": row["text"] + "\nOne word.", "text": reply}
        | {"model_id": "m"}
        for row in rows
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("black_p0.5", Intervention("black", 0.5)),
        ("blur=2", Intervention("blur", 2)),
        ("drop0.25", Intervention("drop", 0.25)),
        ("gaussian_noise, severity=3", Intervention("gaussian noise", 3)),
        ("No Image", Intervention("no image")),
        ("no_image, severity=None", Intervention("no image")),
        ("clean, severity=0", Intervention("clean")),
        ("blackbox", Intervention("entity box")),
        *((name, None) for name in ("prompt_2", "shots=5", "unmasked", "original_2", "backdrop_1")),
    ],
)
def test_what_a_condition_says_was_done(name, expected):
    assert intervention(name) == expected


@given(st.sampled_from(["blur", "drop", "noise"]), st.integers(1, 100_000))
def test_a_severity_survives_its_name(kind, thousandths):
    assert intervention(with_severity(kind, thousandths / 1000)) == Intervention(kind, thousandths / 1000)


def test_the_benchmarks_own_rules_keep_their_quirks():
    assert [pope_answer(each) for each in ("No, never.", "It is not.", "Yes. No.", "NO", "")] == [
        "no",
        "no",
        *["yes"] * 3,
    ]
    assert [mme_answer(each) for each in ("Yes.", "none", "I say yes")] == ["yes", "no", None]


def test_pope_joins_by_split_and_id_in_any_order(tmp_path):
    first, second = labels(THINGS), labels(THINGS[::-1])
    write(tmp_path / "coco_pope_adversarial.jsonl", first)
    write(tmp_path / "coco_pope_random.jsonl", second)
    write(tmp_path / "m.jsonl", (llava(first) + llava(second[:7], "No", 10**7))[::-1])
    table = yes_no(open_study(tmp_path), by="category").table
    assert table[["group", "tp", "fp", "tn", "fn"]].to_numpy().tolist() == [
        ["adversarial", 10, 10, 0, 0],
        ["random", 0, 0, 3, 4],
    ]


def test_another_version_of_popes_labels_scores_nothing(tmp_path):
    write(tmp_path / "coco_pope_random.jsonl", labels(THINGS[:3] + THINGS[:2:-1]))
    write(tmp_path / "m.jsonl", llava(labels(THINGS), offset=10**7))
    assert tally(tmp_path) == {"m": (0, 0, 20)}
    assert "another question for 16 of the 20" in reports(tmp_path)["m.jsonl"].message
    write(tmp_path / "old" / "coco_pope_random.jsonl", labels(THINGS))
    assert tally(tmp_path) == {"m": (10, 20, 0)}


def test_popes_own_answers_in_a_file_for_each_split_are_one_run(tmp_path):
    for split, things in (("random", THINGS), ("popular", THINGS[::-1])):
        write(tmp_path / f"coco_pope_{split}.jsonl", labels(things))
        write(
            tmp_path / f"m_{split}.jsonl", [{"question": row["text"], "answer": row["label"]} for row in labels(things)]
        )
    assert tally(tmp_path) == {"m": (40, 40, 0)}


def mme_lines(replies):
    pairs = [
        (f"{i // 2}.jpg", f"Is it {i}?  Please answer yes or no.", ("Yes", "No")[i % 2]) for i in range(len(replies))
    ]
    return "".join(
        "\t".join([*pair, *filter(None, [reply])]) + "\r\n" for pair, reply in zip(pairs, replies, strict=True)
    )


def test_mme_from_its_text_files(tmp_path):
    write(tmp_path / "m" / "OCR.txt", "\ufeff" + mme_lines(["yes", "no", "yes", 'Maybe\t"so']))
    write(tmp_path / "m" / "code_reasoning.txt", mme_lines(["no", "no"]) + "a reply's second line\n")
    write(tmp_path / "m" / "count.txt", "three\nfour\n")
    scores = mme(open_study(tmp_path)).table.set_index("group")["score"].to_dict()
    assert scores == {"total": 175, "perception": 125, "cognition": 50, "OCR": 125, "code_reasoning": 50}
    assert [file.status for file in reports(tmp_path).values()][:3] == ["loaded", "warning", "skipped"]


def test_llavas_answers_to_mme_take_their_truth_from_the_template(tmp_path):
    write(tmp_path / "template" / "color.txt", mme_lines([None] * 4))
    asked = "Is it {}?\nAnswer the question using a single word or phrase."
    rows = [{"question_id": f"color/{i // 2}.png", "prompt": asked.format(i), "text": "Yes"} for i in (3, 0, 1, 2, 9)]
    write(tmp_path / "m.jsonl", rows)
    assert tally(tmp_path) == {"m": (2, 4, 1)}


def test_a_summary_of_token_drops_names_the_model_and_is_checked(tmp_path):
    rows = [
        {"question_id": str(i), "label": "yes", "drop": drop, "output": pred, "pred": pred}
        for i in range(4)
        for drop, pred in ((0.0, "yes"), (0.5, "other" if i else "yes"))
    ]
    write(tmp_path / "answers.jsonl", rows)
    write(
        tmp_path / "summary.json", {"model": "m", "drops": [{"drop": 0.5, "accuracy": 0.5, "accuracy_yes_subset": 1}]}
    )
    assert tally(tmp_path, keys=("model", "condition")) == {("m", "drop_0"): (4, 4, 0), ("m", "drop_0.5"): (1, 4, 0)}
    assert "another accuracy for drop_0.5" in reports(tmp_path)["summary.json"].message


def test_the_long_format_scores_each_answer_space(tmp_path):
    lines = ["sample_id;condition;severity;answer_space;label;output", "1;blur;0,5;mc;B;The answer is (B)"]
    lines += [
        "2;blur;0,5;open;cat;Cat.",
        "3;blur;0,5;yes_no_unknown;no;Unknown, no way to tell",
        "3;normal;;yes_no;no;No",
    ]
    write(tmp_path / "m.csv", "\n".join(lines))
    assert tally(tmp_path, keys=("condition",)) == {"normal": (1, 1, 0), "blur_0.5": (2, 3, 0)}


def test_a_stored_verdict_is_left_to_the_general_reader(tmp_path):
    rows = [{"sample_id": i, "condition": "blur", "label": "yes", "output": "Yes", "correct": False} for i in range(3)]
    write(tmp_path / "m.jsonl", rows)
    write(tmp_path / "other" / "n.jsonl", results([1, 0], drop=0.5))
    assert tally(tmp_path) == {"m": (0, 3, 0), "n": (1, 2, 0)}


def test_aokvqa_samples_and_predictions(tmp_path):
    sample = {"id": "q", "choices": ["x", "y"], "gt_idx": 1, "out_normal": "B", "pred_normal": 1}
    sample |= {"out_noimg": "Hm", "pred_noimg": None, "out_swap": None, "preds_blur": {"0.5": 0}}
    path = write(tmp_path / "m.json", [sample])
    assert tally(path, keys=("condition",)) == {"normal": (1, 1, 0), "no_image": (0, 1, 0), "blur_p0.5": (0, 1, 0)}
    item = {"choices": ["x", "y"], "correct_choice_idx": 0, "direct_answers": ["z", "z", "w"]}
    items = [item | {"question_id": name, "difficult_direct_answer": name == "c"} for name in "abc"]
    write(tmp_path / "official" / "aokvqa_val.json", items)
    write(tmp_path / "official" / "n.json", {name: {"multiple_choice": "x", "direct_answer": "z"} for name in "ac"})
    assert tally(tmp_path / "official") == {"n": (2, 3, 0)}
    assert tally(tmp_path / "official", metric="direct_answer") == {"n": (pytest.approx(2 / 3), 2, 1)}


@pytest.mark.parametrize(
    ("place", "names"),
    [
        ("answers/llava-v1.5-7b_blur_0.5", ("llava-v1.5-7b", "blur_0.5")),
        ("no_image/llava", ("llava", "no_image")),
        ("llava/black_mask", ("llava", "black_mask")),
        ("answers/llava-original", ("llava", "original")),
        ("answers/blip-base", ("blip-base", "base")),
        ("answers/checkpoint-500", ("checkpoint-500", "base")),
    ],
)
def test_the_path_of_answers_names_their_condition(place, names):
    run = run_at(Path(place), "")
    assert (run.model, run.condition) == names


def test_a_csv_of_yes_or_no_labels_is_scored(tmp_path):
    write(tmp_path / "m.csv", "sample_id;condition;label;output\n1;original;Yes;Yes it is\n2;original;No;yes\n")
    assert tally(tmp_path) == {"m": (1, 2, 0)}


def test_no_margin_is_lost_unseen(tmp_path):
    rows = "".join(f"{i},original,yes,Yes,{text}\n" for i, text in enumerate(["1.5", "-2", "(3)", ""]))
    write(tmp_path / "m.csv", f"Sample Id,Condition,Label,Output,Margin\n{rows}")
    assert sorted(open_study(tmp_path).sql("FROM measures")["value"]) == [-2, 1.5]
    assert "1 value of margin left out, being no finite number ('(3)')" in reports(tmp_path)["m.csv"].message


def test_samples_as_a_spreadsheet_leaves_them(tmp_path):
    rows = "1,alder,clean,yes,Yes\n2,Alder,clean,no,Yes\n3,alder,Clean,no,No\nTotal,,,,\n"
    assert tally(write(tmp_path / "s.csv", "sample_id,model,condition,label,output\n" + rows)) == {"alder": (2, 3, 0)}


@pytest.mark.parametrize(
    ("name", "severity"),
    [("noise_.5", 0.5), ("noise_1e-2", 0.01), ("noise=-30", -30), ("noise-2", 2), ("noise - 2", 2)],
)
def test_severities_in_any_notation(name, severity):
    assert intervention(name) == Intervention("noise", severity)
