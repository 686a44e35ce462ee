import re

import pytest
from making import results, write

from evalsight.data.styling import PAGE_HEIGHT, FigureStyle
from evalsight.data.wording import hundredths
from evalsight.figures.paper.export import figure_of
from evalsight.loaders import open_study
from evalsight.queries import accuracy, analysis_named


def study_of(folder, runs, groups):
    """Run k is right on the first k + 1 of each group's items."""
    size = runs + 1
    for run in range(runs):
        verdicts = [index // groups <= run for index in range(size * groups)]
        names = [f"topic{index % groups:02}" for index in range(size * groups)]
        write(folder / f"model{run:02}.jsonl", results(verdicts, category=names))
    return open_study(folder)


def texts(figure):
    return re.findall(r">([^<>]+)<", figure.sheet.svg)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("wide"), 13, 16)


@pytest.mark.parametrize("span", ["full", "column"])
def test_sixty_runs_fit_a_page_with_every_number(tmp_path, span):
    study = study_of(tmp_path, 60, 1)
    figure = figure_of(study, accuracy(study), FigureStyle(span=span, line=("chance=25",)))
    assert figure.sheet.notes == ()
    assert [text for text in texts(figure) if text.startswith("model")] == [f"model{k:02}" for k in range(60)][::-1]
    assert [text for text in texts(figure) if "." in text] == [hundredths(k / 61) for k in range(60, 0, -1)]


def test_ranks_by_many_groups_become_a_table_of_ranks(wide):
    result = analysis_named("ranks")(wide, by="category")
    figure = figure_of(wide, result, FigureStyle())
    assert figure.sheet.height < PAGE_HEIGHT
    assert sorted(text for text in texts(figure) if text[0].isdigit()) == sorted(result.table["rank"])
    assert "Wilson" not in figure.caption


def test_many_pairs_by_many_groups_become_counts(wide):
    result = analysis_named("compare")(wide, by="category", correction="none")
    figure = figure_of(wide, result, FigureStyle())
    assert figure.sheet.height < PAGE_HEIGHT
    assert sum(int(text) for text in texts(figure) if text.isdigit()) == (result.table["p_adjusted"] < 0.05).sum() > 0


def test_panels_take_a_line_and_the_caption_tells_of_cut_intervals(demo):
    result = accuracy(demo, benchmark="simulated-occlusion", condition="base", by="category")
    figure = figure_of(demo, result, FigureStyle(view="dots", line=("people",), axis_max=90))
    assert all(words in figure.caption for words in ("People score", "Intervals are cut"))


def test_no_difference_has_the_neutral_shade(tmp_path):
    for name in "ab":
        write(tmp_path / f"{name}.jsonl", results([1, 0]))
    study = open_study(tmp_path)
    svg = figure_of(study, analysis_named("compare")(study), FigureStyle(view="matrix")).sheet.svg
    assert set(re.findall(r'fill="(rgb[^"]+)"', svg)) == {"rgb(247, 247, 247)"}


def test_bars_tell_zero_from_unscored(tmp_path):
    write(tmp_path / "m.jsonl", results([1, 0, None], category=["a", "b", "c"]))
    study = open_study(tmp_path)
    assert texts(figure_of(study, accuracy(study, by="category"), FigureStyle())).count("–") == 1


def test_a_count_of_runs_leaves_out_those_not_tested(tmp_path):
    groups = ["a"] * 30 + ["b"] * 30 + ["c"] * 30
    write(tmp_path / "all.jsonl", results([each == "a" for each in groups], category=groups))
    write(tmp_path / "some.jsonl", results([each == "a" for each in groups[:60]], category=groups[:60]))
    study = open_study(tmp_path)
    figure = figure_of(study, analysis_named("contrasts")(study), FigureStyle(view="summary"))
    assert {"2/2", "1/1"} <= set(texts(figure))
