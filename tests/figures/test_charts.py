import io
import json
import re
import shlex

import altair as alt
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import results, write

from evalsight.dashboard.cli import main
from evalsight.data.analyses import ANALYSES
from evalsight.data.display import Display
from evalsight.data.errors import EvalsightError
from evalsight.data.options import options_of
from evalsight.data.selection import Selection
from evalsight.data.styling import VENUES, FigureStyle, ItemsStyle, Naming, TableStyle
from evalsight.figures.drawing import specification, views_of
from evalsight.figures.fonts import text_width, wrap
from evalsight.figures.look import look_of
from evalsight.figures.paper.export import figure_of
from evalsight.figures.paper.qualitative import qualitative_figure
from evalsight.loaders import open_study
from evalsight.queries import accuracy, analysis_named, compare

OCCLUSION = {"benchmark": "simulated-occlusion", "condition": "base"}


def printed(figure, width):
    """The text of its PDF, which must be fit to print."""
    (page,) = pypdf.PdfReader(io.BytesIO(figure.sheet.file("pdf"))).pages
    assert page.mediabox.width == pytest.approx(width, abs=0.01)
    assert min(map(float, re.findall(r'font-size="([\d.]+)', figure.sheet.svg))) >= 7
    assert fonts_of(page)
    return " ".join(page.extract_text().split())


def fonts_of(holder):
    """Their names. Each must be embedded, and none is of Type 3."""
    resources, names = holder.get("/Resources", {}), set()
    for font in resources.get("/Font", {}).values():
        descriptor = font["/DescendantFonts"][0]["/FontDescriptor"]
        assert font["/Subtype"] == "/Type0"
        assert {"/FontFile2", "/FontFile3"} & descriptor.keys()
        names.add(font["/BaseFont"].partition("+")[2])
    return names.union(*(fonts_of(each.get_object()) for each in resources.get("/XObject", {}).values()))


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowded")
    subjects = [f"transformation geometry {index % 16:02}" for index in range(64)]
    for run in range(13):
        verdicts = [(index * 7 + run) % 5 < run % 4 + 1 for index in range(64)]
        write(folder / f"InternLM-XComposer2-VL-7B-Instruct-CoT-{run:02}.jsonl", results(verdicts, category=subjects))
    return open_study(folder)


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_draws_the_demo_in_every_view(hostile, filled, name):
    result = filled(name)
    styles = {FigureStyle(view=view): 495 for view in list(views_of(name))[1:]}
    if name == "contrasts":  # a list of every pair of every run fills pages
        result = analysis_named(name)(hostile, model=["Sim-Alder", "Sim-Elm"], **OCCLUSION)
    for style, width in (styles | {FigureStyle(span="column", font="serif", greyscale=True): 234}).items():
        figure = figure_of(hostile, result, style)
        text = printed(figure, width)
        assert not [note for note in figure.sheet.notes if "taller than a page" not in note]
        assert "Simulated" in text
        assert len(text) > len("Simulated data") + 10


@pytest.mark.parametrize("name", ["ranks", "compare", "stages", "episode-errors", "length-bins", "length-spread"])
def test_each_form_is_valid_vega_lite(hostile, filled, name):
    alt.Root.validate(specification(filled(name), look_of(hostile)))


@pytest.mark.parametrize("name", ANALYSES)
def test_no_option_of_an_analysis_takes_the_name_of_an_export_option(name):
    taken = {key for kind in (Selection, FigureStyle, TableStyle, Naming) for key in options_of(kind)}
    assert not options_of(analysis_named(name).options).keys() & (taken | {"name", "paths", "output", "format", "part"})


@pytest.mark.parametrize(
    ("by", "venue", "span"), [(None, "acl", "column"), ("category", "cvpr", "column"), ("category", "neurips", "full")]
)
def test_many_runs_and_long_names_stay_apart(crowded, by, venue, span):
    figure = figure_of(crowded, accuracy(crowded, by=by), FigureStyle(venue=venue, span=span))
    text = printed(figure, getattr(VENUES[venue], span))
    assert figure.sheet.notes == ()
    assert all(f"-{run:02}" in text.replace("- ", "-") for run in range(13))
    assert "Accuracy (%)" in text


def test_a_chart_carries_every_field_that_it_reads(hostile, filled):
    for result in map(filled, ANALYSES):
        spec = specification(result, look_of(hostile, font="screen", values="show"))
        carried = {field for rows in spec.pop("datasets").values() for field in rows[0]}
        read = re.findall(r'"field": "(\w+)"|datum\.(\w+)', json.dumps(spec))
        assert {field or other for field, other in read} - {"value", "corner"} <= carried, result.origin.name


def test_many_contrasts_become_one_matrix_of_counts(tmp_path):
    groups = [f"g{index // 30}" for index in range(270)]
    for run, weak in enumerate(["g0", "g0", "g3", None, None]):
        write(tmp_path / f"m{run}.jsonl", results([group != weak for group in groups], category=groups))
    study = open_study(tmp_path)
    (cells,) = specification(analysis_named("contrasts")(study), look_of(study, font="screen"))["datasets"].values()
    counted = {tuple(re.findall(r"g\d", cell["tip"])): cell["value"] for cell in cells if cell["value"]}
    weak_runs = {"g0": 2, "g3": 1}
    assert counted == {(a, b): runs for a in set(groups) for b, runs in weak_runs.items() if a != b}


def test_a_figure_of_many_pages_is_refused(crowded):
    with pytest.raises(EvalsightError, match="taller than a page"):
        figure_of(crowded, analysis_named("contrasts")(crowded), FigureStyle(view="forest"))


def test_a_caption_explains_only_what_is_drawn(demo):
    def caption(result, **style):
        return figure_of(demo, result, FigureStyle(**style)).caption

    compared = analysis_named("compare")(demo, **OCCLUSION)
    assert all(words in caption(compared, view="forest") for words in ("* marks p < 0.05", "Hollow points"))
    assert "* marks" not in caption(compared, significance="hide")
    assert "Intervals are" in caption(accuracy(demo, **OCCLUSION))
    assert "Intervals are" not in caption(accuracy(demo, **OCCLUSION), view="heatmap")


def test_crowding_is_reported(crowded):
    style = FigureStyle(span="column", value_labels="show")
    assert "overlap" in figure_of(crowded, accuracy(crowded, by="category"), style).sheet.notes[0]


def test_size_face_title_lines_and_labels(demo):
    result = accuracy(demo, by="type", **OCCLUSION)
    lines = ("people", "a=b=25")
    style = FigureStyle(
        figure_width="12cm", figure_height="2in", font="serif", title="χ² & more", line=lines, value_labels="show"
    )
    figure = figure_of(demo, result, style)
    text = printed(figure, 340.16)
    (page,) = pypdf.PdfReader(io.BytesIO(figure.sheet.file("pdf"))).pages
    assert page.mediabox.height == 144
    assert all(name.startswith("STIXGeneral") for name in fonts_of(page))
    assert all(words in text for words in ("χ² & more", "people", "a=b", f"{100 * result.table['accuracy'][0]:.1f}"))
    people = accuracy(demo, model="humans", **OCCLUSION).table["accuracy"][0]
    assert f"People score {people:.1%}" in figure.caption


def test_an_axis_range_never_hides_a_value(demo):
    result = accuracy(demo, **OCCLUSION)
    assert " 100 " in printed(figure_of(demo, result, FigureStyle(axis_min=20, axis_max=100)), 495)
    with pytest.raises(EvalsightError, match="would hide values"):
        figure_of(demo, result, FigureStyle(axis_max=50))


def test_chance_comes_from_the_options(tmp_path):
    write(tmp_path / "m.jsonl", results([1, 0], options=[["a", "b"], ["a", "b", "c", "d"]]))
    study = open_study(tmp_path)
    assert "Chance (37.5%)" in figure_of(study, accuracy(study), FigureStyle(line=("chance",))).caption


def test_greyscale_has_no_hue_and_no_two_series_alike(demo):
    svg = figure_of(demo, accuracy(demo, by="type", **OCCLUSION), FigureStyle(greyscale=True)).sheet.svg
    assert all(colour == colour[:2] * 3 for colour in re.findall(r'="#(\w{6})"', svg))
    symbols = re.findall(r'role-legend-symbol.*?fill="([^"]+)"', svg)
    assert len(set(symbols)) == len(symbols) > 3


def test_a_character_without_a_font_is_spelled_and_reported(tmp_path):
    write(tmp_path / "m.jsonl", results([1, 0], category=["✓ χ", "a\U000f1234\x07"]))
    study = open_study(tmp_path)
    figure = figure_of(study, accuracy(study, by="category"), FigureStyle())
    assert all(words in printed(figure, 495) for words in ("✓", "χ", "a[U+F1234]"))
    assert "No font" in figure.sheet.notes[0]


def test_two_models_with_one_display_name_stay_two(tmp_path):
    write(tmp_path / "a.jsonl", results([1, 0]))
    write(tmp_path / "b.jsonl", results([1, 1]))
    study = open_study(tmp_path)
    study.restyle(Display({"a": "Ours", "b": "Ours"}))
    text = printed(figure_of(study, accuracy(study), FigureStyle()), 495)
    assert all(words in text for words in ("Ours (a)", "Ours (b)"))


def test_the_command_rebuilds_the_same_file_with_unsaved_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "runs/t=0.jsonl", results([1, 0, 1, 1], category=["=a", "=a", "b", "b"]))
    write(tmp_path / "runs/evalsight.toml", '[display.names]\nb = "saved"\n')
    study = open_study(tmp_path / "runs")
    study.restyle(Display({"t=0": "GPT (T=0)", "=a": "it's"}, ["b", "=a"], {"t=0": "#123456"}))
    for style in (FigureStyle(title="-1", axis_min=-5.5), FigureStyle(view="heatmap", value_labels="hide")):
        figure = figure_of(study, accuracy(study, by="category"), style)
        assert str(tmp_path) not in figure.command
        assert main([*shlex.split(figure.command)[1:], "-o", "again.svg"]) == 0
        assert (tmp_path / "again.svg").read_bytes() == figure.sheet.file("svg")


def test_the_qualitative_figure_gives_each_reply_its_own_verdict(tmp_path):
    write(tmp_path / "a.jsonl", results([1, 0], question="Why <b>?", response=["start " + "so " * 500 + "end", "no"]))
    write(tmp_path / "b.jsonl", results([None]))
    figure = qualitative_figure(open_study(tmp_path), Selection(), ItemsStyle(item=("q1", "q0")))
    assert all(
        words in printed(figure, 495) for words in ("Why <b>?", "start so", "so end", "(unscored)", "(no reply)")
    )
    assert re.findall(r'class="(right|wrong)"', figure.sheet.svg) == ["wrong", "right"]
    assert figure.sheet.notes == ()


@given(st.text("aW -_中\n", max_size=300), st.floats(3, 40), st.integers(1, 4))
def test_wrapped_lines_fit_and_lose_nothing_unseen(text, room, most):
    lines = wrap(text, room, most)
    assert len(lines) <= most
    assert all(text_width(line) <= room for line in lines)
    assert "…" in lines[-1] or "".join("".join(lines).split()) == "".join(text.split())


def test_a_caption_keeps_the_inference_and_names_only_the_benchmarks_shown(demo):
    caption = figure_of(demo, analysis_named("compare")(demo, **OCCLUSION), FigureStyle(view="forest")).caption
    assert all(words in caption for words in ("n = ", "McNemar", "Bonett", "Holm"))
    assert not any(words in caption for words in ("paired by item id", "none unscored"))
    caption = figure_of(demo, analysis_named("layers")(demo), FigureStyle()).caption
    assert "occlusion" not in caption


def test_long_lists_of_dots_become_panels_that_fit_a_page(demo):
    result = analysis_named("yes-no")(demo, benchmark="simulated-visual-evidence")
    sheet = figure_of(demo, result, FigureStyle(view="changes")).sheet
    assert sheet.height < 300
    assert sheet.file("svg", 72).decode().count(">Sim-Alder<") == 1


def test_a_matrix_of_too_many_runs_keeps_the_best_and_says_so(tmp_path):
    for right in range(43):
        write(tmp_path / f"m{right:02}.jsonl", results([True] * right + [False] * (50 - right)))
    study = open_study(tmp_path)
    result, look = compare(study), look_of(study)
    chosen, whole = (json.dumps(specification(result, look, view)) for view in (None, "matrix"))
    assert set(re.findall(r"m\d\d", chosen)) == {f"m{right:02}" for right in range(3, 43)}
    assert "Only the 40 best runs are drawn" in chosen
    assert len(set(re.findall(r"m\d\d", whole))) == 43
