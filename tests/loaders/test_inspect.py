"""Against logs that Inspect itself writes, through its mock model."""

import base64
import io
import json
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from making import reports, tally, write
from PIL import Image

from evalsight.loaders import open_study
from evalsight.queries import accuracy

GRADES = {1: "CC", 2: "CI", 3: "PI", 4: "II"}  # by id, for each epoch


def png(colour):
    out = io.BytesIO()
    Image.new("RGB", (8, 8), colour).save(out, "PNG")
    return out.getvalue()


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    """A folder for each kind of log."""
    top = tmp_path_factory.mktemp("inspect")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(top / ".data"))
        patch.setenv("XDG_CACHE_HOME", str(top / ".cache"))
        write_logs(top)
    return top


def write_logs(top):
    import inspect_ai
    from inspect_ai import Epochs, Task
    from inspect_ai.dataset import Sample
    from inspect_ai.log import write_eval_log
    from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, accuracy, includes, mean, scorer
    from inspect_ai.solver import generate, solver, use_tools
    from inspect_ai.tool import tool

    def reply(messages, tools, *_):
        if tools and messages[-1].role != "tool":
            output = ModelOutput.for_tool_call("mock", "zoom", {"factor": 2})
        else:
            output = ModelOutput.from_content("mock", "It is red.")
        output.usage = ModelUsage(input_tokens=11, output_tokens=4, total_tokens=15)
        return output

    @scorer(metrics=[accuracy()])
    def graded():
        async def score(state, target):
            return Score(value=GRADES[state.sample_id][state.epoch - 1], answer="red")

        return score

    @scorer(metrics={"tidy": [mean()], "stars": [mean()]})
    def rubric():
        async def score(state, target):
            return Score(value={"tidy": state.sample_id < 4, "stars": state.sample_id})

        return score

    @scorer(metrics=[accuracy()])
    def unsure():
        async def score(state, target):
            return Score(value=float("nan") if state.sample_id == 2 else state.sample_id == 1)

        return score

    @solver
    def failing():
        async def solve(state, generate):
            if state.sample_id == 4:
                raise RuntimeError("the server is down")
            return state

        return solve

    @tool
    def zoom():
        async def execute(factor: int):
            """Enlarge the picture.

            Args:
                factor: How many times.
            """
            return f"enlarged {factor} times"

        return execute

    def sample(number, colour):
        picture = ContentImage(image="data:image/png;base64," + base64.b64encode(png(colour)).decode())
        asked = ChatMessageUser(content=[ContentText(text=f"Which colour is patch {number}?"), picture])
        return Sample(id=number, input=[asked], target=colour, metadata={"kind": "odd" if number % 2 else "even"})

    def run(folder, **task):
        dataset = [sample(number, colour) for number, colour in enumerate(["red", "red", "blue", "green"], 1)]
        model = get_model("mockllm/model", custom_outputs=reply)
        task = Task(dataset=dataset, name="colours", **task)
        return inspect_ai.eval(task, model, log_dir=str(top / folder), display="none", fail_on_error=False)[0]

    log = run("epochs", scorer=[graded(), includes(), rubric()], epochs=Epochs(2, ["mean", "max", "pass_at_2"]))
    write_eval_log(log, str(top / "json" / "log.json"))
    log = run("faults", scorer=unsure(), solver=[failing(), use_tools(zoom()), generate()])
    write_eval_log(log, str(top / "faults-json" / "log.json"))
    log.status, log.results = "cancelled", None
    write_eval_log(log, str(top / "cancelled" / "log.eval"))
    run("unscored")


def only(folder):
    (path,) = folder.glob("*.eval")
    return path


def repacked(source, target, keep=lambda name: True):
    """In deflate, as Inspect wrote them before Zstandard. Importing Inspect has taught zipfile to read that."""
    target.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name in filter(keep, old.namelist()):
            new.writestr(name, old.read(name))
    return target


@pytest.mark.parametrize("kind", ["zstandard", "deflate", "json"])
def test_epochs_partial_credit_and_several_scorers(logs, tmp_path, kind):
    path = logs / "json" / "log.json" if kind == "json" else only(logs / "epochs")
    if kind == "zstandard":
        assert {each.compress_type for each in zipfile.ZipFile(path).infolist()} == {93}
    path = repacked(path, tmp_path / "log.eval") if kind == "deflate" else path
    study = open_study(path)
    (run,) = study.runs
    assert run.metrics == ("graded", "includes", "rubric.tidy")
    assert {"tokens", "rubric.stars"} <= set(run.measures)
    assert accuracy(study).table[["n", "items", "correct"]].values.tolist() == [[8, 4, 3.5]]
    assert tally(path, keys=("group",), by="kind", metric="includes") == {"even": (2, 4, 0), "odd": (2, 4, 0)}
    figures = {each.name: each for each in run.headlines}
    assert figures["graded accuracy"].value == 3.5 / 8
    assert figures["graded accuracy (max of epochs)"].value == 2.5 / 4
    assert len(figures) == 12
    assert all(each.agrees for each in run.headlines)


def test_pictures_are_kept_once_and_make_clusters(logs):
    rows = open_study(logs / "epochs").sql("SELECT cluster, path FROM items JOIN pictures USING (item) ORDER BY id")
    assert [Path(path).read_bytes() for path in rows["path"]] == [png(each) for each in ("red", "red", "blue", "green")]
    assert rows["cluster"].nunique() == rows["path"].nunique() == 3


@pytest.mark.parametrize("folder", ["faults", "faults-json"])
def test_nan_and_errors_are_unscored_and_tool_calls_are_steps(logs, folder):
    assert tally(logs / folder) == {"mockllm/model": (1, 2, 2)}
    assert tally(logs / folder, errors="wrong") == {"mockllm/model": (1, 3, 1)}
    study = open_study(logs / folder)
    first, *_, last = study.sql("FROM replies ORDER BY response").to_dict("records")
    assert (first["question"], first["reply"]) == ("Which colour is patch 1?", "It is red.")
    assert json.loads(first["steps"])[-1] == {
        "kind": "tool",
        "name": "zoom",
        "text": "enlarged 2 times",
        "data": {"factor": 2},
    }
    assert "the server is down" in last["error"]
    assert study.runs[0].headlines[0].agrees


def test_a_log_without_scores_is_unscored(logs):
    assert tally(logs / "unscored") == {"mockllm/model": (0, 0, 4)}


def test_cancelled_and_running_logs_keep_what_they_have(logs, tmp_path):
    assert "was cancelled" in reports(logs / "cancelled")["log.eval"].message
    early = ("_journal/start", "samples/1_", "samples/2_")
    path = repacked(only(logs / "epochs"), tmp_path / "log.eval", lambda name: name.startswith(early))
    assert tally(path) == {"mockllm/model": (3, 4, 0)}
    assert "still running" in open_study(path).runs[0].note


def test_a_log_in_both_formats_is_one_run_and_another_evaluation_is_not(logs):
    assert len(open_study(logs / "epochs", logs / "json").runs) == 1
    study = open_study(logs / "epochs", logs / "faults")
    assert (len(study.runs), list(study.benchmarks)) == (2, ["colours"])


def test_a_figure_that_the_samples_contradict_is_a_warning(logs, tmp_path):
    log = json.loads((logs / "json" / "log.json").read_text())
    log["samples"][0]["scores"]["graded"]["value"] = "I"
    told = reports(write(tmp_path / "log.json", log))["log.json"]
    assert told.status == "warning"
    assert "The rows give 31.25% for graded accuracy, but the log's own results" in told.message


def test_a_cut_or_damaged_archive_says_so(logs, tmp_path):
    whole = only(logs / "epochs").read_bytes()
    assert "still be being written" in reports(write(tmp_path / "cut.eval", whole[:-200]))["cut.eval"].message
    member = zipfile.ZipFile(io.BytesIO(whole)).getinfo("samples/4_epoch_1.json")
    place = member.header_offset + 300
    path = write(tmp_path / "bad.eval", whole[:place] + b"\0" * 20 + whole[place + 20 :])
    assert tally(path) == {"mockllm/model": (3.5, 7, 0)}
    assert "samples/4_epoch_1.json" in reports(path)["bad.eval"].message


@pytest.mark.parametrize(("size", "limit"), [(2**31, "500 times"), (2**29, "500 times")])
def test_an_archive_that_would_unpack_too_far_is_refused(logs, tmp_path, size, limit):
    data = bytearray(only(logs / "epochs").read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, size)
    told = reports(write(tmp_path / "log.eval", bytes(data)))["log.eval"]
    assert told.status == "failed"
    assert limit in told.message


def test_deleted_pictures_are_written_again(logs, tmp_path):
    path = Path(shutil.copy(only(logs / "epochs"), tmp_path))
    picture = Path(open_study(path).sql("FROM pictures")["path"][0])
    picture.unlink()
    open_study(tmp_path)
    assert picture.exists()


def test_reruns_that_share_a_task_id_are_runs_and_a_retried_log_is_not(tmp_path):
    for day, status, grades in ((1, "error", "C"), (2, "success", "CI"), (3, "success", "CC")):
        spec = {"task": "sums", "task_id": "same", "model": "sim", "created": f"2026-01-0{day}T10:00:00"}
        samples = [{"id": i, "scores": {"match": {"value": grade}}} for i, grade in enumerate(grades)]
        write(tmp_path / f"{day}.json", {"status": status, "eval": spec, "samples": samples})
    assert tally(tmp_path) == {"sim (2026-01-02 10:00:00)": (1, 2, 0), "sim (2026-01-03 10:00:00)": (2, 2, 0)}


def test_an_invalidated_sample_is_unscored_and_a_fallback_is_told(logs, tmp_path):
    log = json.loads((logs / "json" / "log.json").read_text())
    log["samples"][0]["invalidation"] = {"author": "sim", "reason": "The sandbox was down."}
    log["samples"][1]["model_fallbacks"] = [{"model": "sim", "fallback_model": "smaller", "count": 1}]
    path = write(tmp_path / "log.json", log)
    assert tally(path) == {"mockllm/model": (2.5, 7, 1)}
    assert "served by another model" in reports(path)["log.json"].message
