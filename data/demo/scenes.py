"""The demo's pictures. In each, one object will be masked, and something else in the picture gives it away."""

import random
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from .sprites import sprite

SIZE = WIDTH, HEIGHT = 400, 300
Box = tuple[int, int, int, int]

_WALLS = ("#EFE6D8", "#DDE8E4", "#E4E4F0", "#F1E0DA", "#E7EBD9")
_FLOORS = ("#C9A77C", "#B9AFA2", "#CDBB98")
_PAINTS = ("#C8443C", "#2F6FB5", "#7B4FA3", "#D9822B", "#23867A", "#C2548A")

INDOORS = ("teapot", "mug", "bottle", "lamp", "umbrella", "chair", "cat", "cactus", "bicycle", "guitar", "wine glass")
OUTDOORS = ("duck", "sailboat", "pine tree", "bicycle", "umbrella", "cat", "chair")

# The hidden object: its category, whether it is outdoors, and (sprite, x, y, size) of each part, itself last.
CONTEXTS: dict[str, tuple[str, bool, list[tuple[str, int, int, int]]]] = {
    "fork": ("household", False, [("plate", 125, 80, 150), ("knife", 240, 90, 130), ("fork", 28, 90, 130)]),
    "lamp": ("household", False, [("bed", 150, 20, 230), ("nightstand", 50, 160, 90), ("lamp", 52, 92, 86)]),
    "computer mouse": (
        "technology",
        False,
        [("monitor", 80, 30, 180), ("keyboard", 80, 90, 180), ("computer mouse", 285, 215, 58)],
    ),
    "camera": ("technology", True, [("pine tree", 270, 50, 150), ("tripod", 70, 120, 160), ("camera", 112, 46, 76)]),
    "football": ("sport", True, [("goal", 80, -20, 240), ("football", 170, 226, 56)]),
    "basketball": ("sport", True, [("hoop", 110, 40, 230), ("basketball", 170, 22, 54)]),
    "goldfish": ("nature", False, [("fishbowl", 105, 60, 190), ("goldfish", 172, 110, 72)]),
    "flower": ("nature", True, [("flowerpot", 130, 130, 140), ("flower", 158, 48, 84)]),
}


@dataclass(frozen=True)
class Scene:
    picture: Image.Image
    mask: Box
    cue: Box | None  # around the shadow or reflection


def draw_scene(category: str, answer: str, seed: int) -> Scene:
    rng = random.Random(seed)
    if category in ("shadow", "specular reflection", "diffuse reflection"):
        return {"shadow": _shadow, "specular reflection": _mirror, "diffuse reflection": _water}[category](answer, rng)
    _, outdoors, parts = CONTEXTS[answer]
    picture = _ground(rng, 0 if answer == "fork" else 200, outdoors)
    dx, dy = rng.randint(-16, 16), rng.randint(-8, 8)
    boxes = [_put(picture, sprite(name, size, rng.choice(_PAINTS)), x + dx, y + dy) for name, x, y, size in parts]
    return Scene(picture, boxes[-1], None)


def masked(scene: Scene, fill: str | None = "black") -> Image.Image:
    picture = scene.picture.copy()
    ImageDraw.Draw(picture).rectangle(scene.mask, fill, outline="#FFE000", width=3)
    return picture


def outlined(picture: Image.Image, box: Box) -> Image.Image:
    picture = picture.copy()
    ImageDraw.Draw(picture).rectangle(box, outline="#E5202A", width=3)
    return picture


def without_cue(scene: Scene) -> Image.Image:
    picture = masked(scene)
    ImageDraw.Draw(picture).rectangle(scene.cue or scene.mask, "black")
    return picture


def lettered(scene: Scene, letter: str) -> Image.Image:
    """Four black boxes, of which `letter` hides the object."""
    picture = scene.picture.copy()
    pen = ImageDraw.Draw(picture)
    decoys = iter((x, 2, x + 60, 36) for x in (30, 170, 310))
    for each in "ABCD":
        left, top, right, bottom = box = scene.mask if each == letter else next(decoys)
        pen.rectangle(box, "black")
        pen.text(((left + right) / 2, (top + bottom) / 2), each, "white", anchor="mm", font_size=22)
    return picture


def filled(scene: Scene, guess: str) -> Image.Image:
    """The mask painted over with a guess."""
    picture, (left, top, right, bottom) = scene.picture.copy(), scene.mask
    beside = left - 1 if left else right + 1
    picture.paste(picture.crop((beside, top, beside + 1, bottom)).resize((right - left, bottom - top)), (left, top))
    size = max(min(right - left, bottom - top), 20)
    _put(picture, sprite(guess, size, _PAINTS[0]), (left + right - size) // 2, bottom - size - 4)
    return picture


def _ground(rng: random.Random, horizon: int, outdoors: bool) -> Image.Image:
    picture = Image.new("RGB", SIZE, "#CFE7F5" if outdoors else rng.choice(_WALLS))
    pen = ImageDraw.Draw(picture)
    if outdoors:
        x, y = rng.randint(20, 320), rng.randint(8, 40)
        for dx, dy in ((0, 6), (18, 0), (38, 7)):
            pen.ellipse((x + dx, y + dy, x + dx + 40, y + dy + 22), "white")
    pen.rectangle((0, horizon, WIDTH, HEIGHT), "#8DBB6B" if outdoors else rng.choice(_FLOORS))
    if horizon and not outdoors:
        pen.rectangle((0, horizon - 7, WIDTH, horizon), "#FAF8F3")
    return picture


def _put(picture: Image.Image, layer: Image.Image, x: int, y: int) -> Box:
    """Paste, and return a box around what was pasted, too loose to give its outline away."""
    picture.paste(layer, (x, y), layer)
    left, top, right, bottom = layer.getbbox() or (0, 0, *layer.size)
    slack = max(5, (bottom - top - right + left) // 5)
    return (
        max(x + left - slack, 0),
        max(y + top - 5, 0),
        min(x + right + slack, WIDTH - 1),
        min(y + bottom + 4, HEIGHT - 1),
    )


def _faded(layer: Image.Image, opacity: float) -> Image.Image:
    layer = layer.copy()
    layer.putalpha(layer.getchannel("A").point(lambda alpha: alpha * opacity))
    return layer


def _sides(rng: random.Random) -> tuple[int, int]:
    """Where the object stands, and where its cue does."""
    near, far = rng.randint(25, 55), rng.randint(215, 235)
    return (near, far) if rng.random() < 0.5 else (far + 30, near)


def _shadow(answer: str, rng: random.Random) -> Scene:
    picture, size = _ground(rng, 215, outdoors=False), rng.randint(100, 118)
    x, cast = _sides(rng)
    thing = sprite(answer, size, rng.choice(_PAINTS))
    outline = Image.new("RGBA", (160, 160), "#14141E00")
    outline.paste("#14141EFF", (8, 8), thing.getchannel("A").resize((144, 144)))
    shadow = _faded(outline.filter(ImageFilter.GaussianBlur(rng.uniform(1, 2.6))), rng.uniform(0.16, 0.42))
    cue = _put(picture, shadow, cast - 5, 62)
    return Scene(picture, _put(picture, thing, x, 270 - size), cue)


def _mirror(answer: str, rng: random.Random) -> Scene:
    picture, size = _ground(rng, 215, outdoors=False), rng.randint(100, 118)
    x, left = _sides(rng)
    frame = (left, 40, left + 135, 195)
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle(frame, 14, "#D5E6EC", outline="#7A5A3A", width=6)
    pen.line((left + 88, 54, left + 120, 86), "white", 4)
    thing = sprite(answer, size, rng.choice(_PAINTS))
    seen = rng.randint(50, 92)
    _put(picture, _faded(ImageOps.mirror(thing).resize((seen, seen)), rng.uniform(0.45, 0.85)), left + 20, 186 - seen)
    return Scene(picture, _put(picture, thing, x, 275 - size), frame)


def _water(answer: str, rng: random.Random) -> Scene:
    picture, size, x = _ground(rng, 138, outdoors=True), rng.randint(100, 122), rng.randint(40, 240)
    ImageDraw.Draw(picture).rectangle((0, 156, WIDTH, HEIGHT), "#7FB2D1")
    thing = sprite(answer, size, rng.choice(_PAINTS))
    image, ripple = ImageOps.flip(ImageOps.expand(thing, 8)), rng.randint(1, 4)
    for top in range(0, image.height, 4):
        strip = (0, top, image.width, top + 4)
        image.paste(ImageChops.offset(image.crop(strip), rng.randint(-ripple, ripple), 0), strip[:2])
    cue = _put(picture, _faded(image.filter(ImageFilter.GaussianBlur(1)), rng.uniform(0.35, 0.65)), x - 8, 153)
    return Scene(picture, _put(picture, thing, x, 150 - size), cue)
