"""The usual names of an episode file's columns, and how such a file is told from others by its first bytes."""

import functools
import json
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ....data.episodes import METRICS, episode_name
from ...frames.packed import plain_head, plain_name
from ...names import ROLES, normal

EPISODE = {
    "item": ("episode_id", *ROLES["item"], "episode"),
    **{role: ROLES[role] for role in ("benchmark", "model", "repeat", "rater", "error")},
    "condition": (*ROLES["condition"], "variant"),
    "category": ("category", "device_category", "device_type"),
    "device": ("device", "device_id", "device_path", "instance", "path"),
    "initial_state": ("initial_state", "start_state", "init_state"),
    "initial_view": ("initial_view", "start_view", "init_view"),
    "goals": ("goals", "goal_states", "target_states", "subgoals", "sub_goals"),
    "instructions": ("instructions", "questions", *ROLES["question"]),
    "steps": ("steps", "trajectory", "history", "action_history", "interaction_history", "actions"),
}
STEP = {
    "action": ("action", "action_name", "action_type", "atomic_action"),
    "point": ("coord", "coords", "coordinate", "coordinates", "point"),
    "params": ("params", "parameters", "parameter"),
    "view": ("view", "current_view"),
    "before": ("state_before", "from_state", "prev_state", "previous_state"),
    "after": ("state_after", "next_state", "to_state", "new_state"),
    "passed": ("passed_states",),
    "outcome": ("outcome",),
    "feedback": ("feedback", "observation"),
    "output": ("raw_output", "model_output", "output", "response", "thinking"),
}

_TEXTS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_START = 1 << 16  # bytes


def roles_of(names: Iterable[str], usual: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """For each role that one of the names plays, that name."""
    spelled = {normal(name): name for name in reversed(list(names))}
    found = {role: next((spelled[each] for each in wanted if each in spelled), None) for role, wanted in usual.items()}
    return {role: name for role, name in found.items() if name is not None}


def _has_scores(names: Sequence[str], among_scores: bool) -> bool:
    """`success` and `spl` are any navigation benchmark's, and SR, SSR or EER alone mean other things elsewhere."""
    metrics = METRICS.keys() & set(map(episode_name, names)) - {"distance"}
    if len(metrics) >= 3 or (metrics and among_scores and "sr" in map(normal, names)):
        return True
    others = metrics - {"sr", "eer"} - (set() if "sr" in map(normal, names) else {"spl"})
    return "sr" in metrics and bool(others)


def kind_of(path: Path) -> str | None:
    """`steps`, `scores`, `machine`, or None for a file of another format."""
    return _kind(tuple(_first_words(path)), path.suffix.lower() == ".json", path.parent.name == "evaluation_scores")


@functools.lru_cache(16)
def _kind(words: tuple[str, ...], is_json: bool, among_scores: bool) -> str | None:
    roles = roles_of(words, EPISODE)
    has_states = "initial_state" in roles or "after" in roles_of(words, STEP) or {"category", "device"} <= roles.keys()
    if {"item", "goals", "steps"} <= roles.keys() and has_states:
        return "steps"
    if is_json and {"initial_state", "states", "on", "next_state"} <= set(words):
        return "machine"
    return "scores" if "item" in roles and _has_scores(words, among_scores) else None


def _first_words(path: Path) -> list[str]:
    """What may be the names of columns."""
    suffix = plain_name(path).suffix.lower()
    if suffix == ".xlsx":
        try:
            with zipfile.ZipFile(path) as book:
                sheets = (
                    name for name in book.namelist() if re.fullmatch(r"xl/(sharedS\w+|worksheets/\w+)\.xml", name)
                )
                start = b"".join(book.open(name).read(_START) for name in sheets)
        except Exception:  # whoever reads the file says what is wrong with it
            return []
        return re.findall(r"<(?:\w+:)?t\b[^>]*>([^<]{1,60})</", start.decode(errors="replace"))
    start = plain_head(path, _START) if suffix in _TEXTS else b""
    text = start.decode(json.detect_encoding(start), "replace")
    if "json" in suffix:
        return list(dict.fromkeys(re.findall(r'"([^"\\]{1,60})"\s*:', text)))
    return [cell for line in text.splitlines()[:30] for cell in re.split(r"[,;\t|]", line[:4000]) if len(cell) < 60]
