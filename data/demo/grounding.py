"""A simulated study of visual evidence: yes/no questions in pairs, asked of degraded, missing and edited pictures."""

import functools
import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from .files import save_picture, write_lines
from .scenes import INDOORS
from .sprites import sprite

FOLDER = "simulated-visual-evidence"
# How clearly a model sees, how much it leans on what is likely, how readily it says yes, and how readily unknown.
MODELS = {"Sim-Alder": (4.6, 0.7, -0.2, 0.5), "Sim-Birch": (3.4, 1.3, 0.5, 0.0), "Sim-Cedar": (2.6, 1.0, -0.6, 0.2)}
# The share of the visual evidence that is left.
DEGRADED = {
    **{"original": 1.0, "no_image": 0.0, "black_0.5": 0.62, "black_0.75": 0.34, "blur_0.5": 0.7, "blur_0.75": 0.5},
    **{"noise_0.5": 0.74, "noise_0.75": 0.22, "drop_0.25": 0.98, "drop_0.5": 0.93, "drop_0.75": 0.8},
}
_HIDDEN = {"black_mask": 0.4, "black_box": 0.0, "entity_swap": -0.4}
_PAINTS = {"red": "#C8443C", "blue": "#2F6FB5", "purple": "#7B4FA3", "orange": "#D9822B"}
_THINGS = tuple(name for name in INDOORS if name != "cactus")  # it is always green
_CATEGORIES = ("existence", "color", "position", "commonsense_reasoning")
_USES = {"teapot": "pour from", "mug": "drink from", "lamp": "read by", "chair": "sit on", "bicycle": "ride"}
_PICTURES, _SIZE, _THING = 72, (240, 180), 104


@dataclass(frozen=True)
class _Scene:
    number: int
    category: str
    thing: str
    absent: str
    paint: str
    left: bool

    def question(self, true: bool) -> str:
        thing, paint = (self.thing, self.paint) if true else (self.absent, min(_PAINTS.keys() - {self.paint}))
        return {
            "existence": f"Is there {'an' if thing[0] in 'aeiou' else 'a'} {thing} in the picture?",
            "color": f"Is the {self.thing} {paint}?",
            "position": f"Is the {self.thing} on the {'left' if self.left == true else 'right'}?",
            "commonsense_reasoning": f"Is there something to {_USES.get(thing)} here?",
        }[self.category]


def _scene(number: int) -> _Scene:
    rng, category = random.Random(number), _CATEGORIES[number % len(_CATEGORIES)]
    thing, absent = rng.sample(list(_USES) if category == "commonsense_reasoning" else _THINGS, 2)
    return _Scene(number, category, thing, absent, rng.choice(list(_PAINTS)), rng.random() < 0.5)


def write(folder: Path) -> None:
    root = folder / FOLDER
    scenes = [_scene(number) for number in range(1, _PICTURES + 1)]
    for condition in ("original", *_HIDDEN):
        for scene in scenes:
            save_picture(_draw(scene, condition), root / _path(scene, condition))
    for model in MODELS:
        asked = [(scene, true, name) for name in DEGRADED for scene in scenes for true in (True, False)]
        asked += [(scene, True, name) for name in _HIDDEN for scene in scenes]
        write_lines(root / f"{model}.jsonl", (_sample(model, *each) for each in asked))


def _path(scene: _Scene, condition: str) -> str:
    return f"pictures/{condition if condition in _HIDDEN else 'original'}/scene-{scene.number:02}.jpg"


def _draw(scene: _Scene, condition: str) -> Image.Image:
    picture = Image.new("RGB", _SIZE, ("#EFE6D8", "#DDE8E4", "#E4E4F0")[scene.number % 3])
    ImageDraw.Draw(picture).rectangle((0, 120, *_SIZE), "#C9A77C")
    thing = sprite("pine tree" if condition == "entity_swap" else scene.thing, _THING, _PAINTS[scene.paint])
    plant, (x, other) = sprite("cactus", 60, "green"), (14, 165) if scene.left else (122, 15)
    picture.paste(plant, (other, 78), plant)
    picture.paste("black" if condition == "black_mask" else thing, (x, 48), thing)
    if condition == "black_box":
        picture.paste("black", (x, 48, x + _THING, 48 + _THING))
    return picture


@functools.cache
def _nature(number: int, true: bool) -> tuple[float, float]:
    """How plain the evidence is, and how far what is likely points to yes."""
    rng, guessable = random.Random(f"{number} {true}"), _CATEGORIES[number % len(_CATEGORIES)] != "position"
    return rng.gauss(0.8, 0.45), rng.gauss(0.55 * guessable * (1 if true else -1), 1)


def _sample(model: str, scene: _Scene, true: bool, condition: str) -> dict[str, Any]:
    sight, trust, lean, caution = MODELS[model]
    plain, prior = _nature(scene.number, true)
    left, rng = (DEGRADED | _HIDDEN)[condition], random.Random(f"{model} {scene.number} {true} {condition}")
    evidence = sight * plain * left * abs(left) ** 0.7 * (1 if true else -1)
    margin = evidence + trust * prior + lean + rng.gauss(0, 0.8)
    unsure = condition.startswith("noise") and rng.random() < caution * (1 - left) ** 2
    sample = {
        "model": model,
        "benchmark": FOLDER,
        "sample_id": f"{scene.number:02}{'a' if true else 'b'}",
        "condition": condition,
        "category": scene.category,
        "image": _path(scene, condition),
        "question": scene.question(true),
        "label": "yes" if true and condition != "entity_swap" else "no",
        "output": "Unknown" if unsure else "Yes" if margin > 0 else "No",
        "answer_space": "yes_no_unknown",
    }
    if condition in ("original", "no_image", *_HIDDEN):
        sample["margin"] = round(margin, 3)
    if true and condition in ("original", *_HIDDEN):
        rank = 1 + int(math.exp(rng.gauss(4.6 - 0.6 * evidence, 1.2)))
        sample |= {"target_rank": rank, "target_prob": round(0.08 / rank, 7)}
    return sample
