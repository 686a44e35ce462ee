"""Short names to show for model paths and file names. No two things ever get the same one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from ...data.catalog import Run

_FILLER = r"(?:outputs?|results?|preds?|predictions?|responses?|answers?|eval|samples)"
_AROUND = (re.compile(rf"^{_FILLER}[_-](?=.*[a-z])", re.I), re.compile(rf"(?<=..)[_-]{_FILLER}$", re.I))
_TAGGED = re.compile(r"(.+?)( \(.*\))?", re.S)
_HUB_CACHE = re.compile(r"models--(.+?)--([^/]+)/snapshots/([0-9a-f]{7})")
# A folder such as checkpoint-500 names nothing without the one above it; nor does the 32 of ViT-B/32.
_VAGUE = re.compile(
    r"[^a-z].*|.{1,2}|[0-9a-f]{20,}|(checkpoints?|ckpt|(global_)?step|epoch|iter|final|best|last|latest|merged|model"
    r"|hf|huggingface|actor|snapshots|weights|outputs?|v)([_-]?(\d+|model|merged|checkpoint|hf))*",
    re.I,
)


def short_names(runs: Sequence[Run]) -> dict[str, str]:
    choices = {run.model: _choices(run.model) for run in runs}
    for benchmark in {run.benchmark for run in runs}:
        models = {run.model for run in runs if run.benchmark == benchmark and not run.human}
        for filler in _AROUND:
            if len(sharing := [model for model in models if filler.search(model)]) > 1:
                choices |= {model: [filler.sub("", choices[model][0]), *choices[model]] for model in sharing}
    return _distinct(choices) | _distinct({run.benchmark: _choices(run.benchmark) for run in runs})


def _choices(name: str) -> list[str]:
    """From the shortest to the name itself."""
    match = _TAGGED.fullmatch(name)
    path, tag = (match[1].replace("\\", "/"), match[2] or "") if match else (name, "")
    if cached := _HUB_CACHE.search(path):
        owner, model, revision = cached.groups()
        return [model + tag, f"{model}@{revision}{tag}", f"{owner}/{model}@{revision}{tag}", name]
    if " " in path and not re.match(r"[/~.]|[A-Za-z]:/", path):  # words, such as "ours w/o vision"
        return [name]
    steps = [step for step in path.split("/") if step]
    if len(steps) > 1 and re.fullmatch(_FILLER, steps[-1], re.I):  # as in alder/results
        return [*_choices("/".join(steps[:-1]) + tag), name]
    start = next((index for index in reversed(range(len(steps))) if not _VAGUE.fullmatch(steps[index])), 0)
    if path.startswith("w/"):  # with
        return [name]
    return [*("/".join(steps[index:]) + tag for index in range(start, 0, -1)), name]


def _distinct(choices: dict[str, list[str]]) -> dict[str, str]:
    """Names that would clash move on to their next choice; a revision of a model gives way to the model."""
    left = {name: list(dict.fromkeys(each)) for name, each in choices.items()}
    while clashing := _clashing(left):
        revisions = [name for name in clashing if _HUB_CACHE.search(name.replace("\\", "/"))]
        for name in revisions or clashing:
            left[name].pop(0)
    return {name: each[0] for name, each in left.items() if each[0] != name}


def _clashing(left: dict[str, list[str]]) -> Iterable[str]:
    uses = Counter(each[0] for each in left.values())
    return [name for name, each in left.items() if uses[each[0]] > 1 and len(each) > 1]
