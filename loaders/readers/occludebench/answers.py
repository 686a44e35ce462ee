"""One model's raw, vetted, unmasked and judged files. They describe the same answers, so they are read as one."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ....data.catalog import BASE, Step
from ...names import SCORES
from ...rows import Row, parsed
from ...source import Parsed, RunInfo, Source
from ...values import text_of
from .conditions import INPAINT, TOOLS, condition_of, pictures_under, run_of, unmasked_run
from .records import Record, check_verdicts, fields_of, loaded, merged, model_of, scores_of, trimmed

_KINDS = {
    "judged": "Verdicts.",
    "vetted": "Replies, with the follow-up about the mask.",
    "raw": "Replies and follow-ups.",
    "transparent": "Replies to the unmasked pictures.",
    "verdicts": "What the model made of each fill.",
}
_FILE = re.compile(
    r"(?P<model>.+?)(?:(?:_(?P<kind>judged|vetted|transparent))?_results|_(?P<checks>verdicts))\.(?i:json)"
)
# In the order they were asked. The last that is not empty is graded.
_TURNS = {
    "response": "first reply",
    "followup_response": "asked what is reflected",
    "mask_followup_response": "told that the mask is only a marker",
}


def _name_of(path: Path) -> tuple[str, str]:
    """The model and the kind of file."""
    match = _FILE.fullmatch(path.name)
    assert match
    return model_of(match["model"]), match["kind"] or match["checks"] or "raw"


def reads(path: Path) -> bool:
    return bool(_FILE.fullmatch(path.name)) and not path.name.startswith("human_prolific")


def claim(files: Sequence[Path]) -> Iterator[Source]:
    runs: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in files:
        runs[path.parent, _name_of(path)[0]].append(path)
    for paths in runs.values():
        fields = {path: fields_of(path) for path in paths}
        if any(_is_ours(path, fields[path]) for path in paths):
            kept = [path for path in paths if _is_ours(path, fields[path]) or not fields[path].intersection(SCORES)]
            yield Source(tuple(sorted(kept, key=lambda path: list(_KINDS).index(_name_of(path)[1]))))


def _is_ours(path: Path, fields: set[str]) -> bool:
    """No raw file of the benchmark holds a verdict."""
    kind = _name_of(path)[1]
    if kind in ("judged", "verdicts"):
        return {"id", "occluded_correct" if kind == "judged" else "physics_verdict"} <= fields
    if kind == "transparent":
        return fields == {"id", "ground_truth", "response"}
    return {"id", "ground_truth", "response", "followup_response"} <= fields and not fields.intersection(SCORES)


def read(source: Source) -> Parsed:
    files = [loaded(path, _KINDS[_name_of(path)[1]]) for path in source.files]
    of = {kind: merged(file for file in files if _name_of(file.path)[1] == kind) for kind in _KINDS}
    judged, raw = of["judged"], of["raw"] | of["vetted"]
    run = _run(source.path, [*raw.values(), *judged.values(), *of["verdicts"].values()])
    rows: list[Row] = []
    for each, prefix, replies in (
        (run, "occluded", raw),
        (unmasked_run(run.model, run.condition), "transparent", of["transparent"]),
    ):
        text = f"{prefix}_response"
        graded = {name: row for name, row in judged.items() if text in row or scores_of(row.get(f"{prefix}_correct"))}
        rows += [_row(name, each, prefix, graded.get(name, {}), replies.get(name, {})) for name in graded | replies]
        if judged:
            last = {name: _last_reply(record) for name, record in replies.items()}
            check_verdicts(files[0], {name: row.get(text, last.get(name)) for name, row in graded.items()}, last)
    is_judged = _name_of(source.path)[1] == "judged"
    if not is_judged and any(record.get("correct") is not None for record in of["verdicts"].values()):
        for row in rows:
            row.scores = scores_of(of["verdicts"].get(row.item or "", {}).get("correct"))
        files[0].problems.append("no judged file lies beside it, so the scores are the verdicts file's: either judge")
    elif not is_judged:
        files[0].problems.append("no judged file lies beside it, so its replies are unscored")
    if run.condition.startswith(INPAINT):
        for row in rows:
            _add_fill(row, run.model, raw.get(row.item or "", {}), of["verdicts"].get(row.item or "", {}))
    return parsed(rows, [file.report() for file in files])


def _run(path: Path, records: Sequence[Record]) -> RunInfo:
    fields = {key for record in records for key in record}
    mode = INPAINT if fields & {"confront_response", "physics_verdict"} else TOOLS if "tool_calls" in fields else None
    run = run_of(_name_of(path)[0], condition_of(path, mode))
    if not run.condition.startswith(INPAINT):
        return run
    if any(record.get("baseline_correct") is True for record in records):  # the script's flag for all items
        return replace(run, condition=f"{run.condition}, all items")
    return replace(run, role="upper bound", baseline=BASE)


def _turns(raw: Record) -> list[Step]:
    return [Step("reply", label, text) for key, label in _TURNS.items() if (text := text_of(raw.get(key)))]


def _last_reply(raw: Record) -> str:
    return next((turn.text for turn in reversed(_turns(raw)) if turn.text.strip()), "")


def _calls(calls: Any) -> Iterable[Step]:
    for call in calls if isinstance(calls, list) else ():
        if isinstance(call, dict):
            data = call["input"] if isinstance(call.get("input"), dict) else {}
            skipped = {"skipped": True} if call.get("skipped") else {}
            yield Step("tool", text_of(call.get("tool")) or "?", text_of(call.get("result")) or "", data | skipped)


def _row(name: str, run: RunInfo, prefix: str, judged: Record, raw: Record) -> Row:
    reply = _last_reply(raw) if raw else None
    if (graded := f"{prefix}_response") in judged:
        reply = text_of(judged[graded]) or ""
    turns = _turns(raw)
    if len(turns) == 1 and trimmed(turns[0].text) == trimmed(reply):
        turns = []
    calls = _calls((raw | judged).get("tool_calls")) if prefix == "occluded" else ()
    return Row(
        name,
        run,
        reply=reply,
        steps=[*calls, *turns],
        scores=scores_of(judged.get(f"{prefix}_correct")),
        reference=trimmed((raw | judged).get("ground_truth")),
        pictures=pictures_under(run.condition, name),
    )


def _add_fill(row: Row, model: str, raw: Record, checks: Record) -> None:
    """The picture that the model was confronted with, and what it made of it."""
    file = trimmed(raw.get("generated_file")) or f"{row.item}_generated.png"
    makers = dict.fromkeys((model, model.partition("-")[0].lower()))
    folders = ("generated", "generated_retry", "data/eval_results_image_gen")
    row.pictures = {f"{INPAINT} ({model})": "\n".join(f"{top}/{maker}/{file}" for top in folders for maker in makers)}
    verdict = trimmed(checks.get("physics_verdict"))
    flags = {f"calls the fill {verdict and verdict.lower()}": verdict, "names the mask": checks.get("names_occluder")}
    row.measures = {name: 1.0 for name, holds in flags.items() if holds}
