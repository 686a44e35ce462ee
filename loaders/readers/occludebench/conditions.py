"""The experiments, by name. A picture that only one of them shows is a variant of the same name."""

import re
from pathlib import Path

from ....data.catalog import BASE, Role
from ...source import RunInfo

UNMASKED = "unmasked"
BLUE = "blue mask"
CUE_REMOVED = "cue removed"
TOOLS = "tool use"
AGENT = "coding agent"
INPAINT = "inpaint"
GENERATED = "generated pictures"
SEEING = "seeing probe"
DETECTION = "stage 1: cue detection"
CROP = "stage 2: cue crop"
MAPPING = "stage 3: source mapping"
FORWARD = "stage 3: forward mapping"
HIGHLIGHT = "stage 4: highlighted cue"

# Folders of pictures with another mask. Each may hold a copy of the annotations.
MASKS = {"combined_output_blue": BLUE, "physical_occluded_combined": CUE_REMOVED}

_MODES = {
    "tool_use_thinking": TOOLS,
    "tool_use": TOOLS,
    "thinking": "extended reasoning",
    "fewshot": "few-shot",
    "blue": BLUE,
    "physical": CUE_REMOVED,
    "coding_agent": AGENT,
}
_STEERS = {"occlusion_nudge": "long steering", "nudge": "short steering"}
_FOLDER = re.compile(
    rf"eval_results(?:_(?P<mode>{'|'.join(_MODES)}))?(?:_(?P<steer>{'|'.join(_STEERS)}))?(?:[_ -](?P<tag>.+))?"
)


def condition_of(path: Path, mode: str | None = None) -> str:
    """From the folder: a mode, a steer and a tag. `mode` is what the rows show, where they show it."""
    if path.parent.name.startswith("inpainting_multistep"):
        return f"{INPAINT} {path.parent.name.removeprefix('inpainting_multistep').strip('_ -')}".strip()
    match = _FOLDER.fullmatch(path.parent.name)
    if not match and (above := _FOLDER.fullmatch(path.parent.parent.name)) and (above["mode"] or above["steer"]):
        match = above
    if not match:
        return mode or BASE
    known = " + ".join(filter(None, [mode or _MODES.get(match["mode"]), _STEERS.get(match["steer"])]))
    return " ".join(filter(None, [known, (match["tag"] or "").replace("_", " ")])) or BASE


def run_of(model: str, condition: str) -> RunInfo:
    if condition == BASE:
        return RunInfo(model)
    role: Role = "control" if condition.startswith((BLUE, CUE_REMOVED)) else "intervention"
    return RunInfo(model, condition, role=role, baseline=BASE)


def unmasked_run(model: str, condition: str) -> RunInfo:
    name = UNMASKED if condition == BASE else f"{condition}, {UNMASKED}"
    return RunInfo(model, name, role="control", baseline=condition)


def own_pictures(*stems: str) -> dict[str, str]:
    """Where a checkout keeps an item's picture for each condition that has its own, from its data folder."""

    def named(folder: str, *ends: str) -> str:
        return "\n".join(f"{folder}/{stem}{end}" for stem in stems for end in ends)

    masks = {variant: named(folder, "_occluded.png") for folder, variant in MASKS.items()}
    return masks | {SEEING: named("annotated", ".png", ".jpeg", ".jpg", ".webp")}


def pictures_under(condition: str, item: str) -> dict[str, str | None]:
    return {variant: names for variant, names in own_pictures(item).items() if condition.startswith(variant)}


def crop_variant(crop_file: str) -> str:
    """An item's crops are numbered in their file names."""
    number = re.search(r"-(\d+)\.\w+$", crop_file)
    return f"{CROP} ({number[1]})" if number and number[1] != "1" else CROP
