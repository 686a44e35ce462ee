import shutil

import pytest
from making import results, tally, write

from evalsight.loaders import open_study
from evalsight.loaders.readers import general


@pytest.fixture
def cache(tmp_path, monkeypatch):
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
        for file in cache.rglob("*.parquet"):
            file.write_bytes(file.read_bytes()[:50])
    else:
        shutil.rmtree(cache)
    if harm == "not a folder":
        cache.write_text("")
    assert tally(tmp_path / "runs") == before
    assert len(open_study(tmp_path / "runs").sql("FROM replies")) == 4
