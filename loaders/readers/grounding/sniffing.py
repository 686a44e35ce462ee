"""Telling files apart by their first bytes, and models by their paths."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ... import names
from ...finding import head
from ...plain.score_names import by_name

_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = (*_JSON, ".csv", ".tsv", ".txt")
_LLAVA = {"question_id", "prompt", "text"}
_NOT_LLAVA = names.KNOWN - {*_LLAVA, "model_id", "image"}
_HEAD = 1 << 14
# Words in the names of the scripts' files and folders. What is left of such a name is the model.
_SCRIPT_WORDS = re.compile(
    r"(?i)(?:^|[\W_]+)(?:perturbation|results?|outputs?|entity|eval|evaluation|mme|pope|aokvqa|amber|generative|token|"
    r"drop|block|similarity|data|kmeans|analysis|means|stds|splits?|stats|answers|summary|runs|logs|samples)(?![^\W_])"
)
_SIZED = re.compile(r"(?i)[a-z].*\db(?![a-z\d])")  # as LLaVA-1.5-7B is


def is_llavas(record: dict[str, Any]) -> bool:
    """An answer as LLaVA's scripts write it. Forks add fields; a role or a score makes it a plain table."""
    if not record.keys() >= _LLAVA or not _NOT_LLAVA.isdisjoint(map(names.normal, record)):
        return False
    return not by_name({(names.normal(name),): (name,) for name in record}, {"reply": ("text",)})


def decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


class Heads:
    """The start of each file that is still unclaimed."""

    def __init__(self, files: Sequence[Path]) -> None:
        self.text = {path: decoded(head(path, _HEAD)) if path.suffix.lower() in _TEXT else "" for path in files}
        self._first = {path: _first_record(text) for path, text in self.text.items() if path.suffix.lower() in _JSON}

    def forget(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.text.pop(path, None)
            self._first.pop(path, None)

    def records(self, *keys: str) -> Iterator[tuple[Path, dict[str, Any]]]:
        """The JSON files whose first record, or whole small document, has these keys."""
        return ((path, first) for path, first in self._first.items() if first and first.keys() >= set(keys))

    def holding(self, *keys: str) -> Iterator[Path]:
        """The JSON files that have these keys near their start, at any depth."""
        return (path for path in self._first if all(re.search(rf'"{key}"\s*:', self.text[path]) for key in keys))


def _first_record(text: str) -> dict[str, Any]:
    try:
        first = json.JSONDecoder(strict=False).raw_decode(text.lstrip().removeprefix("[").lstrip())[0]
    except (ValueError, RecursionError):
        return {}
    return first if isinstance(first, dict) else {}


def by_nearness(paths: Iterable[Path], to: Path) -> list[Path]:
    return sorted(paths, key=lambda path: (-len(Path(os.path.commonpath([path, to])).parts), path))


def model_in(path: Path) -> str:
    """What the scripts' names leave of the file's name or its folders': Qwen3-8B/results_qwen.json is Qwen3-8B."""
    whole = [path.stem, *(folder.name for folder in path.parents[:3])]
    left = [(name, rest) for name in whole if (rest := _SCRIPT_WORDS.sub("", name).strip("_-. "))]
    if not left:
        return "model"
    (name, hint), *above = left
    if name == hint or _SIZED.match(hint):
        return hint
    # The scripts' default names hold a family, such as qwen, whichever model was run. A folder may know better.
    family = hint.lower() if len(hint) > 2 else "/"
    return next((rest for _, rest in above[:2] if _SIZED.match(rest) or rest.lower().startswith(family)), hint)
