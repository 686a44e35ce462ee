"""The simulated occlusion study's pictures, items and baseline runs, in OccludeBench's file layout."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .scenes import Scene, draw_scene, masked
from .simulation import MODELS, QUESTION, Item, answer, items, odds

FOLDER = "simulated-occlusion"


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1), encoding="utf-8")


def scene_of(item: Item) -> Scene:
    return draw_scene(item.category, item.answer, item.seed)


def write(folder: Path) -> None:
    root = folder / FOLDER
    for variant in ("occluded", "original"):
        (root / "images" / variant).mkdir(parents=True)
    with ThreadPoolExecutor(4) as pool:
        write_json(root / "annotations.json", list(pool.map(lambda item: _annotate(root, item), items())))
    for model in MODELS:
        raw, unmasked, judged = zip(*(_results(model, item) for item in items()), strict=True)
        for suffix, records in (("results", raw), ("transparent_results", unmasked), ("judged_results", judged)):
            write_json(root / "data" / "eval_results" / f"{model}_{suffix}.json", records)


def _annotate(root: Path, item: Item) -> dict[str, Any]:
    scene = scene_of(item)
    paths = {variant: f"images/{variant}/{item.id}.png" for variant in ("occluded", "original")}
    masked(scene).save(root / paths["occluded"], compress_level=1)
    scene.picture.save(root / paths["original"], compress_level=1)
    mask = {"type": "bbox", **dict(zip(("x1", "y1", "x2", "y2"), scene.mask, strict=True))}
    about = {"id": item.id, "type": item.type, "category": item.category, "question": QUESTION, "answer": item.answer}
    return about | {"occluders": [mask], "images": paths}


def _results(model: str, item: Item) -> tuple[dict[str, Any], ...]:
    base, unmasked = answer(model, item, "base", odds(model, item)), answer(model, item, "unmasked", 2.8)
    followed = item.category == "specular reflection" and (item.seed + len(model)) % 4 == 0
    known = {"id": item.id, "ground_truth": item.answer}
    return (
        known
        | {
            "response": "I see a mirror." if followed else base.text,
            "followup_response": base.text if followed else None,
        },
        known | {"response": unmasked.text},
        known
        | {"occluded_correct": base.verdicts, "occluded_response": base.text}
        | {"transparent_correct": unmasked.verdicts, "transparent_response": unmasked.text},
    )
