"""Who gets what right in the simulated occlusion study: items have a difficulty, models a skill, and judges slip."""

import functools
import math
import random
from dataclasses import dataclass

from .scenes import CONTEXTS, INDOORS, OUTDOORS

# Skill in log-odds, and how much of it is lost on shadows and reflections.
MODELS = {
    "Sim-Alder": (1.7, 0.7),
    "Sim-Birch": (1.3, 0.2),
    "Sim-Cedar": (0.9, 1.5),
    "Sim-Dogwood": (0.1, 1.1),
    "Sim-Elm": (-0.3, 0.6),
}
# Log-odds gained on one category, for the search of slices to find.
_QUIRKS = {("Sim-Birch", "shadow"): -3.4, ("Sim-Dogwood", "shadow"): 2.6}
FOLDER = "simulated-occlusion"
JUDGES = ("Sim-Alder", "Sim-Birch")
QUESTION = "What object is hidden behind the black box?"

_DIRECT = {"shadow": (44, 0.0), "specular reflection": (48, 0.9), "diffuse reflection": (36, -0.3)}  # items, difficulty
_CUES = {
    "shadow": "shadow on the wall",
    "specular reflection": "mirror",
    "diffuse reflection": "reflection in the water",
}
_MUSINGS = (
    "The box is a little taller than it is wide.",
    "Little of the outline shows around the mask.",
    "The light seems to come from one side.",
    "Its size suggests something that one person could carry.",
    "Other things would fit the same space, so I weighed a few.",
    "The colours nearby say little about it.",
    "I looked at the scene again before deciding.",
)


@dataclass(frozen=True)
class Item:
    id: str
    type: str
    category: str
    answer: str
    difficulty: float
    seed: int


@dataclass(frozen=True)
class Answer:
    right: bool
    text: str
    verdicts: dict[str, bool]


@functools.cache
def items() -> tuple[Item, ...]:
    rng = random.Random(7)
    kinds = [
        ("direct", category, names[index % len(names)], difficulty)
        for category, (size, difficulty) in _DIRECT.items()
        for names in [OUTDOORS if category == "diffuse reflection" else INDOORS]
        for index in range(size)
    ]
    kinds += [("inferential", category, name, 0.0) for name, (category, _, _) in CONTEXTS.items() for _ in range(14)]
    rng.shuffle(kinds)
    return tuple(
        Item(f"sim{number:03}", kind, category, answer, rng.gauss(difficulty, 1.1), number)
        for number, (kind, category, answer, difficulty) in enumerate(kinds, 1)
    )


def odds(model: str, item: Item) -> float:
    skill, blindness = MODELS[model]
    return skill - item.difficulty - blindness * (item.type == "direct") + _QUIRKS.get((model, item.category), 0)


def answer(who: str, item: Item, condition: str, log_odds: float) -> Answer:
    """The same arguments always give the same answer. Hard items get longer ones; length itself has no effect."""
    rng = random.Random(f"{who} {item.id} {condition}")
    right = rng.random() < 1 / (1 + math.exp(-log_odds))
    guess = item.answer if right else rng.choice([name for name in (*INDOORS, "vase", "box") if name != item.answer])
    reason = f"The {_CUES[item.category]} shows its shape." if right and item.type == "direct" else "It fits the scene."
    musings = rng.sample(_MUSINGS, min(max(round(rng.gauss(2 + item.difficulty, 1.2)), 0), len(_MUSINGS)))
    article = "an" if guess[0] in "aeiou" else "a"
    text = " ".join([*musings, f"It is most likely {article} {guess}.", reason])
    return Answer(right, text, {judge: rng.random() > 0.04 if right else rng.random() < 0.02 for judge in JUDGES})
