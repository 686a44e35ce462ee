"""The simulated occlusion study's probes. A model that fails can see the cue, but does not use it."""

import functools
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .files import save_picture, write_json
from .scenes import Scene, lettered, masked, outlined
from .simulation import Item, answer, odds

SHOWN = 10  # only the first direct items get every experiment's picture, which keeps the demo quick to write

_TOP = "sec4_2_why_vlms_fail"
_DETECTION, _CROPS = f"{_TOP}/stage1_cue_detection", f"{_TOP}/stage2_zoomed_recognition"
_MAPPING, _HIGHLIGHT = f"{_TOP}/stage3_source_mapping", f"{_TOP}/stage4_highlighted_region"

Record = dict[str, Any]


@functools.cache
def base_right(model: str, item: Item) -> bool:
    return any(answer(model, item, "base", odds(model, item)).verdicts.values())


def write_probes(root: Path, models: Sequence[str], scenes: dict[Item, Scene]) -> None:
    crops: dict[Item, Record] = {}
    for place, (item, scene) in enumerate(scenes.items()):
        assert scene.cue
        left, top, right, bottom = scene.cue
        box = {"x": left, "y": top, "w": right - left, "h": bottom - top}
        crops[item] = {"crop_box": box, "crop_file": f"crops/{item.id}-1.jpg"}
        save_picture(scene.picture.crop(scene.cue), root / _CROPS / crops[item]["crop_file"])
        if place < SHOWN:
            name = f"{item.id}.png"
            save_picture(outlined(scene.picture, scene.cue), root / "data/annotated" / name)
            save_picture(outlined(masked(scene), scene.cue), root / _HIGHLIGHT / "annotated_highlight" / name)
            save_picture(lettered(scene, _letter(item)), root / _MAPPING / "annotated_reverse" / name)
    write_json(root / _CROPS / "crop_meta.json", [_known(item) | crop for item, crop in crops.items()])
    for model in models:
        right = {item: base_right(model, item) for item in scenes}
        files = {
            f"{_DETECTION}/{model}_reflection_shadow_results": [_detects(model, item) for item in scenes],
            f"{_CROPS}/crop_eval_{model}_judged_results": [
                _names(model, item, "crop", 1.5 + 0.2 * right[item]) | crops[item] for item in scenes
            ],
            f"{_MAPPING}/reverse_map_eval_{model}_results": [_maps(model, item) for item in scenes],
            f"{_HIGHLIGHT}/identify_highlight_{model}_judged_results": [
                _names(model, item, "highlight", 2.3 if right[item] else 0.0) for item in scenes
            ],
            f"data/eval_results_wrong_transparent/{model}_wrong_transparent_judged": [
                _describes(model, item) for item in scenes if not right[item]
            ],
        }
        for name, records in files.items():
            write_json(root / f"{name}.json", records)


def _known(item: Item) -> Record:
    return {"id": item.id, "ground_truth": item.answer}


def _passes(model: str, item: Item, probe: str, rate: float) -> bool:
    return random.Random(f"{model} {item.id} {probe}").random() < rate


def _letter(item: Item, shift: int = 0) -> str:
    return "ABCD"[(item.seed + shift) % 4]


def _detects(model: str, item: Item) -> Record:
    reply = "Yes, there is one." if _passes(model, item, "detects", 0.97) else "No, I see none."
    return _known(item) | {"prompt": "Does the picture hold a shadow or a reflection?", "response": reply}


def _names(model: str, item: Item, probe: str, log_odds: float) -> Record:
    reply = answer(model, item, probe, log_odds)
    return _known(item) | {"prompt": "What casts this?", "response": reply.text, "correct": reply.verdicts}


def _maps(model: str, item: Item) -> Record:
    right = _passes(model, item, "maps", 0.86)
    letter = _letter(item, 0 if right else 1)
    chosen = {"response": letter, "parsed_letter": letter, "correct": right}
    return _known(item) | {"correct_letter": _letter(item)} | chosen


def _describes(model: str, item: Item) -> Record:
    seen = _passes(model, item, "describes", 0.75)
    text = f"A simple drawing of {f'one {item.answer}' if seen else 'a few coloured shapes'}, with an outlined area."
    return _known(item) | {"transparent_description": text, "ground_truth_mentioned": seen}
