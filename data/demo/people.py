"""Simulated raters of the simulated occlusion study, in the layout of OccludeBench's human files."""

import datetime
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .files import write_json
from .scenes import INDOORS
from .simulation import FOLDER, JUDGES, Item, items

_PASSES = 7  # through all items: each has this many raters
_SESSION = 12  # items a rater
_START = datetime.datetime(2026, 1, 5, 9, tzinfo=datetime.UTC)


def write(folder: Path) -> None:
    rng = random.Random(11)
    # People share most of an item's difficulty with the models, and are not troubled by shadows and reflections.
    ease = {item.id: 1.0 - 1.3 * item.difficulty + rng.gauss(0, 1.2) for item in items()}
    ease |= {item.id: -3.0 for item in items() if item.seed % 20 == 0}  # these mislead people alone
    orders = [rng.sample(items(), len(items())) for _ in range(_PASSES)]
    sessions = [order[start : start + _SESSION] for order in orders for start in range(0, len(order), _SESSION)]
    trials = [trial for number, seen in enumerate(sessions) for trial in _session(number, seen, ease, rng)]
    data = folder / FOLDER / "data"
    write_json(data / "occlusion_prolific_human_baseline.json", [shown for shown, _ in trials])
    write_json(data / "eval_results_human" / "human_prolific_judged_results.json", [answer for _, answer in trials])


def _session(
    number: int, seen: list[Item], ease: dict[str, float], rng: random.Random
) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Each trial's row in the survey export, and its judged answer. Raters get a little better, and faster."""
    rater, skill, clock = f"simulated-rater-{number:03}", rng.gauss(0, 0.5), _START + datetime.timedelta(hours=number)
    for place, item in enumerate(seen):
        right = rng.random() < 1 / (1 + math.exp(-(ease[item.id] + skill + 0.07 * (place - _SESSION / 2))))
        milliseconds = round(rng.lognormvariate(9.8 - 0.04 * place - 0.1 * ease[item.id], 0.4))
        clock += datetime.timedelta(milliseconds=milliseconds)
        guess = item.answer if right else rng.choice([name for name in INDOORS if name != item.answer])
        who = {"prolific_pid": rater, "image_id": item.id}
        yield (
            who | {"timestamp": clock.isoformat(timespec="milliseconds")},
            who
            | {"is_physical": item.type == "direct", "response_time_ms": milliseconds, "ground_truth": item.answer}
            | {"response": rng.choice(("{}", "{}", "{}?", "maybe the {}", "{}, I think")).format(guess)}
            | {"correct": {judge: right and rng.random() > 0.04 for judge in JUDGES}},
        )
