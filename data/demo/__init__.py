"""A seeded, simulated study, written as ordinary result files. Every model, reply and picture in it is invented."""

import importlib
from pathlib import Path

from ..config import FILE_NAME

# Each is a module here with `write(folder)`.
WRITERS = (
    "occlusion",
    "episodes",
    "grounding",
    "grounding_totals",
    "harness",
    "people",
    "quiz",
    "reviews",
    "word_problems",
)


def write_demo(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE_NAME).write_text("version = 1\nsimulated = true\n", encoding="utf-8")
    for name in WRITERS:
        importlib.import_module(f".{name}", __name__).write(folder)
