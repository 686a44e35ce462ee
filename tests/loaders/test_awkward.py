"""One small input for each kind of fault that other tools are known for."""

import openpyxl
import pytest
from making import reports, results, tally, write

from evalsight.loaders import open_study
from evalsight.queries import accuracy


def by_category(path):
    return tally(path, keys=["group"], by="category")


def test_no_right_answer_still_has_an_interval(tmp_path):
    row = accuracy(open_study(write(tmp_path / "m.jsonl", results([False] * 10)))).table.iloc[0]
    assert (row["low"], row["high"]) == pytest.approx((0, 1.959964**2 / (10 + 1.959964**2)), abs=1e-6)


def test_a_european_spreadsheet(tmp_path):
    text = "Ergebnisse\n\nID;Category;Score\n1;grün;0,25\n;;\n2;grün;1\n3;rot;0\n"
    assert by_category(write(tmp_path / "m.csv", text.encode("utf-8-sig"))) == {"grün": (1.25, 2, 0), "rot": (0, 1, 0)}


def test_words_for_nothing_are_text_in_a_column_of_text(tmp_path):
    words = ["None", "NA", "null", "nan"]
    path = write(tmp_path / "m.tsv", "id\tcategory\tcorrect\n" + "".join(f"{w}\t{w}\t1\n" for w in words))
    assert by_category(path) == dict.fromkeys(words, (1, 1, 0))


def test_a_workbooks_numbers_join_ids_and_leading_zeros_count(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "category"], [30.0, "x"], [4, "y"], ["04", "z"]):
        book.active.append(row)
    book.save(tmp_path / "items.xlsx")
    write(tmp_path / "m.jsonl", results([1, 0, 1], id=["30", 4, "04"]))
    assert by_category(tmp_path) == {"x": (1, 1, 0), "y": (0, 1, 0), "z": (1, 1, 0)}


def test_names_are_neither_patterns_nor_columns(tmp_path):
    write(tmp_path / "model=x/a[2].jsonl", results([1, 0]))
    write(tmp_path / "model=x/a2.jsonl", results([1, 1]))
    assert tally(tmp_path) == {"a[2]": (1, 2, 0), "a2": (2, 2, 0)}


def test_half_a_surrogate_pair_and_a_nul(tmp_path):
    assert tally(write(tmp_path / "m.jsonl", results([1, 0], response=["\ud83d", "\0"]))) == {"m": (1, 2, 0)}


def test_every_file_that_is_not_read_says_what_to_do(tmp_path):
    for name, content in {"cut.json": '[{"id": 1, "corr', "notes.txt": "later", "odd.csv": "a,b\n1,2\n"}.items():
        write(tmp_path / name, content)
    said = reports(tmp_path)
    assert [said[name].status for name in sorted(said)] == ["failed", "skipped", "skipped"]
    assert "Mend" in said["cut.json"].message
    assert "save it as" in said["notes.txt"].message
    assert "map its columns" in said["odd.csv"].message


def test_runs_pair_by_id_and_not_by_position(tmp_path):
    rows = results([1, 1, 0, 0, 0])
    write(tmp_path / "a.jsonl", rows)
    write(tmp_path / "b.jsonl", rows[:0:-1])
    query = "SELECT id FROM responses JOIN scores USING (response) JOIN items USING (item) WHERE score = 1 ORDER BY id"
    assert open_study(tmp_path).sql(query)["id"].tolist() == ["q0", "q1", "q1"]


def test_repeats_are_kept_and_a_resumed_row_replaces(tmp_path):
    repeated = write(tmp_path / "a/m.jsonl", results([1, 0], epoch=1) + results([1, 1], epoch=2))
    assert tally(repeated) == {"m": (3, 4, 0)}
    resumed = write(tmp_path / "b/m.jsonl", results([0, 0, 1]) + results([1]))
    assert tally(resumed) == {"m": (2, 3, 0)}
    assert reports(resumed)["m.jsonl"].status == "warning"


def test_odd_labels_come_through_unchanged(tmp_path):
    labels = ["=2*3", "a.b[1]", "<i>x</i>", "5% & $y_2$", "x'; --"]
    assert by_category(write(tmp_path / "m.jsonl", results([1] * 5, category=labels))) == dict.fromkeys(
        labels, (1, 1, 0)
    )
