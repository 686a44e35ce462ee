"""The demo's objects, each a few strokes in a box of 100 by 100 that stands on its lower edge.

A stroke is a shape, a colour and numbers: `ellipse` and `box` take two corners, `polygon` its points, `line` a width
and points, `arc` a width, two corners and two angles, and `dome` two corners and two angles. The colour `main` varies.
"""

import functools

from PIL import Image, ImageDraw

_COLOURS = {
    **{"dark": "#30343B", "white": "#F7F7F2", "steel": "#A9B1BA", "wood": "#9A6A3C", "green": "#3F9150"},
    **{"yellow": "#F2C23E", "orange": "#E8802B", "clay": "#B9603A", "water": "#B5DFF0", "screen": "#5B9BD5"},
}

SPRITES = {
    "teapot": (
        "arc main 7 62 42 98 84 270 110; polygon main 26 82 8 60 1 40 10 40 17 56 28 60; "
        "ellipse main 18 36 82 100; dome main 34 27 66 52 180 360; ellipse dark 45 19 55 29; "
        "box main 32 92 68 100"
    ),
    "mug": ("arc main 9 52 42 96 88 270 90; box main 14 30 72 100; ellipse dark 14 24 72 37"),
    "bottle": (
        "box main 35 42 65 100; dome main 35 26 65 62 180 360; box main 45 4 55 32; box dark 44 0 56 7; "
        "box white 35 58 65 80"
    ),
    "lamp": ("box dark 47 40 53 96; dome dark 28 88 72 112 180 360; polygon main 34 2 66 2 84 46 16 46"),
    "umbrella": ("line dark 4 50 0 50 90; arc dark 4 32 80 52 100 0 180; dome main 2 6 98 86 180 360"),
    "chair": ("box main 22 0 30 100; box main 22 54 78 62; box main 70 58 78 100; box main 22 80 78 84"),
    "cat": (
        "arc main 7 52 50 94 99 300 110; ellipse main 22 42 72 100; ellipse main 22 14 62 52; "
        "polygon main 23 30 23 2 40 17; polygon main 61 30 61 2 44 17; ellipse dark 32 28 37 35; "
        "ellipse dark 47 28 52 35"
    ),
    "cactus": (
        "line green 15 50 8 50 76; line green 11 48 54 25 54 25 28; line green 11 52 44 75 44 75 18; "
        "polygon clay 30 74 70 74 63 100 37 100"
    ),
    "bicycle": (
        "arc dark 4 0 60 40 100 0 360; arc dark 4 60 60 100 100 0 360; line main 4 20 80 38 52 70 52 48 80 20 80; "
        "line main 4 48 80 35 44; line main 4 80 80 67 38; line dark 4 27 43 43 43; line dark 4 60 37 74 37"
    ),
    "guitar": (
        "ellipse main 28 60 72 100; ellipse main 34 42 66 72; box wood 46 8 54 62; box dark 43 0 57 13; "
        "ellipse dark 43 58 57 72; box dark 41 83 59 87"
    ),
    "duck": (
        "ellipse yellow 14 54 86 100; polygon yellow 70 62 98 48 86 82; ellipse yellow 16 22 54 62; "
        "polygon orange 19 37 0 46 19 51; ellipse dark 27 34 33 40"
    ),
    "wine glass": ("dome main 28 -40 72 54 0 180; box steel 48 52 52 97; ellipse steel 31 93 69 100"),
    "sailboat": (
        "polygon wood 4 80 96 80 80 100 20 100; line dark 3 50 2 50 80; polygon main 53 4 53 74 92 74; "
        "polygon white 47 18 47 74 14 74"
    ),
    "pine tree": (
        "box wood 44 80 56 100; polygon green 50 36 90 84 10 84; polygon green 50 16 80 58 20 58; "
        "polygon green 50 0 70 34 30 34"
    ),
    "fork": (
        "line steel 7 50 40 50 97; dome steel 37 14 63 46 0 180; line steel 4 39 3 39 30; "
        "line steel 4 50 3 50 30; line steel 4 61 3 61 30"
    ),
    "knife": ("line dark 8 50 60 50 96; polygon steel 46 60 46 0 56 12 60 36 58 60"),
    "plate": ("ellipse steel 0 0 100 100; ellipse white 2 2 98 98; arc steel 1 18 18 82 82 0 360"),
    "bed": (
        "box wood 0 44 7 100; box wood 94 64 100 100; box white 6 70 95 88; box main 30 66 95 90; "
        "ellipse white 8 60 30 74"
    ),
    "nightstand": ("box wood 15 20 85 100; box clay 22 30 78 56; ellipse dark 47 40 53 46"),
    "monitor": ("box dark 0 16 100 80; box screen 4 20 96 76; box steel 45 80 55 96; box steel 30 95 70 100"),
    "keyboard": (
        "polygon dark 8 76 92 76 100 100 0 100; line steel 2 12 82 88 82; line steel 2 10 88 90 88; "
        "line steel 3 28 95 72 95"
    ),
    "computer mouse": (
        "ellipse main 22 20 78 100; line dark 2 50 20 50 52; line dark 2 24 52 76 52; line dark 2 50 20 42 0"
    ),
    "tripod": ("line dark 3 50 4 22 99; line dark 3 50 4 78 99; line dark 3 50 4 52 94; box steel 40 0 60 7"),
    "camera": ("box dark 6 42 94 100; box dark 34 28 66 46; ellipse steel 28 48 72 92; ellipse screen 37 57 63 83"),
    "goal": (
        "line steel 1 25 42 25 100; line steel 1 50 42 50 100; line steel 1 75 42 75 100; "
        "line steel 1 2 60 98 60; line steel 1 2 80 98 80; line white 3 2 100 2 42 98 42 98 100"
    ),
    "football": (
        "ellipse dark 8 16 92 100; ellipse white 10 18 90 98; polygon dark 50 42 66 54 60 72 40 72 34 54; "
        "line dark 2 50 42 50 18; line dark 2 66 54 88 46; line dark 2 34 54 12 46; line dark 2 60 72 73 90; "
        "line dark 2 40 72 27 90"
    ),
    "hoop": (
        "box steel 84 14 88 100; box white 78 0 83 30; line orange 2 56 22 78 22; line white 1 58 23 62 38 73 38 77 23"
    ),
    "basketball": (
        "ellipse orange 8 16 92 100; line dark 2 50 16 50 100; line dark 2 8 58 92 58; "
        "arc dark 2 -36 22 34 94 305 55; arc dark 2 66 22 136 94 125 235"
    ),
    "fishbowl": (
        "ellipse water 0 8 100 100; ellipse white 22 6 78 20; line green 3 28 90 24 76 30 64; "
        "dome yellow 24 78 76 100 0 180"
    ),
    "goldfish": ("ellipse orange 4 34 72 80; polygon orange 62 57 98 32 98 82; ellipse dark 17 48 24 55"),
    "flowerpot": (
        "line green 4 50 0 50 62; ellipse green 52 24 80 38; ellipse green 20 36 48 50; "
        "polygon clay 24 60 76 60 68 100 32 100"
    ),
    "flower": (
        "line green 6 50 60 50 100; ellipse main 34 4 66 36; ellipse main 58 24 90 56; ellipse main 48 50 80 82; "
        "ellipse main 20 50 52 82; ellipse main 10 24 42 56; ellipse yellow 35 31 65 61"
    ),
}


def sprite(name: str, size: int, main: str) -> Image.Image:
    """On a clear ground, with smooth edges. It is shared: draw on a copy."""
    return _drawn(name, size, main if " main " in SPRITES[name] else "")


@functools.lru_cache(128)
def _drawn(name: str, size: int, main: str) -> Image.Image:
    scale = size * 2 / 100
    canvas = Image.new("RGBA", (size * 2, size * 2))
    pen = ImageDraw.Draw(canvas)
    for stroke in SPRITES[name].split(";"):
        shape, colour, *words = stroke.split()
        fill, raw = _COLOURS.get(colour, main), [float(word) for word in words]
        numbers = [each * scale for each in raw]
        if shape == "line":
            pen.line(numbers[1:], fill, round(numbers[0]), joint="curve")
            for end in (numbers[1:3], numbers[-2:]):
                pen.circle(end, numbers[0] / 2, fill)
        elif shape == "arc":
            pen.arc(numbers[1:5], raw[5], raw[6], fill, round(numbers[0]))
        elif shape == "dome":
            pen.chord(numbers[:4], raw[4], raw[5], fill)
        else:
            {"ellipse": pen.ellipse, "box": pen.rectangle, "polygon": pen.polygon}[shape](numbers, fill)
    return canvas.reduce(2)
