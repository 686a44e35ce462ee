import errno
import shutil
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from making import results, tally, write

from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study, parsing, parts
from evalsight.loaders.readers import general


@pytest.fixture(params=[100, 0], ids=["a Parquet file each", "small parts"])
def cache(tmp_path, monkeypatch, request):
    monkeypatch.setattr(parsing, "_MANY", request.param)
    folder = tmp_path / "model=it's [cache]"
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(folder))
    write(tmp_path / "runs/a.jsonl", results([True, False]))
    write(tmp_path / "runs/b.jsonl", results([True, True]))
    return folder


def test_only_changed_files_are_read_again(tmp_path, cache, monkeypatch):
    open_study(tmp_path / "runs")
    read, original = [], general.read
    monkeypatch.setattr(general, "read", lambda source, *more: read.append(source.path.name) or original(source, *more))
    write(tmp_path / "runs/b.jsonl", results([False, False, False]))
    assert tally(tmp_path / "runs") == {"a": (1, 2, 0), "b": (0, 3, 0)}
    assert read == ["b.jsonl"]


@pytest.mark.parametrize("harm", ["damaged", "deleted", "not a folder"])
def test_the_cache_is_disposable(tmp_path, cache, harm):
    before = tally(tmp_path / "runs")
    if harm == "damaged":
        for file in cache.rglob("*.*"):
            file.write_bytes(file.read_bytes()[:50])
    else:
        shutil.rmtree(cache)
    if harm == "not a folder":
        cache.write_text("")
    assert tally(tmp_path / "runs") == before
    assert len(open_study(tmp_path / "runs").sql("FROM replies")) == 4


def test_each_response_has_its_own_reply_among_small_and_large_files(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(parts, "_GATHERED", 2)
    monkeypatch.setattr(parts, "_ROW_GROUP", 3)
    for number, size in enumerate([2, 5, 300_000, 1, 7, 300_000, 4]):
        replies = [f"m{number} q{row} {'.' * size}" for row in range(size % 11)]
        write(tmp_path / f"mixed/m{number}.jsonl", results([True] * len(replies), response=replies))
    study = open_study(tmp_path / "mixed")
    rows = study.sql("FROM responses JOIN runs USING (run) JOIN items USING (item) JOIN replies USING (response)")
    assert len(rows) == 35
    looked_up = study.replies(rows["response"])
    for row in rows.itertuples():
        assert row.reply.split()[:2] == [row.model, row.id]
        assert looked_up[row.response]["reply"] == row.reply


def test_a_file_that_could_not_be_opened_is_tried_again(tmp_path, cache, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(general, "read", fail)
        assert not open_study(tmp_path / "runs").runs
    assert whole(tmp_path / "runs") == EXPECTED


def test_a_file_caught_in_mid_write_keeps_its_rows_whatever_its_size(tmp_path, cache):
    write(tmp_path / "runs/a.jsonl", results([True], response="." * 300_000))
    before = whole(tmp_path / "runs")
    write(tmp_path / "runs/a.jsonl", "")
    write(tmp_path / "runs/b.jsonl", "")
    assert whole(tmp_path / "runs") == before


def whole(folder):
    return tally(folder), sorted(open_study(folder).sql("FROM replies")["reply"])


EXPECTED = {"a": (1, 2, 0), "b": (2, 2, 0)}, ["reply 0", "reply 0", "reply 1", "reply 1"]


@pytest.mark.parametrize(("old", "new"), [(b"reply 1", b"reply X"), (b"\xf0\x3f", b"\xe0\x3f"), (b'"a"', b'"z"')])
def test_a_changed_byte_in_the_cache_changes_no_result(tmp_path, cache, old, new):
    """A reply, a score of 1 made 0.5, and a run's name."""
    open_study(tmp_path / "runs")
    holding = [
        file for file in cache.rglob("*.*") if file.suffix in (".parquet", ".small") and old in file.read_bytes()
    ]
    assert holding
    for file in holding:
        file.write_bytes(file.read_bytes().replace(old, new))
    assert whole(tmp_path / "runs") == EXPECTED


def test_a_changed_score_in_the_assembled_study_changes_no_result(tmp_path, cache):
    open_study(tmp_path / "runs")
    (file,) = cache.rglob("scores.arrows")
    assert b"\xf0\x3f" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"\xf0\x3f", b"\xe0\x3f"))
    assert whole(tmp_path / "runs") == EXPECTED


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS])
def test_a_full_or_read_only_cache_is_done_without(tmp_path, cache, monkeypatch, fault):
    refusing, original = [cache], pq.ParquetWriter.write_table

    def write_table(writer, *more, **options):
        if str(writer.where).startswith(str(refusing[0])):
            raise OSError(fault, "cannot write")
        return original(writer, *more, **options)

    monkeypatch.setattr(pq.ParquetWriter, "write_table", write_table)
    assert whole(tmp_path / "runs") == EXPECTED
    assert not list(cache.rglob("draft-*"))
    refusing[0] = ""
    with pytest.raises(EvalsightError, match="EVALSIGHT_CACHE_DIR"):
        open_study(write(tmp_path / "c.jsonl", results([True])))


# Loads a folder; dies without a word while it writes the first file whose path holds the second argument.
LOADING = """
import os, sys
from evalsight.loaders import cache, open_study
from evalsight.queries import accuracy
original = cache.publish
def publish(entry, write):
    original(entry, lambda draft: (write(draft), sys.argv[2] in draft.parts and os._exit(9)))
cache.publish = publish
study = open_study(sys.argv[1])
print(accuracy(study).table["correct"].sum(), len(study.sql("FROM replies")))
"""


@pytest.mark.parametrize("during", ["parts", "studies"])
def test_a_kill_during_loading_loses_nothing(tmp_path, cache, during):
    assert subprocess.run([sys.executable, "-c", LOADING, tmp_path / "runs", during], check=False).returncode == 9
    assert list(cache.rglob("draft-*"))
    assert whole(tmp_path / "runs") == EXPECTED


def test_processes_share_one_cache(tmp_path, cache):
    for number in range(120):
        write(tmp_path / f"runs/c{number}.jsonl", results([True, False]))
    command = [sys.executable, "-c", LOADING, tmp_path / "runs", "never"]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [each.communicate()[0].split() for each in started] == [["123.0", "244"]] * 3
