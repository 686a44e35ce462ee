"""A simulated chart-reading task, in the files that lmms-eval writes: samples, and a summary beside them."""

import random
from pathlib import Path
from typing import Any

from .files import write_json, write_lines
from .simulation import MODELS

_TASK = "simulated-zoo-charts"
_STAMP = "20260105_093000"
_ANIMALS = ("otters", "zebras", "herons", "lemurs", "tapirs")
_QUESTIONS = {  # the wording, and how much harder it is
    "read off": ("How many {} did the zoo have in {}?", 0.0),
    "difference": ("By how many did the {} increase after {}?", 0.15),
    "total": ("How many {} were born up to {} in all?", 0.3),
}


def write(folder: Path) -> None:
    for model in list(MODELS)[:3]:
        rows = [_sample(model, number) for number in range(120)]
        accuracy = sum(row["exact_match"] for row in rows) / len(rows)
        summary = {"results": {_TASK: {"exact_match,none": accuracy}}, "model_name": model}
        place = folder / _TASK / model
        write_json(place / f"{_STAMP}_results.json", summary)
        write_lines(place / f"{_STAMP}_samples_{_TASK}.jsonl", rows)


def _sample(model: str, number: int) -> dict[str, Any]:
    item, run = random.Random(number), random.Random(f"{model} {number}")
    category = item.choice(list(_QUESTIONS))
    wording, difficulty = _QUESTIONS[category]
    question, answer = wording.format(item.choice(_ANIMALS), item.randint(1990, 2020)), item.randint(4, 60)
    right = run.random() < 0.6 + 0.2 * MODELS[model][0] - difficulty
    return {
        "doc_id": number,
        "doc": {"question": question, "category": category},
        "target": str(answer),
        "filtered_resps": [str(answer if right else answer + run.choice((-3, -1, 1, 2)))],
        "exact_match": float(right),
    }
