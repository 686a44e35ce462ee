"""What users really bring loads. Past a limit, the refusal costs little memory and hides no other file."""

import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pytest
from making import reports, results, tally, write

from evalsight.loaders import limits, open_study

# Prints each file's report, then how far loading raised the peak of memory, in MiB.
MEASURED = """
import json, resource, sys
from evalsight.loaders import open_study
open_study(sys.argv[1] + "/good.jsonl")
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
before = peak()
files = {file.file: [file.status, file.message] for file in open_study(sys.argv[1]).catalog.files}
print(json.dumps([files, peak() - before]))
"""


@pytest.mark.parametrize("name", ["big.jsonl", "big.json", "big.csv", "big.jsonl.gz"])
def test_a_40_mb_record_loads(tmp_path, name):
    rows = results([True, False] * 3000)
    rows[5000]["response"] = "many words " * 3_700_000
    text = {"big.json": json.dumps, "big.csv": lambda rows: pd.DataFrame(rows).to_csv(index=False)}.get(
        name, lambda rows: "\n".join(map(json.dumps, rows))
    )(rows)
    path = write(tmp_path / name, gzip.compress(text.encode(), 1) if name.endswith(".gz") else text)
    assert tally(path) == {"big": (3000, 6000, 0)}
    assert open_study(path).sql("SELECT max(length(reply)) AS most FROM replies")["most"][0] == 40_700_000


def nested(depth):
    return '{"id": "deep", "correct": true, "trace": ' + '{"a": [' * (depth // 2) + "1" + "]}" * (depth // 2) + "}"


@pytest.mark.parametrize("rows", [2, 8000])
def test_a_line_that_is_nested_too_deeply_costs_only_itself(tmp_path, rows):
    lines = "".join(json.dumps(row) + "\n" for row in results([False] * rows))
    write(tmp_path / "fine.jsonl", lines + nested(200) + "\n")
    write(tmp_path / "first.jsonl", nested(200_000) + "\n" + lines)
    write(tmp_path / "last.jsonl", lines + nested(200_000) + "\n")
    write(tmp_path / "whole.json", f"[{nested(200_000)}]")
    assert tally(tmp_path) == {"fine": (1, rows + 1, 0), "first": (0, rows, 0), "last": (0, rows, 0)}
    assert all("too deeply" in reports(tmp_path)[name].message for name in ("first.jsonl", "last.jsonl", "whole.json"))


@pytest.mark.skipif(sys.platform == "win32", reason="measures memory as Unix does")
def test_files_past_the_limits_are_refused_unread(tmp_path):
    write(tmp_path / "good.jsonl", results([True]))
    write(tmp_path / "packed.json.gz", gzip.compress(b" " * (1 << 24)) * 200)
    for name, size in (("line.csv", limits.LARGEST_RECORD + (2 << 20)), ("whole.json", limits.LARGEST_TEXT + 1)):
        with (tmp_path / name).open("wb") as sparse:
            sparse.truncate(size)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = 2**31 - 1
    book = openpyxl.Workbook()
    book.active.append(["id", "correct"])
    book.active["XFD1048576"] = "stray"
    book.save(tmp_path / "stray.xlsx")

    done = subprocess.run([sys.executable, "-c", MEASURED, tmp_path], capture_output=True, text=True, check=True)
    files, grown = json.loads(done.stdout)
    causes = {"packed.json.gz": "500 times", "packed.xlsx": "500 times", "line.csv": "Line 1 is over 512 MiB"}
    for name, cause in (causes | {"whole.json": "4 GiB", "stray.xlsx": "column XFD and row 1,048,576"}).items():
        assert (files[name][0], cause in files[name][1]) == ("failed", True), files[name]
    assert files["good.jsonl"][0] == "loaded"
    assert grown < 100


def test_a_cell_that_is_only_formatted_does_not_count(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "correct"], [1, True], [2, False]):
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.0"
    book.save(tmp_path / "alder.xlsx")
    assert tally(tmp_path) == {"alder": (1, 2, 0)}


def test_parquet_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1 << 20)
    pd.DataFrame(results([True], response=" " * (1 << 24))).to_parquet(tmp_path / "packed.parquet", compression="zstd")
    assert "500 times its size" in reports(tmp_path)["packed.parquet"].message


@pytest.mark.parametrize("wrap", [lambda text: text, lambda text: [text], lambda text: {"text": text}])
def test_a_parquet_text_that_is_stored_once_counts_for_each_row(tmp_path, monkeypatch, wrap):
    monkeypatch.setattr(limits, "LARGEST_TEXT", 1 << 20)
    for name, size in (("over", 2000), ("under", 900)):
        rows = [row | {"prompt": wrap("." * size)} for row in results([True] * 1000)]
        pd.DataFrame(rows).to_parquet(tmp_path / f"{name}.parquet")
    assert "which is the limit" in reports(tmp_path)["over.parquet"].message
    assert reports(tmp_path)["under.parquet"].status == "loaded"
