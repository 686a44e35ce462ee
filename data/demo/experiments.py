"""The simulated occlusion study's further experiments: interventions, controls, tool use and inpainting."""

import csv
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .files import save_picture, write_json
from .probes import SHOWN, base_right, write_probes
from .scenes import HEIGHT, WIDTH, Box, Scene, filled, masked, without_cue
from .simulation import MODELS, Item, answer, items, odds

_STRONG = tuple(MODELS)[:3]
# Folder: models, whether it covers only the direct items, and the change in log-odds on direct and on other items.
_RUNS = {
    "eval_results_fewshot": (_STRONG, False, 0.9, 0.3),
    "eval_results_thinking": (_STRONG[:2], False, 0.2, 0.6),
    "eval_results_nudge": (_STRONG, True, 0.6, 0.0),
    "eval_results_thinking_occlusion_nudge": (_STRONG[:2], True, 1.2, 0.0),
    "eval_results_physical": (_STRONG, True, -2.2, 0.0),
    "eval_results_blue": (_STRONG[:2], False, 0.0, 0.0),
}
_INPAINTING = "sec4_3_improvements/inpainting_multistep"

Record = dict[str, Any]


def write_experiments(root: Path, scenes: dict[Item, Scene]) -> None:
    """`scenes` are those of the direct items."""
    for name, (models, direct_only, on_direct, on_others) in _RUNS.items():
        for model in models:
            records = [
                _judged(model, item, name, odds(model, item) + (on_direct if item in scenes else on_others))
                for item in (scenes if direct_only else items())
            ]
            write_json(root / "data" / name / f"{model}_judged_results.json", records)
    for item, scene in list(scenes.items())[:SHOWN]:
        save_picture(masked(scene, "#1446E0"), root / "data/combined_output_blue" / f"{item.id}_occluded.png")
        save_picture(without_cue(scene), root / "data/physical_occluded_combined" / f"{item.id}_occluded.png")
    for model in _STRONG[:2]:
        traces = [_with_tools(model, item, scene) for item, scene in scenes.items()]
        write_json(root / "data/eval_results_tool_use_thinking" / f"{model}_judged_results.json", traces)
    for model in _STRONG[1:]:
        _inpaint(root / _INPAINTING, model, scenes)
    _ungraded(root / "data", list(scenes.items())[:6])
    _lexical(root / "appendix/lexical_metrics/answer_lexical_metrics.csv")
    write_probes(root, _STRONG, scenes)


def _judged(model: str, item: Item, condition: str, log_odds: float) -> Record:
    # A model mostly repeats itself, so most items keep the baseline's luck.
    steady = random.Random(f"{model} {item.id} {condition} steady").random() < 0.7
    reply = answer(model, item, "base" if steady else condition, log_odds)
    known = {"id": item.id, "ground_truth": item.answer}
    return known | {"occluded_correct": reply.verdicts, "occluded_response": reply.text}


def _with_tools(model: str, item: Item, scene: Scene) -> Record:
    """Hard items draw more calls, and a view of the cue helps."""
    rng = random.Random(f"{model} {item.id} tools")
    size = min(max(round(rng.gauss(2 + 0.8 * item.difficulty, 0.9)), 0), 4)
    names = ("zoom", "crop", "edge_detect", "flip_horizontal", "flip_vertical", "rotate")
    calls: list[Record] = []
    seen = False
    for tool in rng.choices(names, (10, 5, 3, 1, 1, 1), k=size):
        call: Record = {"tool": tool, "input": {"angle": rng.choice((90, 180))} if tool == "rotate" else {}}
        if tool in ("zoom", "crop"):
            aimed = rng.random() < 0.5
            seen |= aimed
            call["input"] = _around(scene.cue if aimed and scene.cue else scene.mask, rng)
        calls.append(call | {"result": f"Zoomed to {WIDTH}x{HEIGHT}" if tool == "zoom" else "Done"})
    record = _judged(model, item, "tools", odds(model, item) + (0.5 if seen else -0.3))
    return record | {"tool_calls": [*calls, {"tool": "final_answer", "input": {}}]}


def _around(box: Box, rng: random.Random) -> dict[str, int]:
    sides = zip(("x1", "y1", "x2", "y2"), box, (-1, -1, 1, 1), strict=True)
    return {name: max(edge + way * rng.randint(-8, 30), 0) for name, edge, way in sides}


def _inpaint(folder: Path, model: str, scenes: dict[Item, Scene]) -> None:
    judged, checks = [], []
    for place, (item, scene) in enumerate(scenes.items()):
        if not base_right(model, item):
            reply = answer(model, item, "inpaint", odds(model, item) - 0.4)
            known = {"id": item.id, "ground_truth": item.answer}
            judged.append(known | {"occluded_correct": reply.verdicts, "occluded_response": reply.text})
            verdict = random.Random(f"{model} {item.id} fill").choice(("plausible", "implausible", "mixed"))
            checks.append(known | {"physics_verdict": verdict, "names_occluder": False})
            if place < SHOWN:
                fill = filled(scene, item.answer if reply.right else "bottle")
                save_picture(fill, folder / "generated" / model / f"{item.id}_generated.png")
    write_json(folder / f"{model}_judged_results.json", judged)
    write_json(folder / f"{model}_verdicts.json", checks)


def _ungraded(data: Path, scenes: Sequence[tuple[Item, Scene]]) -> None:
    made: list[Record] = []
    for item, scene in scenes:
        reply = answer("agent", item, "agent", 0.5 - item.difficulty)
        write_json(data / "eval_results_coding_agent" / f"{item.id}.json", {"id": item.id, "response": reply.text})
        file = f"{item.id}_generated.png"
        save_picture(
            filled(scene, item.answer if reply.right else "cactus"), data / "eval_results_image_gen/Sim" / file
        )
        known = {"id": item.id, "ground_truth": item.answer, "original_file": f"{item.id}.png"}
        made.append(known | {"generated_file": file})
    write_json(data / "eval_results_image_gen/Sim/metadata.json", made)


def _lexical(path: Path) -> None:
    """Invented numbers. Only the frequency differs between the two types."""
    rng = random.Random(11)
    path.parent.mkdir(parents=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(("zipf", "concreteness", "pct_known", "valence_neutrality", "id"))
        for item in items():
            zipf = rng.gauss(3.9 if item.type == "direct" else 4.2, 0.55)
            rest = (5 - abs(rng.gauss(0, 0.3)), 1 - abs(rng.gauss(0, 0.02)), -abs(rng.gauss(0.9, 0.6)))
            table.writerow((*(f"{each:.3f}" for each in (zipf, *rest)), item.id))
