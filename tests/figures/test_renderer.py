import io
import shutil

import pypdf
import pytest
from making import results, write

from evalsight.data.styling import FigureStyle
from evalsight.figures.paper import renderer
from evalsight.figures.paper.export import figure_of
from evalsight.figures.paper.faces import font_folder
from evalsight.loaders import open_study
from evalsight.queries import accuracy


@pytest.fixture
def words(tmp_path, monkeypatch):
    """Draws a serif heat map, and gives the text of its PDF."""
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(tmp_path / "cache"))
    write(tmp_path / "runs/m.jsonl", results([1, 0, 0, 0]))
    study = open_study(tmp_path / "runs")
    result = accuracy(study)

    def draw():
        sheet = figure_of(study, result, FigureStyle(font="serif", view="heatmap")).sheet
        return pypdf.PdfReader(io.BytesIO(sheet.file("pdf"))).pages[0].extract_text()

    return draw


def test_fonts_live_in_the_cache_and_survive_its_loss(words, tmp_path):
    assert font_folder().is_relative_to(tmp_path / "cache")
    assert "25.0" in words()
    for file in font_folder().rglob("*.ttf"):
        file.write_bytes(b"damaged")
    assert "25.0" in words()
    shutil.rmtree(font_folder())
    assert "25.0" in words()


def test_a_cache_that_cannot_be_written_loses_no_text(words, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(write(tmp_path / "file", "") / "cache"))
    assert "25.0" in words()


def test_a_drawing_process_that_died_is_replaced(words):
    words()
    for process in renderer._idle:
        process.kill()
        process.wait()
    assert "25.0" in words()
