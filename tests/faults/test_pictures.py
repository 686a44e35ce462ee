"""A damaged or outsize picture gets a message, wherever pictures are used, and costs little memory."""

import base64
import contextlib
import io
import json
import random
import struct
import subprocess
import sys
import zlib

import pytest
from making import results, write
from PIL import Image
from sweeping import NAMED, draw

from evalsight.dashboard.cli import main
from evalsight.data.catalog import Step
from evalsight.data.errors import EvalsightError
from evalsight.figures import pictures
from evalsight.figures.recipes import reconstruction
from evalsight.figures.replay import replay
from evalsight.loaders import open_study

# Prints what each use of a picture said, then how far they raised the peak of memory, in MiB.
MEASURED = """
import json, resource, sys
from evalsight.data.catalog import Step
from evalsight.data.errors import EvalsightError
from evalsight.figures import pictures, recipes, replay
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
before, said = peak(), []
for path in sys.argv[1:]:
    for use in (
        pictures.full_size,
        lambda path: pictures.thumbnail(path, ""),
        lambda path: recipes.reconstruction(path, "noise_0.5", ""),
        lambda path: replay.replay(path, [Step("tool", "flip_vertical")] * 24),
    ):
        try:
            said.append(use(path) and "shown")
        except EvalsightError as error:
            said.append(str(error))
print(json.dumps([said, peak() - before]))
"""


def saved(kind="PNG", size=(40, 30), turn=1):
    picture, out = Image.frombytes("RGB", size, random.Random(0).randbytes(3 * size[0] * size[1])), io.BytesIO()
    exif = picture.getexif()
    exif[274] = turn
    picture.save(out, kind, exif=exif.tobytes())
    return out.getvalue()


def black_png(side):
    """A real picture of side x side pixels in a few kilobytes, made without holding them."""

    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header, rows = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0), bytes((1 + side // 8) * side)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def measured(*paths):
    done = subprocess.run([sys.executable, "-c", MEASURED, *paths], capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"])
def test_any_damage_gives_a_picture_or_a_message(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(pictures, "MOST_PIXELS", 10**5)  # a damaged header can claim any size
    whole, chance, shown = saved(kind, turn=6), random.Random(1), []
    for case in range(40):
        data = bytearray(whole[: chance.randrange(len(whole))] if case % 4 == 1 else whole)
        for _ in range(3 * bool(case and data)):
            data[chance.randrange(min(len(data), 300))] = chance.randrange(256)
        path = str(write(tmp_path / f"{case}.png", bytes(data)))
        with contextlib.suppress(EvalsightError):
            pictures.full_size(path)
            pictures.thumbnail(path, "")
            reconstruction(path, "blur_0.5", "")
            replay(path, [Step("tool", "flip_vertical")])
            shown.append(case)
    assert 0 in shown
    assert len(shown) < 40


@pytest.mark.skipif(sys.platform == "win32", reason="measures memory as Unix does")
def test_a_picture_past_the_limits_is_refused_unread(tmp_path):
    paths = [write(tmp_path / f"{side}.png", black_png(side)) for side in (11_200, 16_000)]
    with write(tmp_path / "long.webp", saved("WEBP")).open("ab") as sparse:
        sparse.truncate(pictures.LARGEST_FILE + 1)
    said, grown = measured(*paths, tmp_path / "long.webp")
    assert ["120 million pixels" in each for each in said[:8]] + ["512 MiB" in each for each in said[8:]] == [True] * 12
    assert grown < 30


@pytest.mark.skipif(sys.platform == "win32", reason="measures memory as Unix does")
def test_a_large_picture_is_held_only_a_few_times(tmp_path):
    said, grown = measured(write(tmp_path / "large.png", black_png(3200)))
    assert said == ["shown"] * 4
    assert grown < 6 * (4 * 3200**2 >> 20)


def test_a_picture_too_large_to_send_is_reduced_and_keeps_its_coordinates(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "_MOST_SENT", 1000)
    monkeypatch.setattr(pictures, "_REDUCED", (20, 20))
    shown = pictures.full_size(str(write(tmp_path / "turned.png", saved(turn=6))))
    assert (shown.width, shown.height) == (30, 40)
    assert Image.open(io.BytesIO(base64.b64decode(shown.address.partition(",")[2]))).size == (15, 20)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("embedded", [False, True])
def test_browse_the_figure_and_the_report_go_on_without_it(tmp_path, capsys, embedded):
    contents = [saved(), saved()[:900], black_png(11_200)]
    folder, names = tmp_path / "results", [f"{index}.png" for index in range(3)]
    if embedded:
        names = [pictures.data_address(content, "png") for content in contents]
    for name, content in () if embedded else zip(names, contents, strict=True):
        write(folder / name, content)
    write(folder / "alder.jsonl", results([True, False, False], image=names))
    causes, study = ("is damaged", "120 million pixels"), open_study(folder)

    grid = str(draw(study, NAMED["browse"]).elements)
    assert (grid.count("data:image/jpeg"), *(cause in grid for cause in causes)) == (1, True, True)
    for item, cause in zip(("q1", "q2"), causes, strict=True):
        assert cause in draw(study, NAMED["browse"], item=item).notices()[0]
    items = [word for index in range(3) for word in ("--item", f"q{index}")]
    assert main(["figure", "qualitative", str(folder), *items, "-o", str(tmp_path / "items.svg")]) == 0
    assert (tmp_path / "items.svg").read_text().count("<image") == 1
    told = capsys.readouterr().err
    assert all(cause in told for cause in causes)
    assert main(["report", str(folder), "-o", str(tmp_path / "report.html")]) == 0


def test_a_condition_of_the_prompt_alone_shows_the_clean_picture(tmp_path):
    rows = results([True], condition="short prompt")
    for condition in ("original", "black_box"):
        write(tmp_path / condition / "q0.png", saved())
        rows += results([True], condition=condition, image=f"{condition}/q0.png")
    write(tmp_path / "alder.jsonl", rows)
    panel = next(
        body for body in draw(open_study(tmp_path), NAMED["browse"], item="q0").html() if "es-conditions" in body
    )
    assert (panel.count("<img"), "was not saved" in panel) == (3, False)
