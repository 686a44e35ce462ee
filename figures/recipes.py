"""Degraded pictures redrawn from the clean one, by the recipes of "Seeing without Looking" (arXiv 2605.22903)."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageFilter

from .pictures import encoded, opened, upright

# Only the paper's own names: the 2 of blur=2 is in a unit that we do not know.
_NAME = re.compile(r"(black|noise|blur)_p?(0(?:\.\d+)?|1(?:\.0*)?)")
_SHOWN = (420, 315)


@dataclass(frozen=True)
class Recipe:
    about: str
    draw: Callable[[Image.Image], Image.Image]


def blacked(picture: Image.Image, severity: float) -> Image.Image:
    """The top half from 0.5, the bottom left quarter too from 0.75, and everything at 1."""
    picture, (width, height) = picture.copy(), picture.size
    for least, box in ((0.5, (width, height // 2)), (0.75, (width // 2, height)), (1, (width, height))):
        if severity >= least:
            picture.paste(0, (0, 0, *box))
    return picture


def noised(picture: Image.Image, severity: float) -> Image.Image:
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (picture.height, picture.width, 3), np.uint8))
    return Image.blend(picture, noise, severity)


def recipe_for(condition: str) -> Recipe | None:
    if not (found := _NAME.fullmatch(condition)):
        return None
    kind, severity = found[1], float(found[2])
    if kind == "black":
        about = f"{severity:.0%} blacked out"
        return Recipe(about, lambda picture: blacked(picture, severity)) if severity in (0.5, 0.75, 1) else None
    if kind == "noise":
        return Recipe(f"{severity:.0%} uniform noise, drawn afresh", lambda picture: noised(picture, severity))
    blur = ImageFilter.GaussianBlur(10 * severity)
    return Recipe(f"Gaussian blur of radius {10 * severity:g}", lambda picture: picture.filter(blur))


@functools.lru_cache(128)
def reconstruction(path: str, condition: str, version: str) -> str:
    """A thumbnail, degraded at full size first. `version` is the study's."""
    recipe = recipe_for(condition)
    assert recipe is not None
    with opened(path) as picture:
        clean = upright(picture)
    redrawn = recipe.draw(clean)
    redrawn.thumbnail(_SHOWN)
    return encoded(redrawn).address
