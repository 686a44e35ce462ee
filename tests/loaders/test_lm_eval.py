import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.harness.columns import numbers
from evalsight.loaders.harness.headlines import mme_points
from evalsight.loaders.harness.rules import mmmu_right
from evalsight.queries import analysis_named

ISO, STAMP = "2026-01-02T03-04-05.000001", "20260102_030405"
THINGS = ("apples", "boats", "clouds", "drums", "eagles", "forks", "gates", "horses")


def samples(metrics, /, **shared):
    return [
        {"doc_id": i, "target": "2", "filtered_resps": ["2"], "input": f"Count the {THINGS[i]}."} | shared | each
        for i, each in enumerate(metrics)
    ]


def lmms(folder, task, rows, figures=None, stamp=STAMP, model="lab/sim", **more):
    write(folder / f"{stamp}_samples_{task}.jsonl", rows)
    if figures is not None:
        write(folder / f"{stamp}_results.json", {"results": {task: figures}, "model_name": model} | more)
    return folder


def headlines(*paths):
    return {each.name: each for each in open_study(*paths).runs[0].headlines}


def test_each_filter_is_a_metric_of_the_same_items(tmp_path):
    shared = {"metrics": ["exact_match"], "resps": [["So 2."]], "energy": 0.5}
    rows = samples([{"exact_match": 0}] * 4, filter="strict", **shared)
    rows += samples([{"exact_match": each} for each in (1, 1, 1, 0)], filter="loose", **shared)[::-1]
    write(tmp_path / f"samples_sums_{ISO}.jsonl", rows)
    figures = {"exact_match,strict": 0.0, "exact_match_stderr,strict": "N/A", "exact_match,loose": 0.75}
    write(tmp_path / f"renamed_{ISO}.json", {"results": {"sums": figures}, "model_name": "lab/sim"})
    study = open_study(tmp_path)
    assert study.runs[0].metrics == ("exact_match,strict", "exact_match,loose")
    assert tally(tmp_path, metric="exact_match,loose") == {"lab/sim": (3, 4, 0)}
    assert study.sql("SELECT DISTINCT reply, answer FROM replies").values.tolist() == [["So 2.", "2"]]
    assert "Agrees with its summary" in reports(tmp_path)[f"samples_sums_{ISO}.jsonl"].message


def test_older_rows_take_their_filters_from_the_summary(tmp_path):
    rows = samples([{"em": 0}, {"em": 0}]) + samples([{"em": 1}, {"em": 0}])
    assert all(each.agrees for each in headlines(lmms(tmp_path, "t", rows, {"em,a": 0, "em,b": 0.5})).values())


def test_a_likelihood_task_has_options_and_no_replies(tmp_path):
    arguments = {
        f"gen_args_{i}": {"arg_0": "The sky is", "arg_1": f" {each}"} for i, each in enumerate(["green", "blue"])
    }
    weights = [["-1.5", "False"], ["-7.25", "False"]]
    row = {"doc_id": 0, "target": "1", "arguments": arguments, "filtered_resps": weights, "acc": 0.0}
    study = open_study(write(tmp_path / f"samples_sky_{ISO}.jsonl", [row]))
    assert not study.runs[0].has_replies
    found = study.sql("SELECT questions.question, reference, options[1], answer FROM questions, replies")
    assert found.values.tolist() == [["The sky is", "blue", "green", "green"]]


@pytest.mark.parametrize(("stated", "value"), [(0.75, 0.75), (0.5, 0.5)])
def test_a_group_is_one_benchmark_and_a_suite_is_not(tmp_path, stated, value):
    lmms(tmp_path, "quiz_art", samples([{"acc": 1}] * 3))
    lmms(tmp_path, "quiz_law", samples([{"acc": 0}]))
    lmms(tmp_path, "poems", samples([{"bleu": 0.5}]))
    results = {"quiz": stated, "quiz_art": 1, "quiz_law": 0}
    summary = {
        "results": {name: {"acc,none": each} for name, each in results.items()} | {"poems": {"bleu,none": 0.5}},
        "group_subtasks": {"suite": ["quiz", "poems"], "quiz": ["quiz_art", "quiz_law"]},
    }
    write(tmp_path / f"{STAMP}_results.json", summary)
    study = open_study(tmp_path)
    assert set(study.benchmarks) == {"quiz", "poems"}
    assert tally(tmp_path, keys=("group",), benchmark="quiz", by="category") == {"art": (3, 3, 0), "law": (0, 1, 0)}
    assert [run.headlines[0].value for run in study.runs if run.benchmark == "quiz"] == [value]


def test_reruns_are_separate_runs_and_folders_pair_by_id(tmp_path):
    rows = samples([{"acc": each} for each in (1, 0, 1)])
    lmms(tmp_path / "a", "t", rows, {})
    lmms(tmp_path / "a", "t", rows[:2], {}, stamp="20260103_000000")
    lmms(tmp_path / "b", "t", rows[::-1], {}, model="/models/other/checkpoint-50")
    study = open_study(tmp_path / "a", tmp_path / "b")
    assert [(each.name, each.items) for each in study.benchmarks.values()] == [("t", 3)]
    labels = {"sim (2026-01-02 03:04:05)", "sim (2026-01-03 00:00:00)", "other/checkpoint-50"}
    assert {study.label(run) for run in study.runs} == labels


def test_one_task_numbered_in_two_ways_is_not_paired(tmp_path):
    rows = samples([{"acc": 1}] * 8)
    lmms(tmp_path / "a", "t", rows, {})
    lmms(tmp_path / "b", "t", [row | {"doc_id": row["doc_id"] + 1} for row in rows], {}, model="other")
    assert len(open_study(tmp_path).benchmarks) == 2
    assert any("other questions" in each.message for each in reports(tmp_path).values())


def test_an_item_table_joins_only_the_task_that_it_describes(tmp_path):
    lmms(tmp_path, "counting", samples([{"acc": 1}] * 8))
    lmms(tmp_path, "naming", samples([{"acc": 1, "input": f"Name that {each}."} for each in ("tune", "tree")]))
    table = [{"id": i, "question": f"Count the {each}.", "category": "ab"[i % 2]} for i, each in enumerate(THINGS)]
    write(tmp_path / "items.jsonl", table)
    study = open_study(tmp_path)
    assert (list(study.facets("counting")), list(study.facets("naming"))) == (["category"], [])
    assert reports(tmp_path)["items.jsonl"].status == "loaded"


def test_a_cut_file_and_a_wrong_figure_are_warnings(tmp_path):
    text = "".join(json.dumps(row) + "\n" for row in samples([{"acc": 1}] * 4))
    lmms(tmp_path / "cut", "t", text[:-9], {"acc,none": 1}, **{"n-samples": {"t": {"effective": 4}}})
    lmms(tmp_path / "off", "t", text, {"acc,none": 0.75}, model="other")
    told = reports(tmp_path)
    assert "holds 3 items where its summary counts 4" in told[f"cut/{STAMP}_samples_t.jsonl"].message
    assert "give 100.00% for acc, but its summary says 75.00%" in told[f"off/{STAMP}_samples_t.jsonl"].message
    result = analysis_named("headline")(open_study(tmp_path))
    assert dict(result.table[["model", "check"]].values) == {"lab/sim": "agrees", "other": "differs"}
    assert "differs on 1 of 2 figures" in result.finding


def test_a_broken_summary_costs_no_samples(tmp_path):
    write(lmms(tmp_path / "lab__sim", "t", samples([{"acc": 1}])) / f"{STAMP}_results.json", '{"results": {"t"')
    assert tally(tmp_path) == {"lab/sim": (1, 1, 0)}
    assert reports(tmp_path)[f"lab__sim/{STAMP}_results.json"].status == "failed"


def test_recent_rows_have_token_counts_and_pictures(tmp_path):
    write(tmp_path / "pictures" / "a.png", b"x")
    counts = [{"input_tokens": 9, "output_tokens": 3}, {"input_tokens": 1, "output_tokens": 2}]
    rows = samples([{"acc": 1}], filtered_resps="Two.", input_media=["/far/pictures/a.png"], token_counts=counts)
    study = open_study(lmms(tmp_path, "t", rows))
    assert dict(study.sql("SELECT name, value FROM measures").values) == {"tokens": 5, "input_tokens": 10}
    assert (study.sql("FROM replies")["reply"][0], study.benchmarks["t"].pictured) == ("Two.", 1)


def test_the_single_document_of_early_versions(tmp_path):
    arguments = {"model": "llava", "model_args": "pretrained=lab/sim,conv_template=v1", "log_samples": True}
    logs = samples([{"acc": 1}, {"acc": 0}], arguments=["Count.", {"until": []}, "<function>", 0, "t", "val"])
    write(tmp_path / "t.json", {"args": arguments, "model_configs": {"task": "t"}, "logs": logs})
    write(tmp_path / "results.json", {"results": {"t": {"acc,none": 0.5}}})
    assert tally(tmp_path, keys=("benchmark", "model")) == {("t", "lab/sim"): (1, 2, 0)}
    assert headlines(tmp_path)["acc"].agrees


def test_metrics_that_share_out_the_items_are_a_facet(tmp_path):
    rows = samples([{"r_overall": score, f"r_{name}_split": score} for name, score in [("human", 0), ("made", 1)]])
    assert tally(lmms(tmp_path, "t", rows), keys=("group",), by="split") == {"human": (0, 1, 0), "made": (1, 1, 0)}


def test_ratings_and_error_rates_are_no_scores(tmp_path):
    settings = {"t": {"metric_list": [{"metric": "stars"}, {"metric": "wer", "higher_is_better": False}]}}
    lmms(tmp_path, "t", samples([{"stars": 1, "wer": 0.1}, {"stars": 4, "wer": 0.3}]), {}, configs=settings)
    assert tally(tmp_path) == {"lab/sim": (0, 0, 2)}
    assert headlines(tmp_path)["stars"].value == 2.5


def test_mme_is_one_metric_with_pictures_as_clusters(tmp_path):
    cases = [("perception", "color", 1), ("perception", "color", 0), *[("cognition", "code_reasoning", 1)] * 2]
    objects = [
        {f"mme_{part}_score": {"question_id": "1.png", "category": category, "score": score}}
        for part, category, score in cases
    ]
    study = open_study(
        lmms(tmp_path, "mme", samples(objects, filtered_resps=["Yes."]), {"mme_cognition_score,none": 200})
    )
    assert tally(tmp_path, keys=("group",), by="category") == {"color": (1, 2, 0), "code_reasoning": (2, 2, 0)}
    assert study.sql("SELECT count(DISTINCT cluster), any_value(answer) FROM items, replies").values.tolist() == [
        [2, "yes"]
    ]
    assert [(each.value, each.agrees) for each in study.runs[0].headlines] == [(50, None), (200, True)]


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_mme_points_are_50_for_one_question_of_a_picture_and_200_for_both(pairs):
    pictures = [number for number in range(len(pairs)) for _ in "ab"]
    (found,) = mme_points(["color"] * len(pictures), pictures, numbers(each for pair in pairs for each in pair), {})
    assert found.value == pytest.approx(sum((0, 50, 200)[a + b] for a, b in pairs) / len(pairs))


def test_pope_leads_with_f1(tmp_path):
    pairs = [("yes", "yes"), ("yes", "no"), ("yes", "no"), ("no", "yes"), ("no", "no")]
    objects = [{"score": int(a == b), "ground_truth": a, "prediction": b} for a, b in pairs]
    rows = samples([dict.fromkeys(["pope_accuracy", "pope_f1_score", "pope_yes_ratio"], each) for each in objects])
    (run,) = open_study(lmms(tmp_path, "pope", rows, {"pope_accuracy,none": 0.4, "pope_f1_score,none": 0.4})).runs
    assert run.metrics == ("pope_accuracy",)
    assert [each.value for each in run.headlines] == pytest.approx([0.4, 1 / 2, 1 / 3, 0.4])
    assert run.headlines[0].agrees


def test_mmmu_is_scored_by_its_rule_and_says_so(tmp_path):
    cases = [("multiple-choice", "B", ["B"]), ("multiple-choice", "B", ["C"]), ("open", "1,200", ["1200.0"])]
    objects = [{"subdomain": "Math", "question_type": a, "answer": b, "parsed_pred": c} for a, b, c in cases]
    lmms(tmp_path, "mmmu_val", samples([{"mmmu_acc": each} for each in objects]), {"mmmu_acc,none": 0.33333})
    assert tally(tmp_path, keys=("group",), by="category") == {"Science": (2, 3, 0)}
    assert "MMMU's rule" in open_study(tmp_path).runs[0].note
    assert "counts no open answer" in reports(tmp_path)[f"{STAMP}_samples_mmmu_val.jsonl"].message


@pytest.mark.parametrize(
    ("reference", "answer", "right"),
    [("0.333", "0.33", True), ("1.06", "1.0", False), ("['Tampa', 'Miami']", "in miami", True), ("a", "cat", False)],
)
def test_open_answers_of_mmmu(reference, answer, right):
    assert mmmu_right(reference, [answer], is_open=True) is right


@pytest.mark.parametrize(("stated", "counts"), [(50, (1, 2, 0)), (100, (0, 0, 2))])
def test_equal_answers_are_right_only_if_that_gives_the_summary(tmp_path, stated, counts):
    rows = samples([{"seed_all": {"pred": each, "answer": "A"}} for each in "AB"])
    assert tally(lmms(tmp_path, "seed", rows, {"seed_all,none": stated})) == {"lab/sim": counts}


def test_rotations_are_folded_into_their_question(tmp_path):
    def asked(index, first, second, answer):
        return {"gpt_eval_score": {"index": index, "A": first, "B": second, "answer": answer, "prediction": "A"}}

    rows = samples([asked(1, "cat", "dog", "A"), asked(1_000_001, "dog", "cat", "B"), asked(2, "up", "down", "A")])
    assert tally(lmms(tmp_path, "mmbench", rows, {})) == {"lab/sim": (1, 2, 0)}


def test_a_summary_alone_is_no_run(tmp_path):
    summary = {"results": {"sums": {"alias": "sums", "acc,none": 0.5}}, "higher_is_better": {"sums": {"acc": True}}}
    write(tmp_path / "results_2026-01-02T10-11-12.5.json", summary)
    assert not open_study(tmp_path).runs
    assert "--log_samples" in open_study(tmp_path).catalog.files[0].message


@pytest.mark.parametrize(
    "metrics",
    [
        lambda right: {"latency": 0.3, "format_score": 1.0, "acc_score": float(right)},
        lambda right: {"acc": 100.0 * right},
        lambda right: {"acc": {"is_correct": str(right)}},
        lambda right: {"standard_eval": {"response": ["x"], "scores": [right]}},
        lambda right: {"metrics": {"acc_score": float(right)}},
    ],
)
def test_the_verdict_is_found_without_a_summary(tmp_path, metrics):
    rows = [{"doc_id": i, "target": "A", "filtered_resps": "A"} | metrics(i > 0) for i in range(4)]
    assert tally(write(tmp_path / "sim/20260102_101112_samples_sums.jsonl", rows)) == {"sim": (3, 4, 0)}


def test_extracted_letters_need_no_summary(tmp_path):
    rows = samples([{"seed_all": {"pred": letter, "answer": "A"}} for letter in ("A", "B", "", "A")])
    assert tally(lmms(tmp_path / "sim", "seed", rows)) == {"sim": (2, 4, 0)}


def test_a_summary_may_weigh_groups_equally(tmp_path):
    objects = [{"task_type": kind, "pred_answer": said, "answer": "A"} for kind, said in ("xA", "xA", "xA", "yB")]
    lmms(tmp_path, "films", samples([{"points": each} for each in objects]), {"points,none": 50.0})
    assert tally(tmp_path) == {"lab/sim": (3, 4, 0)}
    assert (headlines(tmp_path)["points"].value, headlines(tmp_path)["points"].agrees) == (0.5, True)


def test_kinds_of_question_may_name_their_score_differently(tmp_path):
    rows = samples([{"vsi": {"accuracy": 1.0}}, {"vsi": {"MRA:.5:.95:.05": 0.5}}])
    assert tally(lmms(tmp_path / "sim", "rooms", rows)) == {"sim": (1.5, 2, 0)}


def test_hallusionbench_is_read_by_its_rule(tmp_path):
    objects = [
        {"set_id": "0", "figure_id": figure, "question_id": question, "gt_answer": "1", "model_prediction": reply}
        for figure, question, reply in [("0", "0", "Yes."), ("0", "1", "yes"), ("1", "0", "No"), ("1", "1", "No")]
    ]
    rows = samples([dict.fromkeys(("aAcc", "qAcc", "fAcc"), each) for each in objects])
    lmms(tmp_path, "illusions", rows, {"aAcc,none": 0.5, "qAcc,none": 0.0, "fAcc,none": 0.5})
    assert tally(tmp_path) == {"lab/sim": (2, 4, 0)}
    assert [each.agrees for each in headlines(tmp_path).values()] == [True] * 3


def test_naturalbenchs_score_is_the_answer_given(tmp_path):
    rows = samples([{"naturalbench_Acc": {"id": i, "score": said}} for i, said in enumerate([1, 0, 0, -1])])
    assert tally(lmms(tmp_path / "sim", "pairs", rows)) == {"sim": (3, 4, 0)}


def test_a_suite_that_the_harness_does_not_pool_is_not_pooled(tmp_path):
    lmms(tmp_path, "sums", samples([{"acc": 1}]))
    lmms(tmp_path, "maps", samples([{"acc": 0}]))
    results = {"mine": {"alias": "mine"}, "sums": {"acc,none": 1}, "maps": {"acc,none": 0}}
    write(tmp_path / f"{STAMP}_results.json", {"results": results, "group_subtasks": {"mine": ["sums", "maps"]}})
    assert tally(tmp_path, keys=("benchmark",)) == {"sums": (1, 1, 0), "maps": (0, 1, 0)}


@pytest.mark.parametrize("summarised", [True, False])
def test_early_files_name_neither_task_nor_filter(tmp_path, summarised):
    rows = [row for verdict in (0, 1) for row in samples([{"em": verdict}] * 2, resps=[["So 2."]])]
    write(tmp_path / "pretrained__lab__sim_word_sums.jsonl", json.dumps(rows, indent=2))
    if summarised:
        write(tmp_path / "results.json", {"results": {"word_sums": {"em,strict": 0, "em,loose": 1}, "sums": {}}})
        assert tally(tmp_path, keys=("benchmark",), metric="em,loose") == {"word_sums": (2, 2, 0)}
    assert list(tally(tmp_path).values()) == [(0, 2, 0)]


def test_an_error_rate_is_not_the_score_for_lack_of_a_summary(tmp_path):
    assert tally(lmms(tmp_path / "sim", "speech", samples([{"wer": 0.25, "em": 0}]))) == {"sim": (0, 1, 0)}


def test_open_answers_that_are_listed_for_each_reply():
    assert mmmu_right("12", [[12.0, "it is 12"]], is_open=True)
    assert not mmmu_right("12", [[120.0]], is_open=True)


def test_a_test_split_is_unscored_and_not_all_wrong(tmp_path):
    lmms(tmp_path, "signs_test", samples([{"exact_match": 0, "submission": {"answer": "x"}}] * 4, target="answer"))
    assert list(tally(tmp_path).values()) == [(0, 0, 4)]


def test_a_rule_that_accepts_nothing_proves_nothing(tmp_path):
    lmms(tmp_path, "boxes", samples([{"hit": {"answer": "a dog", "pred": [0, 0, 1, 1]}}] * 4), {"hit,none": 0.004})
    assert tally(tmp_path) == {"lab/sim": (0, 0, 4)}


def test_a_judges_verdict_beside_its_mark_out_of_5(tmp_path):
    judged = [{"Correctness": "yes", "score": 4}, {"Correctness": "no", "score": 1}]
    rows = samples([{"judge_score": each, "judge_accuracy": each} for each in judged])
    lmms(tmp_path, "clips", rows, {"judge_score,none": 2.5, "judge_accuracy,none": 50})
    assert tally(tmp_path) == {"lab/sim": (1, 2, 0)}
    assert all(each.agrees for each in headlines(tmp_path).values())


def test_metrics_that_were_saved_as_text(tmp_path):
    lmms(tmp_path, "t", samples([{"acc": each} for each in ("True", "False", 0.0, "0.5")]), {"acc,none": 0.375})
    assert tally(tmp_path) == {"lab/sim": (1.5, 4, 0)}


@pytest.mark.parametrize(
    ("key", "values", "benchmarks"),
    [("doc_to_text", "xy", 2), ("test_split", ("val", "test"), 2), ("dataset_name", "xy", 1)],
)
def test_a_group_of_prompts_or_splits_is_not_pooled(tmp_path, key, values, benchmarks):
    configs = {f"quiz_{each}": {"dataset_path": "lab/quiz", key: each} for each in values}
    for task in configs:
        lmms(tmp_path, task, samples([{"acc": 1}] * 3))
    results = {task: {"acc,none": 1} for task in configs}
    summary = {"results": results, "configs": configs, "group_subtasks": {"quiz": list(configs)}}
    write(tmp_path / f"{STAMP}_results.json", summary)
    assert len(open_study(tmp_path).benchmarks) == benchmarks


def test_runs_that_were_cut_short_share_one_note(tmp_path):
    for size in (2, 3):
        counts = {"n-samples": {"t": {"original": 8, "effective": size}}}
        lmms(tmp_path / str(size), "t", samples([{"acc": 1}] * size), {}, model=f"m{size}", **counts)
    notes = analysis_named("accuracy")(open_study(tmp_path)).notes
    assert [each for each in notes if "holds only" in each] == ["A run of t holds only some of its 8 items."]
