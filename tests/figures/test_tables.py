import io
import os
import re
import shlex
import shutil
import subprocess
import zipfile

import pandas as pd
import pypdf
import pytest
from making import results, write
from scipy.stats import binom
from statsmodels.stats.multitest import multipletests

from evalsight.dashboard.cli import main
from evalsight.data.analyses import ANALYSES
from evalsight.data.styling import TableStyle
from evalsight.figures.paper.latex import escaped, latex_notes
from evalsight.figures.paper.printed import printed
from evalsight.figures.tables import fixed, to_csv
from evalsight.loaders import open_study
from evalsight.queries import accuracy, analysis_named, contrasts

AWKWARD = ["=1+1", "50% of $y_2$ & ~^\\{}", "<i>x</i> **y** ![z](/z.png)", 'a "b"; c|d', "[0] -- *", "χ² ≥ é 中"]
# The text block of CVPR.
DOCUMENT = r"""\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}
\setlength{\textwidth}{6.875in}\setlength{\columnsep}{0.3125in}\setlength{\textheight}{8.875in}
\setlength{\oddsidemargin}{-0.2in}\setlength{\topmargin}{-0.5in}
\begin{document}"""


def compiled(path):
    """The text of the PDF. Nothing may stick out of the page."""
    if shutil.which("pdflatex") is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is not on the PATH")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", path.name]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.findall(r"Overfull \\hbox \(\d\d+.*|Float too large.*", done.stdout)
    return " ".join(page.extract_text() for page in pypdf.PdfReader(path.with_suffix(".pdf")).pages)


def typeset(folder, pieces):
    return compiled(write(folder / "paper.tex", DOCUMENT + "\\clearpage\n".join(pieces) + r"\end{document}"))


@pytest.fixture
def awkward(tmp_path, monkeypatch):
    monkeypatch.setattr("evalsight.figures.paper.contents.ANALYSES", ("accuracy", "independence"))
    for name, verdicts in (("model_a & #1", [1, 0]), ("[b]%", [1, 1])):
        write(tmp_path / "runs" / f"{name}.jsonl", results(verdicts * 6, category=sorted(AWKWARD * 2)))
    return tmp_path / "runs"


def test_every_table_of_every_analysis_compiles(hostile, filled, tmp_path):
    tables = []
    for result in map(filled, ANALYSES):
        parts = [part for part in (None, *result.extras) if len(result.part(part).frame)]
        tables += [printed(hostile, result, TableStyle(), part).text("latex") for part in parts]
    assert len(re.findall(r"Table \d+:\s+Simulated", typeset(tmp_path, tables))) == len(tables)


def test_text_stays_text_in_latex(awkward, tmp_path):
    study = open_study(awkward)
    asked = (accuracy(study, by="category"), contrasts(study), accuracy(study, where={"category": AWKWARD}))
    tables = [printed(study, result, TableStyle()).text("latex") for result in asked]
    text = "".join(typeset(tmp_path, tables).split())
    assert all(words in text for words in ("&#1", "[b]%", "50%of", "<i>x</i>", '"b"', "c|d", "[0]--*", "[U+4E2D]"))
    assert "中" in latex_notes(tables[0])[0]
    assert escaped("\\input{x}~^") == r"\textbackslash{}input\{x\}\textasciitilde{}\textasciicircum{}"


def test_thirteen_runs_by_sixteen_groups_are_one_table(tmp_path):
    subjects = [f"metric geometry - {index % 16:02}" for index in range(160)]
    for run in range(13):
        verdicts = [index % 17 > run + 2 for index in range(160)]
        write(tmp_path / "runs" / f"A-Rather-Long-Name-{run}.jsonl", results(verdicts, category=subjects))
    study = open_study(tmp_path / "runs")
    bare, full = (
        printed(study, accuracy(study, by="category"), TableStyle(no_intervals=bare)) for bare in (True, False)
    )
    texts = [bare.text("latex"), full.text("latex")]
    assert [text.count(r"\toprule") for text in texts] == [1, 1]
    assert "Wilson" not in texts[0]
    assert typeset(tmp_path, texts).count("geometry") == 32
    estimates, lows, highs = (line.split(" & ") for line in texts[1].split("\\midrule\n")[1].splitlines()[:3])
    for column, *own in list(zip(full.grid.columns, estimates, lows, highs, strict=True))[1:]:
        cell = column.cells[0]
        assert all(part in text for part, text in zip([cell.text, *cell.interval.split()], own, strict=True))


def test_only_a_ranking_has_a_best(demo):
    def bold(name, **selection):
        grid = printed(demo, analysis_named(name)(demo, **selection), TableStyle()).grid
        return any(cell.best for column in grid.columns for cell in column.cells)

    assert bold("ranks", benchmark="simulated-occlusion", condition="base")
    assert not bold("no-image", benchmark="simulated-visual-evidence")
    assert not bold("conditions", benchmark="simulated-occlusion")


def test_a_name_that_never_changes_moves_to_the_caption(demo):
    pair = {"benchmark": "simulated-occlusion", "condition": "base", "model": ["Sim-Alder", "Sim-Elm"]}
    grid = printed(demo, analysis_named("compare")(demo, by="category", **pair), TableStyle()).grid
    assert "A is Sim-Alder and B is Sim-Elm." in grid.caption
    assert not {"A", "B"} & {column.heading for column in grid.columns}


def test_without_intervals_a_bin_keeps_its_range(tmp_path):
    write(tmp_path / "m.jsonl", results([1, 0] * 50, response=["word " * (1 + index) for index in range(100)]))
    study = open_study(tmp_path)
    grid = printed(study, analysis_named("length-bins")(study), TableStyle(no_intervals=True)).grid
    columns = {column.heading: column.cells for column in grid.columns}
    assert "95% interval" not in columns
    assert columns["Length (words)"][0].text.startswith("1 to ")


@pytest.mark.parametrize(
    ("value", "digits", "text"),
    [(0.125, 2, "0.13"), (-0.625, 2, "−0.63"), (162.5, 0, "163"), (-0.004, 2, "0.00"), (1234.004, 2, "1,234.00")],
)
def test_numbers_round_as_by_hand(value, digits, text):
    assert fixed(value, digits) == text


def test_text_stays_text_in_markdown(awkward):
    from markdown_it import MarkdownIt

    study = open_study(awkward)
    tokens = (
        MarkdownIt()
        .enable("table")
        .parse(printed(study, accuracy(study, by="category"), TableStyle()).text("markdown"))
    )
    heads = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "th_open"]
    assert {each.type for head in heads for each in head} == {"text"}
    assert {"".join(each.content for each in head) for head in heads} == {"Model", "All", *AWKWARD}


def test_the_best_is_bold_and_ties_follow_mcnemar_and_holm(tmp_path):
    right = {"best": 40, "close": 37, "edge": 35, "far": 20}
    for name, count in right.items():
        write(
            tmp_path / f"{name}.jsonl", results([index < count for index in range(48)], category=["x"] * 40 + ["y"] * 8)
        )
    study = open_study(tmp_path)
    pairs = [(a, b) for a in right for b in right if right[a] > right[b]]
    p = multipletests([binom.pmf(0, right[a] - right[b], 0.5) for a, b in pairs], method="holm")[1]
    tied = {b for (a, b), each in zip(pairs, p, strict=True) if a == "best" and each >= 0.05}
    assert tied == {"close", "edge"}  # uncorrected, edge would be worse
    grid = printed(study, accuracy(study, by="category"), TableStyle()).grid
    names, overall, x, y = (column.cells for column in grid.columns)
    for cells in (overall, x):
        assert {name.text for name, cell in zip(names, cells, strict=True) if cell.tied} == tied
        assert [cell.best for cell in cells] == [True, False, False, False, False]
    assert [cell.text for cell in overall] == ["83.3", "77.1", "72.9", "41.7", "48"]  # not the mean of x and y
    assert y[-1].text == "8"
    assert all(words in grid.caption for words in ("192 scored", "Wilson", "McNemar", "Holm"))


def test_rates_that_round_alike_are_not_both_best(tmp_path):
    for name, count in (("a", 1500), ("b", 1501)):
        write(tmp_path / f"{name}.jsonl", results([index < count for index in range(3000)]))
    study = open_study(tmp_path)
    assert re.findall(r"(\w) & \\textbf\{50.0\}", printed(study, accuracy(study), TableStyle()).text("latex")) == ["b"]


def test_the_command_in_a_table_rebuilds_it(awkward, capsys):
    study = open_study(awkward)
    latex = printed(study, accuracy(study, by="category"), TableStyle("acl", no_intervals=True)).text("latex")
    assert main(shlex.split(latex.splitlines()[1])[2:]) == 0
    assert capsys.readouterr().out == latex


def test_csv_holds_no_formula():
    frame = pd.DataFrame({"group": ["=1+1", "a"], "difference": [-0.5, None]})
    assert to_csv(frame) == "group,difference\n'=1+1,-0.5\na,\n"


def test_the_bundle_compiles_and_overwrites_only_itself(awkward, tmp_path):
    paper = write(tmp_path / "paper" / "README.md", "mine").parent
    for refused in (paper, awkward / "out"):
        assert main(["bundle", str(awkward), "-o", str(refused)]) == 2
    assert main(["bundle", str(awkward), "--dpi", "50", "-o", str(paper / "all.zip")]) == 0
    zipfile.ZipFile(io.BytesIO((paper / "all.zip").read_bytes())).extractall(paper / "all")
    assert (paper / "README.md").read_text() == "mine"
    assert list(paper.glob("all/*/tables/accuracy-by-category.csv"))
    assert "Accuracy by category" in compiled(paper / "all" / "all.tex")


def test_a_second_bundle_names_the_files_that_it_left(awkward, tmp_path, capsys):
    command = ["bundle", str(awkward), "--dpi", "50", "-o", str(tmp_path / "out")]
    assert main(command) == 0
    old = write(tmp_path / "out/runs/tables/findings.tex", "old")
    assert main(command) == 0
    assert "with its numbers: runs/tables/findings.tex." in capsys.readouterr().err
    assert old.exists()


def test_the_report_needs_nothing_else_and_its_text_stays_text(awkward, tmp_path):
    write(awkward / "broken.json", "[{")
    assert main(["report", str(awkward), "--title", "<script>", "-o", str(tmp_path / "r.html")]) == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert {address[:5] for address in re.findall(r' src="([^"]*)', page)} == {"data:"}
    assert {address[0] for address in re.findall(r' href="([^"]*)', page)} == {"#"}
    assert not re.search("<script|<i>|<link", page)
    finding = accuracy(open_study(awkward)).finding.replace("&", "&amp;")
    assert all(words in page for words in (finding, "&lt;i&gt;x", "Wilson", "Example items", "broken.json"))
