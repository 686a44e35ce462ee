import importlib
import json
import shlex
import subprocess
import sys

import pytest
from making import results, write

from evalsight.dashboard.cli import COMMANDS, main
from evalsight.loaders import open_study
from evalsight.queries import contrasts


def test_json_is_rows_and_nothing_else(tmp_path, capsys):
    write(tmp_path / "m.jsonl", results([None, None]))
    write(tmp_path / "broken.json", "[{")
    assert main(["table", "accuracy", str(tmp_path), "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert [(row["n"], row["accuracy"], row["unscored"]) for row in json.loads(out)] == [(0, None, 2)]
    assert "broken.json" in err
    assert main(["check", str(tmp_path)]) == 1


def test_the_rebuild_command_gives_the_same_table(tmp_path, capsys):
    write(tmp_path / "-m 1.jsonl", results([1, 0, 1, 1, 0, 0], category=["=a", "=a", "it's", "it's", "c", "c"]))
    result = contrasts(open_study(tmp_path), model="-m 1", where={"category": ["=a", "it's"]}, correction="bh")
    assert main(shlex.split(result.origin.command("table", "--format", "json"))[1:]) == 0
    assert (
        [row["difference"] for row in json.loads(capsys.readouterr().out)]
        == result.table["difference"].tolist()
        == [-0.5]
    )


@pytest.mark.parametrize("words", [["table", "accuracy", "nowhere"], ["table", "nothing", "."], ["demo", "."]])
def test_mistakes_get_a_message(tmp_path, monkeypatch, capsys, words):
    monkeypatch.chdir(write(tmp_path / "m.jsonl", results([1])).parent)
    assert main(words) == 2
    assert capsys.readouterr().err.startswith("evalsight: ")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example(name):
    assert f"Example: evalsight {name}" in importlib.import_module(f"evalsight.dashboard.commands.{name}").__doc__


def test_a_table_imports_nothing_slow(tmp_path):
    path = write(tmp_path / "m.jsonl", results([1, 0]))
    script = (
        "import sys; from evalsight.dashboard.cli import main; main(['table', 'accuracy', sys.argv[1]]);"
        "print({'streamlit', 'altair', 'statsmodels', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).endswith("set()\n")
