"""Simulated sums with repeats and logged tokens. Hard ones draw long replies, and one model runs into its limit."""

import math
import random
from pathlib import Path
from typing import Any

from .files import write_lines

FOLDER = "simulated-word-problems"

# Skill in log-odds, what a reply loses by being longer than usual for its item, and the token limit.
_MODELS = {"Sim-Alder": (1.4, 0.0, 4096), "Sim-Birch": (0.8, 1.6, 4096), "Sim-Cedar": (0.7, 0.0, 512)}
_ITEMS, _REPEATS = 120, 4
_TOKENS_A_STEP = 60


def write(folder: Path) -> None:
    rng = random.Random(5)
    problems = [(rng.gauss(0, 1.2), rng.randint(3, 40), rng.randint(3, 40)) for _ in range(_ITEMS)]
    for model in _MODELS:
        rows = [
            {"id": f"sum{number:03}", "benchmark": FOLDER, "repeat": repeat + 1} | _reply(model, *problem, rng)
            for number, problem in enumerate(problems, 1)
            for repeat in range(_REPEATS)
        ]
        write_lines(folder / FOLDER / f"{model}.jsonl", rows)


def _reply(model: str, difficulty: float, shelves: int, jars: int, rng: random.Random) -> dict[str, Any]:
    skill, rambling, limit = _MODELS[model]
    excess = rng.gauss(0, 0.4)
    tokens = min(round(math.exp(5.5 + 0.4 * difficulty + excess)), limit)
    right = tokens < limit and rng.random() < 1 / (1 + math.exp(1.2 * difficulty + rambling * excess - skill))
    steps = "I count the jars shelf by shelf, and check the total. " * (tokens // _TOKENS_A_STEP)
    ending = f"There are {shelves * jars + (0 if right else rng.randint(1, 9))} jars." if tokens < limit else "So the"
    return {
        "question": f"A shop has {shelves} shelves of {jars} jars. How many jars are there?",
        "reference": str(shelves * jars),
        "response": steps + ending,
        "output_tokens": tokens,
        "correct": right,
    }
