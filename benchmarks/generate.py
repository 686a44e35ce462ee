"""Simulated result files of any size."""

import json
import random
from pathlib import Path


def write_runs(folder: Path, runs: int, items: int, seed: int = 0) -> Path:
    """A JSONL file for each run, with replies of about 100 words. A folder that is complete is used again."""
    done = folder / ".complete"
    if done.exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    rng = random.Random(seed)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 7))) for _ in range(5000)]
    halves = [" ".join(rng.choices(words, k=rng.randint(20, 80))) for _ in range(20_000)]
    ease = [rng.betavariate(2, 2) for _ in range(items)]
    for run in range(runs):
        with (folder / f"simulated-{run:03}.jsonl").open("w", encoding="utf-8") as file:
            for item in range(items):
                row = {"id": f"q{item}", "category": f"category {item % 12}", "level": item % 5 + 1}
                reply = f"{rng.choice(halves)}. {rng.choice(halves)}."
                right = rng.random() < ease[item] * (0.7 + 0.4 * run / runs)
                file.write(json.dumps(row | {"response": reply, "correct": right}) + "\n")
    done.touch()
    return folder
