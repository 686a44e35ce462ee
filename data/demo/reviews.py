"""A simulated judge audit of the occlusion study. The labels are the simulation's own truth; nobody made them."""

import itertools
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ..catalog import BASE
from ..review_log import FILE_NAME, FORMAT, Record, Sample, Subject, append, fingerprint
from .simulation import FOLDER, MODELS, answer, items, odds

_LABELS = 50
_START = datetime(2026, 1, 5, tzinfo=UTC)


def write(folder: Path) -> None:
    records: list[Record] = []
    ticks = itertools.count()

    def add(**fields: Any) -> None:
        tick = next(ticks)
        records.append(Record(FORMAT, f"simulated-{tick}", _START + timedelta(seconds=tick), **fields))

    for model in list(MODELS)[:3]:
        sample, file = (
            Sample(f"simulated-{model}", 0, len(items())),
            f"{FOLDER}/data/eval_results/{model}_judged_results.json",
        )
        for item in random.Random(0).sample(items(), _LABELS):
            reply = answer(model, item, BASE, odds(model, item))
            on = Subject(FOLDER, item.id, file=file, model=model, condition=BASE, text=fingerprint(reply.text))
            add(kind="draw", on=on, sample=sample)
            add(kind="label", value="right" if reply.right else "wrong", on=on)
    append(folder / FILE_NAME, records)
