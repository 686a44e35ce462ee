import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.frames import json_files, read_frame
from evalsight.loaders.frames.frame import from_records

ROWS = results([True, False, True, True], category=["été", "été", "None", "None"])
EXPECTED = {"été": (1, 2, 0), "None": (2, 2, 0)}


def delimited(rows, delimiter=",", above=""):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
    return above + out.getvalue()


def workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["Results of the model"], [], list(rows[0]), *(list(row.values()) for row in rows)):
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def parquet(rows):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), out)
    return out.getvalue()


SHAPES = {
    "lines.jsonl": ROWS,
    "list.json": ROWS,
    "keyed.json": {row["id"]: {key: row[key] for key in row if key != "id"} for row in ROWS},
    "under-a-key.json": {"config": {"seed": 1}, "tags": ["a"], "results": ROWS},
    "lines-misnamed.json": "\n".join(map(json.dumps, ROWS)),
    "list-misnamed.jsonl": json.dumps(ROWS, indent=2),
    "nested.jsonl": [
        {"Question_ID": r["id"], "isCorrect": r["correct"], "meta": {"Category": r["category"]}} for r in ROWS
    ],
    "utf16.json": json.dumps(ROWS, ensure_ascii=False).encode("utf-16"),
    "plain.csv": delimited(ROWS),
    "windows.csv": delimited(ROWS, ";", "Model results\r\n\r\n").encode("cp1252"),
    "marked.csv": delimited(ROWS).encode("utf-8-sig"),
    "tabs.TSV": delimited(ROWS, "\t").encode("utf-16"),
    "book.xlsx": workbook(ROWS),
    "table.parquet": parquet(ROWS),
}


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_counts(tmp_path, name):
    path = write(tmp_path / name, SHAPES[name])
    assert tally(path, keys=["group"], by="category") == EXPECTED
    assert reports(path)[name].status == "loaded"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", '[{"id": 1},\n{"id": 2, "resp', "Line 2"),
        ("comma.csv", "id,response,correct\n1,a,1\n2,a,b,0\n", "Line 3"),
        ("quote.csv", 'id,correct,response\n1,1,"a\n2,0,b\n', "Line 2"),
        ("empty.jsonl", "", "empty"),
        ("fake.xlsx", "not a workbook", "workbook"),
        ("fake.parquet", "not parquet", "Parquet"),
    ],
)
def test_a_bad_file_names_its_cause_and_hides_no_other(tmp_path, name, content, cause):
    write(tmp_path / name, content)
    write(tmp_path / "good.jsonl", ROWS)
    assert reports(tmp_path)[name].status == "failed"
    assert cause in reports(tmp_path)[name].message
    assert tally(tmp_path) == {"good": (3, 4, 0)}


def test_a_half_written_line_costs_only_that_line(tmp_path):
    path = write(tmp_path / "m.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS) + '{"id": "q4", "resp')
    assert tally(path) == {"m": (3, 4, 0)}
    assert "Line 5" in reports(path)["m.jsonl"].message


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"])), min_size=1, max_size=5))
def test_replies_come_back_unchanged(tmp_path_factory, replies):
    path = write(tmp_path_factory.mktemp("any") / "m.jsonl", results([True] * len(replies), response=replies))
    assert open_study(path).sql("SELECT reply FROM replies ORDER BY response")["reply"].tolist() == replies


scalars = st.sampled_from([None, True, 0, 7, 0.5, "", "1.10", "2020-01-02 03:04:05", "é", ["a", "b"], [], {"k": "v"}])


@given(st.lists(scalars, min_size=1, max_size=2), scalars)
def test_the_fast_way_through_json_lines_changes_nothing(tmp_path_factory, early, late):
    rows = [{"id": i, "x": early[i % len(early)]} for i in range(60)] + [{"id": 60, "x": late}]
    path = write(tmp_path_factory.mktemp("any") / "m.jsonl", rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "_SAMPLE_BYTES", 400)
        fast = read_frame(path)
    plain = from_records(rows)
    assert {key: cells.to_pylist() for key, cells in fast.columns.items()} == {
        key: cells.to_pylist() for key, cells in plain.columns.items()
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("reply", ["−2", "√2 ≈ 1.41", "✓", "→"])
def test_a_lone_symbol_is_kept(tmp_path, reply, encoding):
    path = write(tmp_path / "m.csv", f"id,response,correct\n1,{reply},1\n2,3,0\n".encode(encoding))
    assert open_study(path).sql("FROM replies ORDER BY response")["reply"][0] == reply


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_byte_order_mark(tmp_path, encoding):
    write(tmp_path / "m.csv", "id,response,correct\na,größer,1\nb,猫,0\n".encode(encoding))
    assert list(open_study(tmp_path).sql("FROM replies")["reply"]) == ["größer", "猫"]


def test_a_parquet_map_is_an_object(tmp_path):
    scores = pa.array([[("accuracy", 1.0)], [("accuracy", 0.0)]], pa.map_(pa.string(), pa.float64()))
    pq.write_table(pa.table({"id": ["a", "b"], "response": ["x", "y"], "scores": scores}), tmp_path / "m.parquet")
    assert tally(tmp_path) == {"m": (1, 2, 0)}
