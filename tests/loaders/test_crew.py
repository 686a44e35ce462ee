import functools
import os
import sys

import pytest
from making import results, tally, write

from evalsight.loaders import parsing
from evalsight.loaders.crew import Crew


@pytest.fixture
def crew():
    crew = Crew(1)
    yield crew
    crew.close()


def test_a_job_is_done_before_the_offer_returns(tmp_path, crew):
    for name in "ab":
        crew.offer(functools.partial(os.mkdir, tmp_path / name))
        assert (tmp_path / name).is_dir()


def test_a_process_that_died_gets_no_more_jobs(tmp_path, crew):
    crew.offer(functools.partial(os._exit, 1))
    crew.offer(functools.partial(os.mkdir, tmp_path / "a"))
    assert not (tmp_path / "a").exists()


def test_no_module_is_taken_from_the_working_folder(tmp_path, crew, monkeypatch):
    (tmp_path / "queue.py").write_text("open('imported', 'w')")
    monkeypatch.chdir(tmp_path)
    crew.offer(functools.partial(os.mkdir, tmp_path / "a"))
    assert {path.name for path in tmp_path.iterdir()} == {"queue.py", "a"}


@pytest.mark.parametrize("python", [sys.executable, "missing"], ids=["working", "missing"])
def test_a_shared_load_gives_the_same_study(tmp_path, monkeypatch, python):
    for number in range(20):
        write(tmp_path / f"run{number}.jsonl", results([each < number for each in range(20)]))
    parsed_here, read = [], parsing.general.read
    monkeypatch.setattr(parsing.general, "read", lambda *given: parsed_here.append(given) or read(*given))
    monkeypatch.setattr(parsing, "_LONG", 0)
    monkeypatch.setattr(parsing, "_BATCH", 1)
    monkeypatch.setattr(parsing, "cores", lambda: 2)
    monkeypatch.setattr(sys, "executable", python)
    assert tally(tmp_path) == {f"run{number}": (number, 20, 0) for number in range(20)}
    assert (len(parsed_here) == 20) == (python == "missing")
