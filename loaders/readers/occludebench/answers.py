"""One model's raw, vetted, unmasked and judged files. They describe the same answers, so they are read as one."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ....data.catalog import BASE, Step
from ....data.wording import count
from ...frames.json_files import load_records
from ...rows import Row, parsed
from ...source import BadFile, Parsed, Report, RunInfo, Source, report
from ...values import text_of

Record = dict[str, Any]

_KINDS = {
    "judged": "Verdicts.",
    "vetted": "Replies, with the follow-up about the mask.",
    "raw": "Replies and follow-ups.",
    "transparent": "Replies to the unmasked pictures.",
}
_FILE = re.compile(r"(?P<model>.+?)(?:_(?P<kind>judged|vetted|transparent))?_results\.json")
# In the order they were asked. The last that is not empty is graded.
_TURNS = {
    "response": "first reply",
    "followup_response": "asked what is reflected",
    "mask_followup_response": "told that the mask is only a marker",
}


def name_of(path: Path) -> tuple[str, str] | None:
    """The model and the kind of file. The scripts write Qwen's name with and without its deployment's suffix."""
    match = _FILE.fullmatch(path.name)
    return (match["model"].removesuffix("-6dd00d41"), match["kind"] or "raw") if match else None


def _kind(path: Path) -> str:
    return (name_of(path) or ("", ""))[1]


def in_order(paths: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(sorted(paths, key=lambda path: list(_KINDS).index(_kind(path))))


def read(source: Source) -> Parsed:
    files, reports = _read_files(source)
    model = (name_of(source.path) or ("", ""))[0]
    judged, raw = files["judged"], files["raw"] | files["vetted"]
    base, unmasked = RunInfo(model), RunInfo(model, "unmasked", role="control", baseline=BASE)
    rows: list[Row] = []
    for run, prefix, replies in ((base, "occluded", raw), (unmasked, "transparent", files["transparent"])):
        for name in judged | replies:
            verdicts = judged.get(name, {})
            if name in replies or f"{prefix}_response" in verdicts or _scores(verdicts, prefix):
                rows.append(_row(name, run, prefix, verdicts, replies.get(name, {})))
    return parsed(rows, reports)


def _read_files(source: Source) -> tuple[dict[str, dict[str, Record]], list[Report]]:
    """The records of each kind of file, by id. A bad file leaves the others standing."""
    files: dict[str, dict[str, Record]] = {kind: {} for kind in _KINDS}
    reports: list[Report] = []
    for path in source.files:
        try:
            records, problems = load_records(path)
        except BadFile as error:
            reports.append(Report(str(path), "failed", message=str(error)))
            continue
        by_id = {name.strip(): record for record in records if (name := text_of(record.get("id")))}
        if lost := len(records) - len(by_id):
            problems.append(f"{count(lost, 'row')} had no id or repeated one; the later row counts")
        if path == source.path and _kind(path) != "judged":
            problems.append("no judged file lies beside it, so its replies are unscored")
        files[_kind(path)] |= by_id
        reports.append(report(path, len(records), _KINDS[_kind(path)], problems))
    return files, reports


def _scores(judged: Record, prefix: str) -> dict[tuple[str, str], float | None]:
    verdicts = judged.get(f"{prefix}_correct")
    if not isinstance(verdicts, dict):
        verdicts = {} if verdicts is None else {"": verdicts}
    return {("correct", judge): float(each) if each in (0, 1) else None for judge, each in verdicts.items()}


def _row(name: str, run: RunInfo, prefix: str, judged: Record, raw: Record) -> Row:
    turns = [Step("reply", label, text) for key, label in _TURNS.items() if (text := text_of(raw.get(key)))]
    reply = turns[-1].text if turns else "" if raw else None
    if (graded := f"{prefix}_response") in judged:
        reply = text_of(judged[graded]) or ""
    return Row(
        name,
        run,
        reply=reply,
        steps=turns if len(turns) > 1 else (),
        scores=_scores(judged, prefix),
        reference=(text_of((raw | judged).get("ground_truth")) or "").strip() or None,
    )
