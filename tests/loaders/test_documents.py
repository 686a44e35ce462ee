"""The shapes in which people's own scripts save results. In each, 8 of a run's 12 replies are right."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.readers import general
from evalsight.loaders.source import Source

RIGHT = [i % 3 > 0 for i in range(12)]
ROWS = results(RIGHT)
BARE = [{"question": f"What is {i}?", "response": f"reply {i}"} for i in range(12)]
KEYED = {row["id"]: {"response": row["response"], "correct": row["correct"]} for row in ROWS}
ONE = {"alder": (8, 12, 0)}
TWO = {"alder": (8, 12, 0), "birch": (8, 12, 0)}


def judged(**columns):
    """Each column is a function of the row's number and verdict."""
    return [
        {"id": i, "response": f"reply {i}"} | {name: cell(i, right) for name, cell in columns.items()}
        for i, right in enumerate(RIGHT)
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"colour": ROWS[:7], "count": ROWS[7:]},
        {
            "results": {
                "colour": {"accuracy": 0.5, "details": ROWS[:7]},
                "count": {"accuracy": 0.8, "details": ROWS[7:]},
            }
        },
        {"results": {"colour": {"accuracy": 1.0}, "count": {"accuracy": 0.0}}, "samples": ROWS},
        {"all": ROWS, "failures": ROWS[::3]},
        {"accuracy": 0.67} | KEYED,
        {"config": {"output": "out/", "prompt": "Answer."}, "answers": KEYED},
        {"correct": BARE[:8], "incorrect": BARE[8:]},
        {key: [each] for key, each in KEYED.items()},
        [ROWS[:5], ROWS[5:]],
        [{"accuracy": 0.67, "correct": 8, "total": 12}, *ROWS],
        [*(row | {"score": int(right)} for row, right in zip(BARE, RIGHT, strict=True)), {"score": 0.67}],
        [{"id": row["id"], "result": KEYED[row["id"]]} for row in ROWS],
        pd.DataFrame(ROWS).to_json(),
        pd.DataFrame(ROWS).to_json(orient="split"),
        pd.DataFrame(ROWS).to_dict("list"),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        "".join(json.dumps(row, indent=2) + "\n" for row in ROWS) + '{\n  "id": "q12",\n  "correct": tr',
    ],
)
def test_every_record_is_found(tmp_path, document):
    assert tally(write(tmp_path / "alder.json", document)) == ONE


@pytest.mark.parametrize(
    "document",
    [
        {"alder": ROWS, "birch": ROWS},
        {"alder": KEYED, "birch": KEYED},
        [{"id": key, "models": dict.fromkeys(TWO, each)} for key, each in KEYED.items()],
        [{"id": key, "responses": [each | {"model": model} for model in TWO]} for key, each in KEYED.items()],
    ],
)
def test_models_in_one_document_are_runs(tmp_path, document):
    assert tally(write(tmp_path / "all.json", document)) == TWO


def test_records_that_are_left_out_are_named(tmp_path):
    write(tmp_path / "alder.json", {"results": ROWS, "retries": results([True] * 3, attempt=2)})
    assert tally(tmp_path) == ONE
    assert "not those under 'retries'" in reports(tmp_path)["alder.json"].message


def test_settings_and_training_logs_are_no_runs(tmp_path):
    write(tmp_path / "run.json", {"args": {"output": "out/", "model": "alder"}, "metrics": {"accuracy": 0.5}})
    write(tmp_path / "log.jsonl", [{"idx": i, "loss": 0.3, "acc": i / 10} for i in range(5)])
    assert not open_study(tmp_path).runs


def test_a_folder_with_a_file_for_each_item_is_a_run(tmp_path):
    for model in TWO:
        for key, each in KEYED.items():
            write(tmp_path / model / f"{key}.json", each | {"question": f"What is {key}?"})
    write(tmp_path / "alder/0-summary.json", {"accuracy": 0.67})
    write(tmp_path / "alder/q12.json", '{"question": "Wha')
    assert tally(tmp_path) == TWO
    assert [reports(tmp_path)[f"alder/{name}.json"].status for name in ("0-summary", "q12")] == ["skipped", "failed"]


@pytest.mark.parametrize(
    "rows",
    [
        judged(judge=lambda i, right: "Correct" if right else "Wrong"),
        judged(result=lambda i, right: "correct" if right else "incorrect"),
        judged(llm_judge=lambda i, right: "Yes" if right else "No"),
        judged(correct=lambda i, right: i % 2, is_correct=lambda i, right: right),
        judged(success=lambda i, right: True, score=lambda i, right: int(right)),
        judged(success=lambda i, right: right, reward=lambda i, right: 0.25),
        [{"id": i, "count": i, "correct": right} for i, right in enumerate(RIGHT)],
    ],
)
def test_the_verdict_is_told_by_its_values(tmp_path, rows):
    assert tally(write(tmp_path / "alder.jsonl", rows)) == ONE


@pytest.mark.parametrize(
    "rows",
    [
        judged(success=lambda i, right: True, error=lambda i, right: None),
        judged(label=lambda i, right: f"reply {i}", score=lambda i, right: 0.9 - i / 100),
        judged(status=lambda i, right: "success"),
    ],
)
def test_a_status_or_a_confidence_is_no_verdict(tmp_path, rows):
    assert tally(write(tmp_path / "alder.jsonl", rows)) == {"alder": (0, 0, 12)}


def test_a_school_grade_is_a_facet(tmp_path):
    write(tmp_path / "alder.jsonl", ROWS)
    write(tmp_path / "test.jsonl", [{"id": f"q{i}", "question": f"{i}?", "grade": i % 3 + 1} for i in range(12)])
    assert tally(tmp_path, keys=("group",), by="grade") == {"1": (0, 4, 0), "2": (4, 4, 0), "3": (4, 4, 0)}


def test_listed_scores_are_repeats(tmp_path):
    rows = judged(response=lambda i, right: ["one", "two"], score=lambda i, right: [right, False])
    assert tally(write(tmp_path / "alder.jsonl", rows)) == {"alder": (8, 24, 0)}
    assert set(open_study(tmp_path).sql("FROM replies")["reply"]) == {"one", "two"}


def test_ids_that_start_again_in_each_set_and_figure(tmp_path):
    rows = judged(id=lambda i, _: i % 2, figure_id=lambda i, _: i // 2 % 2, set_id=lambda i, _: i // 4)
    write(tmp_path / "alder.jsonl", [row | {"correct": right} for row, right in zip(rows, RIGHT, strict=True)])
    assert tally(tmp_path) == ONE


def test_an_unjudged_twin_and_a_converted_copy_add_no_run(tmp_path):
    write(tmp_path / "alder_judged.jsonl", ROWS)
    write(tmp_path / "alder_judged.csv", pd.DataFrame(ROWS).to_csv(index=False))
    write(tmp_path / "alder.jsonl", [{"id": row["id"], "response": row["response"]} for row in ROWS])
    write(tmp_path / "judged.jsonl", [{"id": row["id"], "response": "another"} for row in ROWS])
    assert tally(tmp_path) == {"alder_judged": (8, 12, 0), "judged": (0, 0, 12)}


def test_tool_calls_are_steps(tmp_path):
    calls = [{"function": {"name": "crop", "arguments": '{"x": 1}'}}, {"tool": "zoom", "input": {}, "result": "done"}]
    study = open_study(write(tmp_path / "alder.jsonl", results([True, False], tool_calls=[calls, []])))
    first, second = study.sql("FROM replies ORDER BY response")["steps"]
    assert json.loads(first) == [
        {"kind": "tool", "name": "crop", "data": {"x": 1}},
        {"kind": "tool", "name": "zoom", "text": "done"},
    ]
    assert pd.isna(second)


def test_an_item_table_with_other_ids_is_pointed_out(tmp_path):
    write(tmp_path / "runs/alder.jsonl", ROWS)
    write(tmp_path / "items.jsonl", [{"id": f"pic{i}", "category": "ab"[i % 2]} for i in range(12)])
    assert "such as 'pic0', and this file such as 'q0'" in reports(tmp_path)["runs/alder.jsonl"].message


def test_a_setting_that_describes_the_item_is_a_facet(tmp_path):
    write(tmp_path / "alder.jsonl", results(RIGHT, question=list("abcdefghijkl"), setting=["indoors", "outdoors"] * 6))
    assert tally(tmp_path) == ONE
    assert tally(tmp_path, keys=("group",), by="setting") == {"indoors": (4, 6, 0), "outdoors": (4, 6, 0)}


def test_the_status_of_a_job_is_no_run(tmp_path):
    write(tmp_path / "status.json", {"model_name": "m", "datasets": {"sums": {"status": "done", "metrics": {"a": 1}}}})
    write(tmp_path / "totals.json", {"colour": {"accuracy": 1.0}, "count": {"accuracy": 0.0}})
    assert not open_study(tmp_path).runs


NAMES = st.sampled_from(["id", "response", "correct", "score", "success", "question", "model", "results", "a", "b1"])
DOCUMENTS = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 0.5, "", "A", "Total"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=30,
)


@settings(max_examples=150)
@given(DOCUMENTS | st.lists(st.dictionaries(NAMES, DOCUMENTS, max_size=4), min_size=3, max_size=5))
def test_any_document_gets_a_report(tmp_path_factory, document):
    path = write(tmp_path_factory.mktemp("any") / "m.json", json.dumps(document))
    assert general.read(Source((path,))).reports[0].status in ("loaded", "warning", "skipped")


@pytest.mark.parametrize("keyed", [False, True])
def test_entries_that_are_no_records_are_counted(tmp_path, keyed):
    entries = [*results([True] * 5), None, "timeout"]
    write(tmp_path / "m.json", {"results": {str(n): each for n, each in enumerate(entries)} if keyed else entries})
    assert "2 entries among the records left out" in reports(tmp_path)["m.json"].message


@pytest.mark.parametrize("name", ["m.json", "m.jsonl"])
def test_batches_of_records(tmp_path, name):
    first, second, third = results([True, False, True])
    write(tmp_path / name, [[first, second], third if name == "m.json" else [third]])
    assert tally(tmp_path) == {"m": (2, 3, 0)}


def test_an_index_of_names_beside_columns_and_data_is_the_id(tmp_path):
    write(tmp_path / "m.json", {"columns": ["response", "correct"], "index": ["a", "b"], "data": [["x", 1], ["y", 0]]})
    assert list(open_study(tmp_path).sql("FROM items")["id"]) == ["a", "b"]
