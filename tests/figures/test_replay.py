import pytest
from PIL import Image

from evalsight.data.catalog import Shape, Step
from evalsight.figures.replay import cue_coverage, replay

RED, WHITE = (255, 0, 0), (255, 255, 255)
CUE = [Shape.box("cue", 0, 0, 20, 10)]


@pytest.fixture
def path(tmp_path):
    picture = Image.new("RGB", (100, 50), WHITE)
    picture.paste(RED, (0, 0, 20, 10))
    picture.save(tmp_path / "a.png")
    return str((tmp_path / "a.png").resolve())


def call(name, text="", **data):
    return Step("tool", name, text, data)


def test_every_call_starts_from_the_first_picture(path):
    steps = [
        call("flip_horizontal"),
        call("crop", x1=-5, y1=0, x2="10", y2=10),
        call("zoom", x1=50, y1=20, x2=900, y2=900),
        call("rotate", angle=90),
        call("edge_detect"),
        call("final_answer", answer="red"),
    ]
    flip, crop, zoom, turn, edges = replay(path, steps)
    assert flip.picture.getpixel((99, 0)) == RED
    assert crop.picture.getcolors() == [(100, RED)]
    assert zoom.picture.getcolors() == [(5000, WHITE)]
    assert (turn.picture.size, turn.picture.getpixel((0, 99))) == ((50, 100), RED)
    assert edges.picture.getpixel((60, 30)) == (0, 0, 0)
    assert [cue_coverage(each.box, CUE) for each in (crop, zoom)] == [0.5, 0]


def test_coordinates_are_those_of_the_shrunken_picture(path):
    (zoom,) = replay(path, [call("zoom", "Zoomed to 50x25.", x1=0, y1=0, x2=10, y2=5)])
    assert (zoom.box, cue_coverage(zoom.box, CUE)) == ((0, 0, 20, 10), 1)


@pytest.mark.parametrize(
    "step", [call("edge_detect", skipped=True), call("crop", x1=9, y1=0, x2=3, y2=5), call("rotate", angle="nan")]
)
def test_a_call_that_showed_nothing_says_why(path, step):
    (sight,) = replay(path, [step])
    assert sight.picture is None
    assert sight.remark
