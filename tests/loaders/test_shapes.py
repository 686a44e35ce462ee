"""Tables that are not one plain row for each response."""

import csv
import gzip
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.frames import delimited, read_frame
from evalsight.loaders.source import BadFile

HEADER = ["id", "question", "correct"]


def workbook(path, sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(path)
    return path


def test_a_row_for_each_judge(tmp_path):
    path = write(tmp_path / "m.csv", "id,judge,correct\n1,a,1\n1,b,0\n2,b,0\n2,a,0\n3,a,1\n3,b,1\n4,b,1\n")
    assert [tally(path, judge=rule)["m"] for rule in ("any", "all", "a")] == [(3, 4, 0), (2, 4, 0), (2, 3, 1)]
    assert reports(path)["m.csv"].status == "loaded"


def test_a_row_for_each_metric(tmp_path):
    rows = "".join(f"{i},em,{i % 2}\n{i},f1,0.5\n{i},latency,{i + 7}\n" for i in range(4))
    path = write(tmp_path / "m.csv", "id,metric,value\n" + rows)
    assert (tally(path), tally(path, metric="f1")) == ({"m": (2, 4, 0)}, {"m": (2, 4, 0)})
    assert open_study(path).runs[0].metrics == ("em", "f1")


def test_a_metric_that_only_describes_each_item_splits_nothing(tmp_path):
    assert tally(write(tmp_path / "m.csv", "id,metric,score\n1,em,1\n2,anls,0.5\n")) == {"m": (1.5, 2, 0)}


@pytest.mark.parametrize(
    "content",
    [
        "id,answer,alder-7b_correct,Birch_correct\n1,x,1,0\n2,y,1,1\n",
        "id,correct (alder-7b),correct (Birch)\n1,yes,no\n2,yes,yes\n",
        "id,alder-7b response,alder-7b score,Birch response,Birch score\n1,a,1,b,0\n2,a,1,b,1\n",
        ",alder-7b,,Birch,\nid,response,correct,response,correct\n1,a,1,b,0\n2,a,1,b,1\n",
        [
            {"id": i, "responses": {"alder-7b": "a", "Birch": "b"}, "correct": {"alder-7b": 1, "Birch": i}}
            for i in (0, 1)
        ],
    ],
)
def test_columns_for_each_model(tmp_path, content):
    path = write(tmp_path / ("m.csv" if isinstance(content, str) else "m.json"), content)
    assert tally(path) == {"alder-7b": (2, 2, 0), "Birch": (1, 2, 0)}


def test_an_item_table_with_scores_of_its_own_is_no_run(tmp_path):
    assert not open_study(write(tmp_path / "t.csv", "id,question,clip_score,blur_score\n1,a,0.1,0.2\n")).runs


def test_a_sheet_for_each_model(tmp_path):
    sheets = {"alder": [HEADER, [1, "a", 1], [2, "b", 1]], "birch": [HEADER[::-1], [0, "b", 2], [1, "a", 1]]}
    assert tally(workbook(tmp_path / "m.xlsx", sheets)) == {"alder": (2, 2, 0), "birch": (1, 2, 0)}


@pytest.mark.parametrize("first", [1, 3])
def test_a_sheet_for_each_part_of_a_run(tmp_path, first):
    sheets = {"x": [HEADER, [1, "a", 1], [2, "b", 1]], "y": [HEADER, [first, "c", 0], [first + 1, "d", 1]]}
    path = workbook(tmp_path / "m.xlsx", sheets)
    assert tally(path, keys=["model", "group"], by="sheet") == {("m", "x"): (2, 2, 0), ("m", "y"): (1, 2, 0)}


def test_merged_cells_hold_for_each_row_and_a_total_is_no_item(tmp_path):
    rows = [["id", "category", "score"], [1, "x", 1], [2, None, 0], [3, "y", 1], ["Average", None, 0.67]]
    path = workbook(tmp_path / "m.xlsx", {"s": rows}, merged=["B2:B3"])
    assert tally(path, keys=["group"], by="category") == {"x": (1, 2, 0), "y": (1, 1, 0)}
    assert "Average" in reports(path)["m.xlsx"].message


ASKED = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}, {"type": "text", "text": "Who?"}]},
]
SAID = {"role": "assistant", "content": "Me."}


@pytest.mark.parametrize(
    "fields",
    [
        {"messages": [*ASKED, SAID]},
        {"prompt": ASKED, "response": [SAID]},
        {"prompt": repr(ASKED), "response": {"choices": [{"index": 0, "message": SAID}]}},
        {"conversations": [{"from": "human", "value": "Who?"}, {"from": "gpt", "value": "Me."}]},
    ],
)
def test_chat_messages_give_the_question_and_the_reply(tmp_path, fields):
    study = open_study(write(tmp_path / "m.jsonl", [{"id": 1, "correct": True} | fields]))
    assert study.sql("SELECT question, reply FROM replies").values.tolist() == [["Who?", "Me."]]


def test_gzipped_lines_whole_and_cut(tmp_path):
    packed = gzip.compress("".join(json.dumps(row) + "\n" for row in results([1] * 3000)).encode())
    assert tally(write(tmp_path / "m.jsonl.gz", packed)) == {"m": (3000, 3000, 0)}
    cut = write(tmp_path / "cut.jsonl.gz", packed[: len(packed) // 2])
    assert 1000 < tally(cut)["cut"][1] < 2000
    assert reports(cut)["cut.jsonl.gz"].status == "warning"


def test_shards_are_one_run_in_each_folder_and_reruns_are_not(tmp_path):
    rows = results([1, 1, 0, 1])
    for folder in ("a", "b"):
        write(tmp_path / folder / "m-00000-of-00002.jsonl", rows[:2])
        write(tmp_path / folder / "m-00001-of-00002.jsonl", rows[2:])
    write(tmp_path / "n_rank8.jsonl", rows)
    write(tmp_path / "n_rank16.jsonl", rows)
    assert tally(tmp_path) == dict.fromkeys(["m (a)", "m (b)", "n_rank8", "n_rank16"], (3, 4, 0))


def test_shards_join_the_benchmark_of_another_path(tmp_path):
    rows = results([1] * 20, question=[f"Is it {i}?" for i in range(20)])
    write(tmp_path / "a/whole.jsonl", rows)
    write(tmp_path / "b/m.shard0.jsonl", rows[:17])
    write(tmp_path / "b/m.shard1.jsonl", rows[17:])
    for order in ("ab", "ba"):
        assert [run.responses for run in open_study(*(tmp_path / each for each in order)).runs] == [20, 20]


def test_trials_are_a_raters_order_and_a_models_repeats(tmp_path):
    people = write(tmp_path / "a/p.csv", "id,rater,trial,correct\n1,x,2,1\n2,x,1,0\n1,y,1,1\n2,y,2,1\n")
    assert open_study(people).sql("SELECT value FROM measures WHERE name = 'order' ORDER BY response")[
        "value"
    ].tolist() == [2, 1, 1, 2]
    model = write(tmp_path / "b/m.csv", "id,run,correct\n1,1,1\n2,1,0\n1,2,1\n2,2,1\n")
    assert tally(model) == {"m": (3, 4, 0)}


def test_a_small_second_split_replaces_no_rows(tmp_path):
    rows = results([1] * 60, split="test") + results([0] * 6, split="dev")
    assert tally(write(tmp_path / "m.jsonl", rows)) == {"m": (60, 66, 0)}


def test_a_scale_of_0_to_2_is_not_read_as_verdicts(tmp_path):
    assert tally(write(tmp_path / "m.jsonl", results([1, 1, 1, 1, 0, 2, 2]))) == {"m": (0, 0, 7)}


def test_decimal_commas_with_three_places(tmp_path):
    path = write(tmp_path / "m.csv", "id;score;seconds\n1;1,000;1,250\n2;0,500;0,750\n")
    assert tally(path) == {"m": (1.5, 2, 0)}
    assert open_study(path).sql("SELECT sum(value) FROM measures").iloc[0, 0] == 2


def test_a_cut_last_row_is_left_out(tmp_path):
    path = write(tmp_path / "m.csv", "id,response,correct\n1,a,1\n2,b,0\n3,")
    assert tally(path) == {"m": (1, 2, 0)}
    assert "Line 4" in reports(path)["m.csv"].message


def test_a_footnote_is_no_wrong_answer_but_an_empty_reply_is(tmp_path):
    text = "id,response,correct\nq1,a,1\nq2,b,1\nq3,,\nJudged on Monday,,\n"
    assert tally(write(tmp_path / "m.csv", text)) == {"m": (2, 3, 0)}


def test_names_typed_in_several_ways_are_one(tmp_path):
    rows = results([1] * 5, model=["Alder", *["alder"] * 4], category=["café", "cafe\u0301", "CAFÉ ", "a", "A"])
    path = write(tmp_path / "m.jsonl", rows)
    expected = {("m", "café"): (3, 3, 0), ("m", "a"): (1, 1, 0), ("m", "A"): (1, 1, 0)}
    assert tally(path, keys=["model", "group"], by="category") == expected
    assert "'Alder' as 'alder'" in reports(path)["m.jsonl"].message


def test_thousands_in_token_counts(tmp_path):
    path = write(tmp_path / "m.csv", "id;score;tokens\n1;1;1.200\n2;1;2\u00a0000\n3;1;35\n")
    assert open_study(path).sql("SELECT sum(value) FROM measures").iloc[0, 0] == 3235


def test_lines_may_end_in_a_comma_but_a_cut_document_is_no_lines(tmp_path):
    lines = "".join(json.dumps(row) + ",\n" for row in results([1, 0, 1]))
    assert tally(write(tmp_path / "m.jsonl", lines)) == {"m": (2, 3, 0)}
    assert reports(write(tmp_path / "cut.json", '{"results": [\n' + lines))["cut.json"].status == "failed"


cells = st.lists(st.sampled_from(["a", " ", '"', ",", "\n", "é", "1"]), max_size=3).map("".join)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4), st.booleans())
def test_the_fast_way_through_csv_changes_nothing(tmp_path_factory, rows, quoted):
    out = io.StringIO()
    csv.writer(out).writerows(rows) if quoted else out.writelines(",".join(row) + "\n" for row in rows)
    path = write(tmp_path_factory.mktemp("any") / "m.csv", "id,response\n" + out.getvalue())

    def read(large):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "_LARGE", large)
            try:
                return {key: each.to_pylist() for key, each in read_frame(path).columns.items()}
            except BadFile as error:
                return str(error)

    assert read(0) == read(10**9)


@pytest.mark.parametrize(
    "content",
    [
        "id,alder_correct,birch_correct\n1,1,0\n2,0,0\nAverage,0.5,0\n",
        "model,id,correct\nalder,1,1\nalder,2,0\nalder,mean,0.5\nbirch,1,0\nbirch,2,0\nbirch,mean,0\n",
    ],
)
def test_each_models_average_is_no_item(tmp_path, content):
    assert tally(write(tmp_path / "m.csv", content)) == {"alder": (1, 2, 0), "birch": (0, 2, 0)}


def test_an_item_tables_correct_index_is_no_model(tmp_path):
    assert not open_study(write(tmp_path / "t.csv", "id,question,correct_idx,correct_label\n1,a,0,1\n2,b,1,0\n")).runs


def test_adapters_of_two_ranks_are_no_shards(tmp_path):
    for rank in (8, 16):
        write(tmp_path / f"lora_rank{rank}.csv", f"response,correct\na{rank},1\nb,0\n")
    assert set(tally(tmp_path)) == {"lora_rank8", "lora_rank16"}


@pytest.mark.parametrize("stated", [False, True])
def test_subjects_in_ids_are_a_facet_unless_a_table_states_them(tmp_path, stated):
    for subject in ("Art_Theory", "Math"):
        ids = [f"validation_{subject}_{i}" for i in range(3)]
        write(tmp_path / "alder" / subject / "output.json", results([subject == "Math"] * 3, id=ids))
    subjects = ("Art_Theory", "Math")
    table = [{"id": f"validation_{each}_{i}", "question": f"{each} {i}?"} for each in subjects for i in range(3)]
    write(tmp_path / "items.jsonl", [row | ({"subject": row["question"][:3]} if stated else {}) for row in table])
    art, maths = ("Art", "Mat") if stated else subjects
    assert tally(tmp_path, keys=("group",), by="subject") == {art: (0, 3, 0), maths: (3, 3, 0)}


def test_a_list_of_responses_goes_with_its_list_of_scores(tmp_path):
    path = write(tmp_path / "m.jsonl", [{"id": i, "responses": ["a", "b"], "scores": [1, 0]} for i in range(6)])
    assert tally(path) == {"m": (6, 12, 0)}
    assert set(open_study(path).sql("FROM replies")["reply"]) == {"a", "b"}
