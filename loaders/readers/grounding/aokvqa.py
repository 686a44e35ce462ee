"""A-OKVQA: its own predictions beside its annotations, and samples that hold an output for each condition."""

import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ....data.wording import count
from ...frames.json_files import load, load_records
from ...rows import Row, parsed
from ...rules import choice_letter
from ...source import Parsed, Report, RunInfo, Source, report
from .answers import run_under
from .sniffing import Heads, by_nearness, model_in

_CONDITIONS = {
    **{"normal": "normal", "orig": "original", "noimg": "no_image"},
    **{"swap": "image_swap", "box": "blackbox", "mask": "blackmask"},
}
_LETTERS = dict(enumerate(string.ascii_uppercase))
_OFFICIAL_NOTE = "Scored by A-OKVQA's rules: the right choice's text, or a third for each person who gave the answer."

Record = dict[str, Any]


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    for path, first in heads.records("gt_idx", "choices", "id"):
        if first.keys() & {"pred_normal", "pred_orig"}:
            yield (path,)
    annotations = [path for path, _ in heads.records("question_id", "choices", "correct_choice_idx", "direct_answers")]
    for path in (
        dict.fromkeys([*heads.holding("multiple_choice"), *heads.holding("direct_answer")]) if annotations else ()
    ):
        if path.suffix.lower() == ".json" and heads.text[path].lstrip().startswith("{"):
            yield path, *by_nearness(annotations, path)


def read(source: Source) -> Parsed:
    if len(source.files) > 1:
        return _read_predictions(source)
    records, problems = load_records(source.path)
    conditions = list(dict.fromkeys(condition for record in records for condition, _, _ in _outputs(record)))
    runs = {name: run_under(name, conditions, model_in(source.path), None) for name in conditions}
    rows = [_sample(record, runs[name], *output) for record in records for name, *output in _outputs(record)]
    if loose := sum(
        bool(row.answer and row.reply) and choice_letter(row.reply or "", row.options or ()) != row.answer
        for row in rows
    ):
        problems.append(f"for {count(loose, 'reply', 'replies')}, the stored choice is not clearly the one it names")
    return parsed(rows, [report(source.path, len(records), f"{count(len(runs), 'condition')}.", problems)])


def _outputs(record: Record) -> Iterator[tuple[str, Any, Any]]:
    """The condition, the reply and the choice's index. A condition that was not run has neither."""
    for key, condition in _CONDITIONS.items():
        if (pair := (record.get(f"out_{key}"), record.get(f"pred_{key}"))) != (None, None):
            yield condition, *pair
    for kind in ("black", "blur"):
        for severity, choice in (record.get(f"preds_{kind}") or {}).items():
            yield f"{kind}_p{severity}", (record.get(f"outs_{kind}") or {}).get(severity), choice


def _sample(record: Record, run: RunInfo, reply: str | None, choice: int | None) -> Row:
    return Row(
        str(record["id"]),
        run,
        reply=reply,
        answer=None if choice is None else _LETTERS.get(choice),
        scores={("correct", ""): float(choice == record["gt_idx"])},
        question=record.get("question"),
        reference=_LETTERS.get(record["gt_idx"]),
        options=list(map(str, record["choices"])),
        pictures={"picture": record.get("abs_imagefile")},
    )


def _read_predictions(source: Source) -> Parsed:
    predictions, problems = load(source.path)
    tables = {path: load_records(path)[0] for path in source.files[1:]}
    split = max(tables.values(), key=lambda table: sum(each["question_id"] in predictions for each in table))
    known = {each["question_id"] for each in split}
    if not known & predictions.keys():
        return Parsed([Report(str(source.path), "skipped", message="None of its ids is in A-OKVQA's annotations.")])
    if strange := len(predictions.keys() - known):
        problems.append(f"{count(strange, 'prediction')} whose id the annotations lack left out")
    if missing := len(known - predictions.keys()):
        problems.append(f"{count(missing, 'question')} with no prediction counted wrong, as A-OKVQA's scorer does")
    kinds = [
        kind for kind in ("multiple_choice", "direct_answer") if any(kind in each for each in predictions.values())
    ]
    run = RunInfo(source.path.stem, note=_OFFICIAL_NOTE)
    rows = [_predicted(each, predictions.get(each["question_id"], {}), kinds, run) for each in split]
    reports = [report(source.path, len(predictions), "Predictions for A-OKVQA.", problems)]
    reports += [Report(str(path), "loaded", len(table), "A-OKVQA's annotations.") for path, table in tables.items()]
    return parsed(rows, reports)


def _predicted(item: Record, given: Record, kinds: Sequence[str], run: RunInfo) -> Row:
    truth, people = item["choices"][item["correct_choice_idx"]], item["direct_answers"]
    direct = None if item.get("difficult_direct_answer") else min(people.count(given.get("direct_answer")) / 3, 1)
    scores = {"multiple_choice": float(given.get("multiple_choice") == truth), "direct_answer": direct}
    return Row(
        item["question_id"],
        run,
        reply="\n".join(f"{kind.replace('_', ' ')}: {given.get(kind, '')}" for kind in kinds),
        scores={(kind, ""): scores[kind] for kind in kinds},
        question=item.get("question"),
        reference=truth,
        options=item["choices"] if "multiple_choice" in kinds else None,
        pictures={"picture": f"{item['image_id']:012}.jpg" if isinstance(item.get("image_id"), int) else None},
    )
