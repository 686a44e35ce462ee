"""A tool trace redone with Pillow: what the model looked at. Each call starts from the first picture again."""

import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageFilter, ImageOps

from ..data.catalog import Shape, Step
from .pictures import opened, upright

Box = tuple[float, float, float, float]

_BOXED = ("crop", "zoom")
_WHOLE = {
    "edge_detect": lambda picture: picture.filter(ImageFilter.FIND_EDGES),
    "flip_horizontal": ImageOps.mirror,
    "flip_vertical": ImageOps.flip,
}
# OccludeBench shrinks a larger file, in steps, before the model sees it; coordinates are those of the result.
_MOST_BYTES, _STEP = 3_500_000, 0.9
_LARGEST = (640, 640)  # of a view, as it is shown


@dataclass(frozen=True)
class Sight:
    """One call. Without a picture, `remark` says why."""

    step: Step
    picture: Image.Image | None = None
    box: Box | None = None  # the part that was in view, in the first picture's pixels; None for all of it
    remark: str = ""


def is_replayable(step: Step) -> bool:
    return step.kind == "tool" and step.name in (*_BOXED, *_WHOLE, "rotate")


def replay(path: str, steps: Sequence[Step]) -> list[Sight]:
    with opened(path) as file:
        first = upright(file)
        size = _stated_size(steps, first) or _fitted_size(path, first)
    working = first if size == first.size else first.resize(size)
    return [_small(_sight(step, working, first.width / working.width)) for step in steps if is_replayable(step)]


def _small(sight: Sight) -> Sight:
    """At once, so that a long trace never holds many pictures of full size."""
    if sight.picture:
        sight.picture.thumbnail(_LARGEST)
    return sight


def _stated_size(steps: Sequence[Step], first: Image.Image) -> tuple[int, int] | None:
    """A zoom's result ends with the size that the model worked at."""
    for step in steps:
        if step.name == "zoom" and (match := re.search(r"(\d{1,5})\s*[x×]\s*(\d{1,5})(?:\s*px)?\W*$", step.text)):
            width, height = int(match[1]), int(match[2])
            if 0 < width <= first.width and math.isclose(height / width, first.height / first.width, rel_tol=0.03):
                return width, height
    return None


def _fitted_size(path: str, first: Image.Image) -> tuple[int, int]:
    size, length = first.size, Path(path).stat().st_size
    while length > _MOST_BYTES:
        size, out = (int(size[0] * _STEP), int(size[1] * _STEP)), io.BytesIO()
        first.resize(size, Image.Resampling.LANCZOS).save(out, "PNG")
        length = out.tell()
    return size


def _numbers(values: Sequence[Any]) -> list[float] | None:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError):
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


def _sight(step: Step, picture: Image.Image, scale: float) -> Sight:
    if step.data.get("skipped") is True:
        return Sight(step, remark="The model never saw this view.")
    if step.name in _WHOLE:
        return Sight(step, _WHOLE[step.name](picture))
    numbers = _numbers(
        [step.data.get(key) for key in (("x1", "y1", "x2", "y2") if step.name in _BOXED else ("angle",))]
    )
    if numbers is None:
        return Sight(step, remark="Its arguments are not the numbers that this tool takes.")
    if step.name == "rotate":
        return Sight(step, picture.rotate(numbers[0], expand=True))
    x1, y1, x2, y2 = (int(min(max(each, 0), most)) for each, most in zip(numbers, picture.size * 2, strict=True))
    if x2 <= x1 or y2 <= y1:
        return Sight(step, remark="Its box holds no part of the picture.")
    part = picture.crop((x1, y1, x2, y2))
    view = part.resize(picture.size, Image.Resampling.LANCZOS) if step.name == "zoom" else part
    return Sight(step, view, (x1 * scale, y1 * scale, x2 * scale, y2 * scale))


def cue_coverage(box: Box, cues: Sequence[Shape]) -> float:
    """The largest share of any cue's bounding box that lies within `box`."""

    def share(cue: Shape) -> float:
        xs, ys = zip(*cue.points, strict=True)
        width, height = min(box[2], max(xs)) - max(box[0], min(xs)), min(box[3], max(ys)) - max(box[1], min(ys))
        return width * height / ((max(xs) - min(xs)) * (max(ys) - min(ys))) if min(width, height) > 0 else 0

    return max(map(share, cues))
