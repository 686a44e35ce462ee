"""The simulated occlusion study's pictures, items and baseline runs, in OccludeBench's file layout."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .experiments import write_experiments
from .files import save_picture, write_json
from .scenes import Scene, draw_scene, masked
from .simulation import FOLDER, MODELS, QUESTION, Item, answer, items, odds


def write(folder: Path) -> None:
    root = folder / FOLDER
    with ThreadPoolExecutor(4) as pool:
        scenes = dict(zip(items(), pool.map(lambda item: _drawn(root, item), items()), strict=True))
    write_json(root / "annotations.json", [_annotation(item, scene) for item, scene in scenes.items()])
    for model in MODELS:
        raw, unmasked, judged = zip(*(_results(model, item) for item in items()), strict=True)
        for suffix, records in (("results", raw), ("transparent_results", unmasked), ("judged_results", judged)):
            write_json(root / "data" / "eval_results" / f"{model}_{suffix}.json", records)
    write_experiments(root, {item: scene for item, scene in scenes.items() if item.type == "direct"})


def _paths(item: Item) -> dict[str, str]:
    return {variant: f"images/{variant}/{item.id}.jpg" for variant in ("occluded", "original")}


def _drawn(root: Path, item: Item) -> Scene:
    scene, paths = draw_scene(item.category, item.answer, item.seed), _paths(item)
    save_picture(masked(scene), root / paths["occluded"])
    save_picture(scene.picture, root / paths["original"])
    return scene


def _annotation(item: Item, scene: Scene) -> dict[str, Any]:
    mask = {"type": "bbox", **dict(zip(("x1", "y1", "x2", "y2"), scene.mask, strict=True))}
    about = {"id": item.id, "type": item.type, "category": item.category, "question": QUESTION, "answer": item.answer}
    return about | {"occluders": [mask], "images": _paths(item)}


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
