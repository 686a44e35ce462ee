"""OccludeBench's people: judged answers, converted answers, and the survey export that gives their order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from ...data.catalog import HUMANS
from ...data.wording import count
from ..finding import head
from ..frames.json_files import load_records
from ..rows import Row, parsed
from ..source import BadFile, Parsed, Report, RunInfo, Source, report, skipped
from ..values import number_of, text_of
from .occludebench.records import Record, Scores, scores_of, trimmed

Key = tuple[str, str]  # rater, image

_KINDS = {
    "judged": "People's answers. Verdicts are the judges'; the stored consensus is not used.",
    "converted": "People's answers, before judging.",
    "export": "The order in which people saw the pictures.",
}
_NAMES = {
    "judged": re.compile(r"human_prolific_judged_results.*\.(?i:json)"),
    "converted": re.compile(r"human_prolific_results.*\.(?i:json)"),
    "export": re.compile(r"occlusion_prolific_.+\.(?i:json)"),
}
_PEOPLE = RunInfo(HUMANS, pooled=True)


def _kind(path: Path) -> str | None:
    """By its name; a file that was renamed, by its fields."""
    if named := next((kind for kind, name in _NAMES.items() if name.fullmatch(path.name)), None):
        return named
    start = head(path, 1 << 13) if path.suffix.lower() == ".json" else b""
    if not all(field in start for field in (b'"prolific_pid"', b'"image_id"', b'"is_physical"')):
        return None
    return "judged" if b'correct"' in start else "converted"


def claim(files: Sequence[Path]) -> Iterable[Source]:
    kinds = {path: kind for path in files if (kind := _kind(path))}
    exports = [path for path, kind in kinds.items() if kind == "export"]
    folders: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(kinds.keys() - exports, key=lambda path: (kinds[path] != "judged", path)):
        folders[path.parent].append(path)
    for folder, answers in folders.items():
        near = [path for path in exports if path.parent in (folder, folder.parent, folder.parent / "data")]
        exports = [path for path in exports if path not in near]
        yield Source((*answers, *near))
    yield from (Source((path,)) for path in exports)


def read(source: Source) -> Parsed:
    if _kind(source.path) == "export":
        return skipped(source, "A survey export with no file of people's answers beside it.")
    records: dict[str, list[Record]] = {kind: [] for kind in _KINDS}
    reports: list[Report] = []
    for path in source.files:
        kind = _kind(path) or "judged"
        try:
            own, problems = load_records(path)
        except BadFile as error:
            reports.append(Report(str(path), "failed", message=str(error)))
            continue
        records[kind] += own
        reports.append(report(path, len(own), _KINDS[kind], [*problems, *_problems(kind, own, path == source.path)]))
    answers = _by_key(records["converted"]) | _by_key(records["judged"])
    order = _presentation_order(records["export"])
    if records["export"] and (unplaced := len(answers.keys() - order.keys())):
        first = reports[0]
        lacking = f"The survey export gives no order for {count(unplaced, 'answer')}."
        reports[0] = Report(first.path, first.status, first.rows, f"{first.message} {lacking}")
    return parsed([_row(key, record, order.get(key)) for key, record in answers.items()], reports)


def _key(record: Record) -> Key:
    """The field `id` names the answer and holds the rater's id, so it is never read."""
    return trimmed(record.get("prolific_pid")) or "", trimmed(record.get("image_id")) or ""


def _by_key(records: Iterable[Record]) -> dict[Key, Record]:
    return {key: record for record in records if all(key := _key(record))}


def _problems(kind: str, records: Sequence[Record], main: bool) -> list[str]:
    if kind == "export":
        return []
    problems: list[str] = []
    named = sum(all(_key(record)) for record in records)
    if named < len(records):
        problems.append(f"{count(len(records) - named, 'row')} with no prolific_pid or image_id left out")
    if again := named - len(_by_key(records)):
        problems.append(f"{count(again, 'answer')} replaced by a later one of the same rater to the same image")
    if kind == "converted" and main:
        problems.append("no judged file lies beside it, so its answers are unscored")
    if bare := sum(record.get("consensus_correct") is not None and not _scores(record) for record in records):
        problems.append(f"{count(bare, 'answer')} with a consensus but no judge's verdict left unscored")
    return problems


def _presentation_order(export: Sequence[Record]) -> dict[Key, int]:
    """Numbered on every row of the export, so an answer that was dropped later still takes up its place.

    A rater with a time that cannot be read gets no order, as any of their places could be off.
    """
    rows = pd.DataFrame([_key(record) for record in export], columns=["rater", "image"])
    stamps = pd.Series([record.get("timestamp") for record in export], dtype=object)
    numbers = pd.Series(pd.to_numeric(stamps, errors="coerce"))
    times = pd.to_datetime(stamps.where(numbers.isna()), errors="coerce", utc=True, format="mixed")
    rows["time"] = numbers if times.isna().all() else times
    rows = rows[~rows["rater"].isin(rows.loc[rows["time"].isna(), "rater"])].sort_values("time", kind="stable")
    places = rows.groupby("rater").cumcount() + 1
    return dict(zip(zip(rows["rater"], rows["image"], strict=True), places.tolist(), strict=True))


def _scores(record: Record) -> Scores:
    return scores_of(record.get("correct", record.get("occluded_correct")))


def _row(key: Key, record: Record, order: int | None) -> Row:
    milliseconds = number_of(str(record.get("response_time_ms")))
    return Row(
        key[1],
        _PEOPLE,
        rater=key[0],
        reply=text_of(record.get("response")) or "",
        scores=_scores(record),
        measures={"order": order, "seconds": milliseconds and milliseconds / 1000},
        reference=trimmed(record.get("ground_truth")),
    )
