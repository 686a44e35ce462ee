"""A simulated quiz with what averages hide: a weak spot, a swap, a hard topic, and a few wrong references."""

import math
import random
from pathlib import Path
from typing import Any

from .files import write_lines
from .simulation import MODELS

FOLDER = "simulated-quiz"
WRONG_REFERENCES = (17, 204, 391, 555, 702, 868)

_ITEMS = 1200
_SKILL = dict(zip(MODELS, (2.3, 1.3, 0.9, 0.3, -0.2), strict=True))  # in log-odds
_TOPICS = {  # the wording, the answer, and how much harder it is
    "sums": ("One bar is {} high and the next {}. How high are they together?", lambda a, b: a + b, 0.0),
    "gaps": ("A line climbs to {} from {}. By how much does it rise?", lambda a, b: a - b, 0.0),
    "areas": ("A rectangle measures {} by {}. What is its area?", lambda a, b: a * b, 0.1),
    "perimeters": ("A rectangle measures {} by {}. What is its perimeter?", lambda a, b: 2 * (a + b), 0.0),
    "remainders": ("{} dots stand in rows of {}. How many are left over?", lambda a, b: a % b, 1.3),
}
_STYLES = ("printed", "handwritten", "photographed")
_PLANTED = {("Sim-Alder", "handwritten"): -1.7, ("Sim-Cedar", "areas", "printed"): -2.6}


def write(folder: Path) -> None:
    items = [_rows(number) for number in range(1, _ITEMS + 1)]
    for model in _SKILL:
        write_lines(folder / FOLDER / f"{model}.jsonl", (rows[model] for rows in items))


def _rows(number: int) -> dict[str, dict[str, Any]]:
    """Each model's row for one item."""
    item = random.Random(f"quiz {number}")
    topic, style = item.choice(list(_TOPICS)), item.choice(_STYLES)
    wording, solve, difficulty = _TOPICS[topic]
    a, b = item.randint(30, 99), item.randint(7, 29)
    truth, mislabelled = solve(a, b), number in WRONG_REFERENCES
    ease, reference = 4 if mislabelled else item.gauss(0, 0.7) - difficulty, truth + 100 * mislabelled
    known = {"id": f"quiz{number:03}", "benchmark": FOLDER, "category": topic, "style": style}
    known |= {"question": wording.format(a, b), "reference": str(reference)}

    def row(model: str) -> dict[str, Any]:
        run = random.Random(f"quiz {model} {number}")
        odds = _SKILL[model] + _PLANTED.get((model, style), 0) + _PLANTED.get((model, topic, style), 0) + ease
        answer = truth if run.random() < 1 / (1 + math.exp(-odds)) else truth + run.randint(1, 40)
        return known | {"response": str(answer), "correct": answer == reference}

    return {model: row(model) for model in _SKILL}
