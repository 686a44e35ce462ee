import re
import shlex
from pathlib import Path

import pytest

from evalsight.dashboard.cli import COMMANDS, main
from evalsight.data.analyses import ANALYSES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


@pytest.fixture
def beside_the_demo(demo_folder, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(demo_folder)
    monkeypatch.chdir(tmp_path)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_reference_names_every_command_and_analysis():
    assert not [name for name in (*COMMANDS, *ANALYSES) if not re.search(f"`{name}[` ]", REFERENCE)]


def test_the_python_example_runs(beside_the_demo, capsys):
    exec(re.search(r"```python\n(.*?)```", REFERENCE, re.DOTALL)[1])
    assert "Sim-Birch" in capsys.readouterr().out


def test_the_guide_s_exports_run(beside_the_demo, capsys):
    guide = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
    assert [main(shlex.split(line)) for line in re.findall(r"^evalsight ((?:figure|table) .*)", guide, re.M)] == [0, 0]
    assert "\\toprule" in capsys.readouterr().out
    assert Path("categories.pdf").read_bytes().startswith(b"%PDF")
