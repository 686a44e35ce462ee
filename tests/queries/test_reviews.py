import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import results, tally, write

from evalsight.dashboard.cli import main
from evalsight.data.analyses import ANALYSES
from evalsight.data.errors import EvalsightError
from evalsight.data.review_log import FILE_NAME, read_log
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.loaders.loading import survey
from evalsight.queries import accuracy, analysis_named, compare
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.reviews import reviewing as review
from evalsight.queries.reviews.reviewed import reviewed
from evalsight.queries.scope import Scope

# Written by the first release. Every later one must read it the same way.
FORMAT_1 = """\
{"evalsight_review":1,"id":"a1","time":"2027-01-04T10:00:00Z","kind":"verdict","value":"right","on":{"benchmark":"bench","item":"q0","file":"a.jsonl","model":"a","condition":"base","text":"7ad8a9b1ccb0932f"}}
{"evalsight_review":1,"id":"a2","time":"2027-01-04T10:00:01Z","kind":"exclude","value":"yes","on":{"benchmark":"bench","item":"q1","file":"a.jsonl"},"later_field":1}
{"evalsight_review":1,"id":"a3","time":"2027-01-04T10:00:02Z","kind":"exclude","value":"yes","on":{"benchmark":"bench","item":"q2","file":"a.jsonl"}}
{"evalsight_review":1,"id":"a4","time":"2027-01-04T10:00:03Z","kind":"undo","value":"a3"}
"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "bench/a.jsonl", results([False, False, False, True], reference="cat"))
    write(tmp_path / "bench/b.jsonl", results([True, True, False, False], reference="cat"))
    return tmp_path / "bench"


def response(study, model, name, **more):
    rows = study.sql("FROM responses JOIN runs USING (run) JOIN items USING (item)")
    for key, value in {"model": model, "id": name, **more}.items():
        rows = rows[rows[key] == value]
    return rows["response"].item()


def item(study, name):
    return study.sql("SELECT item FROM items WHERE id = $id", id=name)["item"].item()


def test_an_exclusion_holds_when_the_benchmark_takes_another_name(tmp_path):
    for model in "ab":
        write(tmp_path / f"bench/{model}/{model}.jsonl", results([True, False, False]))
    study = open_study(tmp_path / "bench")
    review.set_excluded(study, item(study, "q1"))
    assert [accuracy(open_study(tmp_path / "bench" / model)).table["n"].item() for model in "ab"] == [2, 2]


def reviewed_once(folder, **more):
    """a's first reply is marked right, and the second item excluded."""
    study = open_study(folder, **more)
    review.set_verdict(study, response(study, "a", "q0"), "right")
    review.set_excluded(study, item(study, "q1"))
    return study


BEFORE, AFTER = {"a": (1, 4, 0), "b": (2, 4, 0)}, {"a": (2, 3, 0), "b": (1, 3, 0)}


def test_the_first_format_opens(folder):
    write(folder / FILE_NAME, FORMAT_1.encode())
    assert tally(folder) == AFTER


def test_reviews_change_an_open_study_are_counted_and_can_be_switched_off(folder):
    watching = open_study(folder)
    assert accuracy(watching).table["correct"].tolist() == [2, 1]
    reviewed_once(folder)
    result = accuracy(watching)
    assert result.table["n"].tolist() == [3, 3]
    assert str(result.counts).endswith("none unscored; 1 verdict overridden and 1 item excluded by review.")
    assert (accuracy(watching, model="b").counts.overridden, compare(watching).table["n"].item()) == (0, 3)
    assert tally(folder, apply_reviews="none") == BEFORE
    assert tally(folder, apply_reviews="verdicts") == {"a": (2, 4, 0), "b": (2, 4, 0)}
    assert "--apply-reviews none" in accuracy(watching, apply_reviews="none").origin.command("table")


def test_undo_takes_back_one_review_at_a_time(folder):
    study = open_study(folder)
    for value in ("right", "wrong"):
        review.set_verdict(study, response(study, "a", "q0"), value)
    seen = []
    for _ in range(3):
        review.undo(study, review.last_review(study, item(study, "q0")))
        seen.append((tally(folder)["a"][0], accuracy(study).counts.overridden))
    assert seen == [(2, 1), (1, 0), (1, 0)]


def test_the_reviews_file_is_neither_results_nor_a_reason_to_reload(folder):
    version = survey([folder]).version
    reviewed_once(folder)
    (folder / "mine.jsonl").touch()
    reviewed_once(folder, reviews=folder / "mine.jsonl")
    assert survey([folder]).version == version
    assert sorted(path.name for path in folder.iterdir()) == ["a.jsonl", "b.jsonl", FILE_NAME, "mine.jsonl"]


def test_a_named_file_serves_commands_and_stands_in_them(folder, tmp_path, capsys):
    file = tmp_path / "elsewhere/mine.jsonl"
    with pytest.raises(EvalsightError, match="no file of reviews"):
        open_study(folder, reviews=file)
    file.parent.mkdir(exist_ok=True)
    file.touch()
    study = reviewed_once(folder, reviews=file)
    assert tally(folder) == BEFORE
    assert f"--reviews {file}" in accuracy(study).origin.command("table")
    assert main(["table", "accuracy", str(folder), "--reviews", str(file), "--format", "json"]) == 0
    assert [row["n"] for row in json.loads(capsys.readouterr().out)] == [3, 3]
    namesake = accuracy(open_study(shutil.copytree(folder, tmp_path / "other/bench"), reviews=file))
    assert (namesake.table["n"].tolist(), "2 reviews" in namesake.notes[-1]) == ([4, 4], True)


def test_a_file_of_results_is_never_appended_to(folder):
    before = (folder / "b.jsonl").read_bytes()
    with pytest.raises(EvalsightError, match="something other than reviews"):
        reviewed_once(folder, reviews=folder / "b.jsonl")
    assert (folder / "b.jsonl").read_bytes() == before


@pytest.mark.parametrize(("change", "lost"), [({"response": "new"}, 1), ({"reference": "dog"}, 2)])
def test_a_review_does_not_attach_to_what_has_changed(folder, change, lost):
    reviewed_once(folder)
    originals = {path: path.read_text() for path in folder.glob("?.jsonl")}
    for path, text in originals.items():
        write(path, [json.loads(line) | change for line in text.splitlines()])
    result = accuracy(open_study(folder), model="a")
    assert (result.table["correct"][0], result.counts.overridden) == (1, 0)
    assert f"Not applied, since the results have changed: {lost} review" in result.notes[-1]
    for path, text in originals.items():
        write(path, text)
    assert tally(folder) == AFTER


def test_stale_reviews_are_settled_by_new_ones_or_discarded(folder):
    study = open_study(folder)
    for name in ("q0", "q1"):
        review.set_verdict(study, response(study, "a", name), "right")
    write(folder / "a.jsonl", results([False] * 4, response="new"))
    study = open_study(folder)
    review.set_verdict(study, response(study, "a", "q0"), "wrong")
    assert [each.record.on.item for each in reviewed(study).stale] == ["q1"]
    review.discard_stale(study, "bench")
    assert (reviewed(study).stale, len(reviewed(study).verdicts)) == ([], 1)


def test_reviews_follow_their_results(folder, tmp_path):
    reviewed_once(folder)
    moved = shutil.move(folder, tmp_path / "top/first")
    assert tally(moved) == AFTER
    assert tally(moved / "a.jsonl") == {"a": AFTER["a"]}

    # Beside another folder of the same model on other items, names of runs and benchmarks change.
    write(tmp_path / "top/second/a.jsonl", results([False] * 9, question=list("abcdefghi"), benchmark="other"))
    top = open_study(tmp_path / "top")
    assert sorted(accuracy(top).table[["correct", "n"]].to_numpy().tolist()) == [[0, 9], [1, 3], [2, 3]]

    # A review made from above goes to the file that is there, or else is seen from below.
    review.set_verdict(top, response(top, "b", "q2"), "right")
    last = top.sql("SELECT max(response) AS last FROM responses")["last"].item()
    review.set_verdict(top, last, "right")
    assert (tally(moved)["b"], tally(tmp_path / "top/second")) == ((2, 3, 0), {"a": (1, 9, 0)})
    assert not accuracy(open_study(moved)).notes


def test_a_result_file_may_move_within_the_folder(folder):
    reviewed_once(folder)
    (folder / "old").mkdir()
    shutil.move(folder / "a.jsonl", folder / "old")
    assert tally(folder) == AFTER


def test_a_verdict_holds_for_its_repeat_and_its_metric(tmp_path):
    rows = [{"id": "q0", "repeat": each, "response": "same", "exact_match": 0, "f1": 0.5} for each in (1, 2)]
    study = open_study(write(tmp_path / "a.jsonl", rows))
    first, second = study.runs[0].metrics
    review.set_verdict(study, response(study, "a", "q0", repeat="2"), "right")
    scores = {name: accuracy(study, metric=name).table["correct"].item() for name in (first, second)}
    assert scores == ({"exact_match": 1, "f1": 1} if first == "exact_match" else {"exact_match": 0, "f1": 1.5})


def test_a_merge_may_reorder_repeat_and_mark_lines(folder):
    study = reviewed_once(folder)
    for value in ("right", "wrong"):
        review.set_verdict(study, response(study, "b", "q2"), value)
    lines = (folder / FILE_NAME).read_text().splitlines() * 2 + ["<<<<<<< HEAD", "=======", ">>>>>>> theirs", ""]
    random.Random(1).shuffle(lines)
    write(folder / FILE_NAME, ("\ufeff" + "\r\n".join(lines)).encode())
    assert (tally(folder), accuracy(study).notes) == (AFTER, ())


def test_a_torn_line_costs_only_itself(folder):
    study = reviewed_once(folder)
    whole = (folder / FILE_NAME).read_bytes()
    for end in (5, len(whole) - 9):
        write(folder / FILE_NAME, whole[:end])
        review.set_excluded(study, item(study, "q3"))
        log = read_log(folder / FILE_NAME)
        assert (log.records[-1].on.item, len(log.damaged), len(log.records)) == ("q3", 1, 1 + (end > 5))
    assert accuracy(study).notes == (f"1 line of {FILE_NAME} could not be read (line 2).",)


def test_no_review_is_lost_to_threads_processes_or_a_kill(folder):
    script = """if True:
        import itertools, sys
        from evalsight.loaders import open_study
        from evalsight.queries.reviews.reviewing import set_tag
        study = open_study(sys.argv[1])
        for number in itertools.count():
            set_tag(study, 0, tag := f"{sys.argv[2]} {number} " + "x" * 9000)
            print(tag, flush=True)"""
    study = open_study(folder)
    writers = [subprocess.Popen([sys.executable, "-c", script, folder, name], stdout=subprocess.PIPE) for name in "pq"]
    try:
        told = [writer.stdout.readline().decode().strip() for _ in range(10) for writer in writers]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda number: review.set_tag(study, 0, f"thread {number}"), range(12)))
    finally:
        for writer in writers:
            writer.kill()
            writer.communicate()
    assert {tag for _, tag in reviewed(study).tags} >= {*told, *(f"thread {number}" for number in range(12))}


def test_a_newer_format_is_refused_and_left_alone(folder):
    file = write(folder / FILE_NAME, '{"evalsight_review":2,"all":"different"}\n')
    with pytest.raises(EvalsightError, match=r"format 2.*Upgrade"):
        tally(folder)
    with pytest.raises(EvalsightError, match="format 2"):
        reviewed_once(folder)
    assert (tally(folder, apply_reviews="none"), file.read_text().count("\n")) == (BEFORE, 1)


def test_a_read_only_folder_is_told(folder, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder)  # permissions do not bind root
    with pytest.raises(EvalsightError, match=r"is read-only.*--reviews FILE"):
        reviewed_once(folder)


def test_reviews_of_results_in_the_cache_go_to_the_data_folder(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("EVALSIGHT_DATA_DIR", str(tmp_path / "data"))
    reviewed_once(shutil.copytree(folder, tmp_path / "cache/old/bench"))
    shutil.rmtree(tmp_path / "cache")
    assert tally(shutil.copytree(folder, tmp_path / "cache/new/bench")) == AFTER


def test_tags_filter_and_excluded_items_stay_within_reach(folder):
    study = reviewed_once(folder)
    for model, name, tag in (
        ("a", "q0", "Misread"),
        ("b", "q0", " misread "),
        ("b", "q2", "misread"),
        ("a", "q3", "x"),
    ):
        review.set_tag(study, response(study, model, name), tag)
    review.set_tag(study, response(study, "a", "q3"), "x", on=False)

    def listed(model=(), **wanted):
        return find_items(Scope(study, Selection(model=model)), ItemFilter(**wanted))["id"].tolist()

    assert reviewed(study).tag_counts({0, 1}) == {"Misread": 2}
    assert (listed(tag=("Misread",)), listed(("a",), tag=("Misread",))) == (["q0", "q2"], ["q0"])
    assert (listed(), listed(only="excluded"), listed(only="overridden")) == (["q0", "q2", "q3"], ["q1"], ["q0"])


@pytest.fixture(scope="module")
def noted(tmp_path_factory):
    return open_study(write(tmp_path_factory.mktemp("noted") / "a.jsonl", results([True])))


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip))
def test_any_note_comes_back(noted, text):
    review.set_note(noted, 0, text)
    assert (reviewed(noted).notes[0].record.value, noted.reviews.now.damage) == (text.strip(), ())


@pytest.fixture(scope="module")
def thinned_demo(demo_folder, tmp_path_factory):
    file = shutil.copy(demo_folder / FILE_NAME, tmp_path_factory.mktemp("reviews"))
    study = open_study(demo_folder, reviews=file)
    for number in study.sql("SELECT unnest(min(item, 12)) AS item FROM items GROUP BY benchmark")["item"]:
        review.set_excluded(study, number)
    return study


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_leaves_excluded_items_out_and_says_so(thinned_demo, name):
    analysis = analysis_named(name)
    rows = (each for each in thinned_demo.benchmarks.values() if each.items)
    benchmark = next((each.name for each in rows if analysis.needs.met(thinned_demo, each.name)), None)
    if benchmark is None:
        pytest.skip("it reads totals")
    thinned, whole = (analysis(thinned_demo, benchmark=benchmark, apply_reviews=each) for each in ("all", "none"))
    if thinned.table.equals(whole.table):  # figures that the files state
        assert not thinned.counts.items or any("reviews do not" in note.lower() for note in thinned.notes)
    else:
        assert "excluded by review" in " ".join([str(thinned.counts), *thinned.notes])


def test_an_exclusion_holds_for_a_run_that_is_opened_alone(tmp_path):
    for model in "ab":
        write(tmp_path / model / f"{model}.jsonl", results([True, False], benchmark="task"))
    study = open_study(tmp_path)
    review.set_excluded(study, item(study, "q1"))
    assert tally(tmp_path / "b") == {"b": (1, 1, 0)}


def test_a_review_never_passes_to_another_run_of_its_file(tmp_path):
    def save(*runs):
        rows = [row for model, name in runs for row in results([0, 0], model=model, condition=name, response="Yes")]
        write(tmp_path / "all.jsonl", rows)
        return open_study(tmp_path)

    kept = [("a", "base"), ("a", "blur"), ("b", "base")]
    study = save(*kept, ("b", "blur"))
    query = "SELECT min(response) FROM responses JOIN runs USING (run) WHERE model = 'b' AND condition = 'blur'"
    review.set_verdict(study, int(study.sql(query).iloc[0, 0]), "right")
    result = accuracy(save(*kept))
    assert result.table["correct"].sum() == 0
    assert "Not applied, since the results have changed: 1 review." in result.notes
