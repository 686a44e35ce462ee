import base64
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from making import reports, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.readers.vlmevalkit.files import name_of

THINGS = ("apple", "boat", "cloud", "drum", "eagle", "fork")


def sheet(top, name, rows, day="T20260102_Gabc123"):
    path = top / "outputs" / "sim_7b" / day / f"sim_7b_{name}"
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame(rows)
    frame.to_excel(path, index=False) if path.suffix == ".xlsx" else frame.to_csv(path, index=False)
    return path


def asked(size=4, **columns):
    return [
        {
            "index": i,
            "question": f"Where is the {THINGS[i]}?",
            "A": "left",
            "B": "None",
            "answer": "A",
            "prediction": "A",
        }
        | {name: each[i] if isinstance(each, list) else each for name, each in columns.items()}
        for i in range(size)
    ]


def figures(top):
    return {each.name: (pytest.approx(each.value), each.agrees) for each in open_study(top).runs[0].headlines}


@pytest.mark.parametrize(
    ("path", "parts"),
    [
        ("m_1/T20260102_Gabc/m_1_MMBench_DEV_EN_V11_openai_result.xlsx", ("m_1", "MMBench_DEV_EN_V11", "openai")),
        ("gpt-4o/T20260102-101112/gpt-4o_MMVet_gpt-4-turbo_score.csv", ("gpt-4o", "MMVet", "gpt-4-turbo")),
        ("downloads/qwen_chat_MME_auxmatch.xlsx", ("qwen_chat", "MME", "")),
    ],
)
def test_names(path, parts):
    name = name_of(Path(path))
    assert (name.model, name.dataset, name.judge) == parts


def test_the_judged_twin_is_read_once_and_checked_by_split(tmp_path):
    sheet(tmp_path, "Quiz.xlsx", asked())
    judged = sheet(tmp_path, "Quiz_openai_result.xlsx", asked(hit=[1, 1, 0, 1], split=["val"] * 3 + ["dev"]))
    sheet(tmp_path, "Quiz_acc.csv", [{"split": "dev", "Overall": 0.5}, {"split": "val", "Overall": 2 / 3}])
    assert figures(tmp_path) == {"accuracy, val": (2 / 3, True), "accuracy, dev": (1, False)}
    shutil.copy(judged, judged.parents[1])
    assert tally(tmp_path, keys=("benchmark", "model")) == {("Quiz", "sim_7b"): (3, 4, 0)}
    assert open_study(tmp_path).sql("SELECT options[2] AS b FROM questions")["b"][0] == "None"


def test_two_judges_of_the_same_predictions_are_one_run(tmp_path):
    sheet(tmp_path, "Quiz_gpt-4o-mini_result.xlsx", asked(hit=[1, 1, 0, 0]))
    sheet(tmp_path, "Quiz_exact_matching_result.xlsx", asked(hit=[1, 0, 0, 0])[::-1])
    assert [tally(tmp_path, judge=each)["sim_7b"][0] for each in ("gpt-4o-mini", "exact_matching", "all")] == [2, 1, 1]


def test_predictions_alone_are_unscored(tmp_path):
    sheet(tmp_path, "Quiz.xlsx", asked())
    assert tally(tmp_path) == {"sim_7b": (0, 0, 4)}


def test_a_question_must_be_right_in_every_rotation(tmp_path):
    turned = asked(2, index=[1_000_000, 1_000_001], A="None", B="left", answer="B", prediction=["(B).", "A"])
    sheet(tmp_path, "Quiz.xlsx", asked(2) + turned)
    assert tally(tmp_path) == {"sim_7b": (1, 2, 0)}
    assert "no judge" in open_study(tmp_path).runs[0].note
    sheet(tmp_path, "Quiz_openai_result.xlsx", asked(2, hit=[0, 0], g_index=[0, 1]))
    assert figures(tmp_path) == {"circular accuracy": (0, None)}
    assert "rotation 2, where B is right" in open_study(tmp_path).sql("FROM replies")["steps"][0]


def test_failed_calls_and_guesses_are_marked(tmp_path):
    replies = ["A", "Failed to obtain answer via API.", "Hmm.", "B"]
    logs = ["", "", "Match Log: Failed to predict, thus randomly generate one. ", ""]
    sheet(tmp_path, "Quiz_openai_result.xlsx", asked(prediction=replies, log=logs, hit=[1, 0, 1, 0]))
    study = open_study(tmp_path)
    assert study.sql("FROM responses ORDER BY item")["failed"].tolist() == [False, True, True, False]
    assert "1 call of the model's API failed" in study.runs[0].note
    assert "1 answer at random" in study.runs[0].note
    assert [tally(tmp_path, metric=each)["sim_7b"][0] for each in ("hit", "hit_without_guesses")] == [2, 1]


def test_mathvista_is_scored_by_its_rule(tmp_path):
    rows = asked(
        5,
        question_type=["multi_choice"] * 2 + ["free_form"] * 3,
        answer_type=["text", "text", "integer", "integer", "float"],
        choices=["['9 m', '7 m']"] * 2 + [None] * 3,
        answer_option=["B", "B", None, None, None],
        answer=["7 m", "7 m", "3", "3", "0.5"],
        res=["7 m", "A", "3", "3.5", "0.50"],
    )
    sheet(tmp_path, "MathVista_MINI_gpt-4o-mini.xlsx", rows)
    sheet(tmp_path, "MathVista_MINI_gpt-4o-mini_score.csv", [{"Task&Skill": "Overall", "tot": 5, "acc": 60.0}])
    assert figures(tmp_path) == {"accuracy": (0.6, True)}


def test_mme_and_pope_get_their_own_figures(tmp_path):
    matched = {"answer": ["Yes", "No"] * 2, "extracted": ["Yes", "No", "Yes", "Yes"], "score": [True] * 3 + [False]}
    categories = ["color"] * 2 + ["code_reasoning"] * 2
    sheet(tmp_path / "a", "MME_auxmatch.xlsx", asked(category=categories, image_path="1.jpg", **matched))
    sheet(tmp_path / "a", "MME_score.csv", [{"perception": 200.0, "reasoning": 50.0, "color": 200.0}])
    assert figures(tmp_path / "a") == {"MME perception": (200, True), "MME cognition": (50, True)}
    assert open_study(tmp_path / "a").sql("FROM items")["cluster"].nunique() == 2

    sheet(tmp_path / "b", "POPE_auxmatch.xlsx", asked(category=["random,popular", *["random"] * 3], **matched))
    sheet(tmp_path / "b", "POPE_score.csv", [{"split": "Overall", "Overall": 600 / 7, "acc": 80.0}])
    found = figures(tmp_path / "b")
    assert (found["F1"], found["accuracy"]) == ((6 / 7, True), (0.8, True))
    assert tally(tmp_path / "b", keys=("group",), by="category") == {"popular": (1, 1, 0), "random": (3, 4, 0)}


def test_a_tsv_with_pictures_is_the_item_table(tmp_path):
    pictures = [b"\x89PNG\r\n\x1a\n" + random.Random(seed).randbytes(200_000) for seed in range(3)]
    a, b, c = (base64.b64encode(each).decode() for each in pictures)
    table = pd.DataFrame(asked(image=[a, "0", str([b, c]), c], hint='Look\tclosely,\n"now".', category=list("xxyy")))
    write(tmp_path / "LMUData" / "Quiz.tsv", table.drop(columns="prediction").to_csv(sep="\t", index=False))
    sheet(tmp_path, "Quiz_openai_result.xlsx", asked(hit=[1, 1, 0, 1]))
    paths = (tmp_path / "outputs", tmp_path / "LMUData")
    study = open_study(*paths)
    assert tally(*paths, keys=("group",), by="category") == {"x": (2, 2, 0), "y": (1, 2, 0)}
    shown = study.sql("SELECT cluster, path FROM items JOIN pictures USING (item) ORDER BY id, position")
    assert [pictures.index(Path(path).read_bytes()) for path in shown["path"]] == [0, 0, 1, 2, 2]
    assert shown["cluster"][0] == shown["cluster"][1]
    assert reports(*paths)["LMUData/Quiz.tsv"].status == "loaded"


@pytest.mark.parametrize(("dataset", "total"), [("DocVQA_VAL", 1.75), ("ChartQA_TEST", 2.75), ("TextVQA_VAL", 2.0)])
def test_matches_of_open_answers_follow_their_data_sets_rule(tmp_path, dataset, total):
    """For DocVQA a match is a distance, and the nearest reference counts."""
    matches = ["[0.0, 1.0]", "[0.25, 0.75]", "[np.float64(1.0)]", "[False]"]
    matches[3] = "[0.6]" if dataset == "DocVQA_VAL" else matches[3]
    sheet(tmp_path, f"{dataset}.xlsx", asked())
    sheet(tmp_path, f"{dataset}_results.xlsx", asked(eval_match=matches, eval_score=0.5))
    assert tally(tmp_path) == {"sim_7b": (total, 4, 0)}


@pytest.mark.parametrize(("stated", "expected"), [(75.0, (3, 4, 0)), (100.0, (0, 0, 4))])
def test_extracted_answers_are_matched_only_if_that_gives_the_summary(tmp_path, stated, expected):
    sheet(tmp_path, "MathVision_gpt-4o.xlsx", asked(answer="0.5", choices="[]", res=["0.5", "0.50", "1/2", "3"]))
    sheet(tmp_path, "MathVision_gpt-4o_score.csv", [{"Subject": "Overall", "tot": 4, "acc": stated}])
    assert tally(tmp_path) == {"sim_7b": expected}


def test_predictions_that_were_judged_on_a_later_day_are_one_run(tmp_path):
    sheet(tmp_path, "AI2D_TEST.xlsx", asked())
    sheet(tmp_path, "AI2D_TEST.xlsx", asked(), day="T20260103_Gabc123")
    sheet(tmp_path, "AI2D_TEST_openai_result.xlsx", asked(hit=[1, 1, 1, 0]), day="T20260103_Gabc123")
    sheet(tmp_path, "AI2D_TEST_openai_vanilla_all_result.xlsx", asked(hit=1), day="T20260103_Gabc123")
    assert tally(tmp_path) == {"sim_7b": (3, 4, 0)}


def test_a_judge_of_any_name(tmp_path):
    sheet(tmp_path, "AI2D_TEST.xlsx", asked())
    sheet(tmp_path, "AI2D_TEST_sim-judge_result.xlsx", asked(hit=[1, 1, 1, 0]))
    assert tally(tmp_path, keys=("benchmark",)) == {"AI2D_TEST": (3, 4, 0)}


def open_rows(references, replies):
    return [
        {"index": i, "question": f"What is on sign {i}?", "answer": references, "prediction": reply}
        for i, reply in enumerate(replies)
    ]


def test_predictions_are_scored_by_their_data_sets_metric(tmp_path):
    sheet(tmp_path, "TextVQA_VAL.xlsx", open_rows(str(["stop"] * 8 + ["go"] * 2), ["Stop.", "go", "wait", "stop"]))
    sheet(tmp_path, "TextVQA_VAL_acc.csv", [{"Overall": 65.0}])
    assert figures(tmp_path) == {"accuracy": (0.65, True)}
    assert "the VQA score" in open_study(tmp_path).runs[0].note


def test_ocrbench_counts_right_answers(tmp_path):
    path = sheet(tmp_path, "OCRBench.xlsx", open_rows("['stop']", ["It says STOP", "go", "stop"]))
    write(path.with_name("sim_7b_OCRBench_score.json"), {"Final Score": 2, "Final Score Norm": 0.2})
    assert figures(tmp_path)["OCRBench score"] == (2, True)


def test_a_split_without_references_is_unscored(tmp_path):
    sheet(tmp_path, "DocVQA_TEST.xlsx", open_rows(None, ["stop", "go"]))
    assert tally(tmp_path) == {"sim_7b": (0, 0, 2)}
    sheet(tmp_path, "DocVQA_TEST_openai_result.xlsx", [row | {"hit": 0} for row in open_rows(None, ["stop", "go"])])
    assert tally(tmp_path) == {"sim_7b": (0, 0, 2)}


@pytest.mark.parametrize(("stated", "counts"), [(0.75, (3, 4, 0)), (1.0, (0, 0, 4))])
def test_options_are_matched_only_if_that_gives_the_summary(tmp_path, stated, counts):
    sheet(tmp_path, "MMStar.xlsx", asked(prediction=["A", "(A)", "left", "B"]))
    sheet(tmp_path, "MMStar_acc.csv", [{"split": "none", "Overall": stated}])
    assert tally(tmp_path) == {"sim_7b": counts}


def test_stored_verdicts_replace_those_of_the_rule(tmp_path):
    rows = open_rows("7", ["7", "8"])
    sheet(tmp_path, "ChartQA_TEST.xlsx", rows, day="T20260101_Gabc123")
    sheet(tmp_path, "ChartQA_TEST_results.xlsx", [row | {"eval_match": "[True]"} for row in rows])
    assert tally(tmp_path) == {"sim_7b": (2, 2, 0)}


@pytest.mark.parametrize("judge", ["sim-7b", "sim_7b"])
def test_a_judge_of_any_name_with_no_suffix_and_a_data_set_with_a_longer_name(tmp_path, judge):
    sheet(tmp_path, "MMVet.xlsx", asked(prediction="B"))
    sheet(tmp_path, "MMVet_Hard.xlsx", asked())
    sheet(tmp_path, f"MMVet_Hard_{judge}.xlsx", asked(score=0.5))
    sheet(tmp_path, f"MMVet_Hard_{judge}_score.csv", [{"Category": "Overall", "acc": 50}])
    assert tally(tmp_path, keys=("benchmark",)) == {"MMVet": (0, 0, 4), "MMVet_Hard": (2, 4, 0)}
    assert [each.agrees for run in open_study(tmp_path).runs for each in run.headlines] == [True]


def test_replies_that_were_cut_down_for_judging_are_one_run_and_stay_whole(tmp_path):
    sheet(tmp_path, "Quiz_COT.xlsx", asked(prediction="Let me see. Answer: A"))
    sheet(tmp_path, "Quiz_COT_cotpost.xlsx", asked())
    sheet(tmp_path, "Quiz_COT_cotpost_openai_result.xlsx", asked(hit=[1, 1, 1, 0]))
    sheet(tmp_path, "Quiz_COT_cotpost_acc.csv", [{"split": "none", "Overall": 0.75}])
    assert tally(tmp_path, keys=("benchmark",)) == {"Quiz_COT": (3, 4, 0)}
    assert figures(tmp_path) == {"accuracy": (0.75, True)}
    found = open_study(tmp_path).sql("SELECT DISTINCT reply, answer FROM replies")
    assert found.values.tolist() == [["Let me see. Answer: A", "A"]]


def test_verdicts_on_other_replies_than_the_predictions_are_flagged(tmp_path):
    sheet(tmp_path, "Quiz.xlsx", asked(prediction=list("ABBA")))
    sheet(tmp_path, "Quiz_openai_result.xlsx", asked(hit=1))
    assert any("For 2 replies it holds another text" in each.message for each in reports(tmp_path).values())


def test_replies_that_pandas_respelled_are_the_same_replies(tmp_path):
    sheet(tmp_path, "Quiz.xlsx", asked(prediction=["None", "N/A", "3", "2.5"]))
    sheet(tmp_path, "Quiz_openai_result.xlsx", asked(prediction=["nan", "nan", "3.0", "2.5"], hit=1))
    assert not any("another text" in each.message for each in reports(tmp_path).values())


def test_a_score_of_minus_1_and_a_row_of_totals_are_no_verdicts(tmp_path):
    sheet(tmp_path, "Video-MME_8frame_score.xlsx", [*asked(score=[1, -1, 1, -1]), {"index": "Mean", "score": 0.5}])
    assert tally(tmp_path) == {"sim_7b": (2, 2, 2)}


def test_mmvp_counts_pairs_and_dynamath_the_worst_variant(tmp_path):
    sheet(tmp_path / "a", "MMVP_openai_result.xlsx", asked(hit=[1, 1, 1, 0]))
    sheet(tmp_path / "a", "MMVP_acc.csv", [{"Average": 0.75, "Overall": 0.5}])
    assert figures(tmp_path / "a") == {"accuracy": (0.75, True), "pair accuracy": (0.5, True)}
    sheet(tmp_path / "b", "DynaMath_gpt-4o.xlsx", asked(qid=[1, 2, 1, 2], correct=[True, True, True, False]))
    stated = [{"Setting": "Average", "Overall": 0.75}, {"Setting": "Worst Case", "Overall": 0.5}]
    sheet(tmp_path / "b", "DynaMath_gpt-4o_score.csv", stated)
    assert figures(tmp_path / "b") == {"accuracy": (0.75, True), "worst-case accuracy": (0.5, True)}
    assert open_study(tmp_path / "b").sql("FROM items")["cluster"].nunique() == 2


def test_judged_files_of_two_settings_are_not_twins(tmp_path):
    sheet(tmp_path, "Clips_8frame_score.xlsx", asked(score=1))
    sheet(tmp_path, "Clips_8frame_subs_score.xlsx", asked(score=0, prediction="B"))
    assert tally(tmp_path, keys=("benchmark",)) == {"Clips_8frame": (4, 4, 0), "Clips_8frame_subs": (0, 4, 0)}
