"""Between the names in a reviews file and the numbers of a loaded study, both ways.

The names of benchmarks and runs depend on which folder was opened, so a review finds its run by its result file first.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from ...data.catalog import Run, Step
from ...data.review_log import Record, Subject, fingerprint
from ...data.reviews import relative
from ...data.schema import PART_SHIFT
from ...data.study import Study

REPLY_CHANGED, REFERENCE_CHANGED = "The reply has changed", "The reference has changed"
NO_RUN, NO_REPLY, NO_ITEM = "Its results are gone", "The reply is gone", "The item is gone"
NO_METRIC, OTHER_FOLDER = "Its metric is gone", "It was made on results of the same name in another folder"


@dataclass(frozen=True)
class Placed:
    """A record, and what it is about in this study. One with a `stale` cause applies to nothing."""

    file: Path
    record: Record
    benchmark: str | None = None
    run: int | None = None
    item: int | None = None
    response: int | None = None
    stale: str = ""


def _rows(study: Study, query: str, **values: Any) -> list[Any]:
    with study.execute(query, values) as cursor:
        return cursor.fetchall()


def _runs_by_file(study: Study) -> dict[Path, list[Run]]:
    def find() -> dict[Path, list[Run]]:
        sources, found = study.catalog.sources, defaultdict[Path, list[Run]](list)
        for run, part in _rows(study, f"SELECT DISTINCT run, response >> {PART_SHIFT} FROM responses ORDER BY ALL"):
            found[Path(sources[part])].append(study.runs[run])
        return dict(found)

    return study.lasting.get("runs by file", find)


def _texts(study: Study, responses: Iterable[int]) -> dict[int, str]:
    """The fingerprints of at least these replies."""
    known: dict[int, str] = study.lasting.get("fingerprints", dict)
    for response, texts in study.replies({each for each in responses if each not in known}).items():
        steps = [] if texts["reply"] else msgspec.json.decode(texts["steps"] or "[]", type=list[Step])
        acted = "\n".join(f"{step.name} {step.text}" for step in steps)
        known[response] = fingerprint(texts["reply"] or acted or texts["answer"] or "")
    return known


def reference_print(reference: str | None) -> str | None:
    return fingerprint(reference.lower()) if reference else None


def _benchmark_files(study: Study, benchmark: str) -> list[Path]:
    return [file for file, runs in _runs_by_file(study).items() if any(run.benchmark == benchmark for run in runs)]


def home_of(study: Study, benchmark: str) -> Path:
    """The file that takes reviews of this benchmark's items."""
    return study.reviews.home(_benchmark_files(study, benchmark)[0])


def item_subject(study: Study, item: int) -> tuple[Path, Subject]:
    """The file to write to, and the name there."""
    query = "SELECT benchmark, id, reference FROM items JOIN questions USING (item) WHERE item = $item"
    ((benchmark, name, reference),) = _rows(study, query, item=item)
    file = home_of(study, benchmark)
    first, *others = (relative(source, file) for source in _benchmark_files(study, benchmark))
    return file, Subject(benchmark, name, reference_print(reference), first, tuple(filter(None, others)))


def reply_subjects(study: Study, responses: Sequence[int]) -> list[tuple[Path, Subject]]:
    query = """
        SELECT response, run, id, reference, repeat, rater
        FROM responses JOIN items USING (item) JOIN questions USING (item)
        WHERE response IN (SELECT unnest($responses::BIGINT[]))"""
    texts, sources = _texts(study, responses), study.catalog.sources
    subjects: dict[int, tuple[Path, Subject]] = {}
    for response, number, name, reference, repeat, rater in _rows(study, query, responses=list(responses)):
        run, source = study.runs[number], Path(sources[response >> PART_SHIFT])
        file = study.reviews.home(source)
        item = (run.benchmark, name, reference_print(reference), relative(source, file))
        subjects[response] = file, Subject(*item, (), run.model, run.condition, repeat, rater, texts[response])
    return [subjects[response] for response in responses]


def place(study: Study, records: Sequence[tuple[Path, Record]]) -> list[Placed]:
    """In the same order. Records about results that exist but are not open are left out."""
    owners: dict[object, Run | str | None] = {}
    owned: list[tuple[Path, Record, Subject, Run | str]] = []
    for file, record in records:
        if on := record.on:
            key = (file, on.file, on.others, on.benchmark, on.model, on.condition)
            if key not in owners:
                owners[key] = _owner(study, file, on)
            if owner := owners[key]:
                owned.append((file, record, on, owner))

    query = """
        SELECT benchmark, id, item, reference FROM items JOIN questions USING (item)
        WHERE id IN (SELECT unnest($ids::VARCHAR[]))"""
    ids = list({on.item for _, _, on, _ in owned})
    items = {(row[0], row[1]): (row[2], reference_print(row[3])) for row in _rows(study, query, ids=ids)}
    query = """
        SELECT run, id, repeat, rater, response FROM responses JOIN items USING (item)
        WHERE (run, id) IN (SELECT unnest($runs::INTEGER[]), unnest($ids::VARCHAR[]))"""
    asked = {(owner.run, on.item) for _, _, on, owner in owned if isinstance(owner, Run) and on.text}
    replies = defaultdict[object, dict[int | None, int]](dict)
    for *key, rater, response in _rows(study, query, runs=[run for run, _ in asked], ids=[name for _, name in asked]):
        replies[tuple(key)][rater] = response
    texts = _texts(study, (response for raters in replies.values() for response in raters.values()))

    def placed(file: Path, record: Record, on: Subject, owner: Run | str) -> Placed:
        if isinstance(owner, str):
            return Placed(file, record, stale=owner)
        item, reference = items.get((owner.benchmark, on.item), (None, None))
        where = (file, record, owner.benchmark, owner.run if on.text else None, item)
        raters = replies.get((owner.run, on.item, on.repeat), {})
        if item is None or (on.text and not raters):
            return Placed(*where, stale=NO_REPLY if on.text else NO_ITEM)
        # A draw says only that the reply was picked, which a new reference does not change.
        if on.reference and reference and on.reference != reference and record.kind != "draw":
            return Placed(*where, stale=REFERENCE_CHANGED)
        if not on.text:
            return Placed(*where)
        if record.metric is not None and record.metric not in owner.metrics:
            return Placed(*where, stale=NO_METRIC)
        same = {rater: response for rater, response in raters.items() if texts[response] == on.text}
        # Raters' numbers shift when more people are added, so a text that only one of them wrote is enough.
        response = next(iter(same.values())) if len(same) == 1 else same.get(on.rater)
        return Placed(*where, response, stale=REPLY_CHANGED if response is None else "")

    return [placed(*each) for each in owned]


def _told_apart(runs: list[Run], on: Subject, *fields: str) -> list[Run]:
    """Of one file's runs. A name counts only if they differ in it: another may come from the folder that was opened."""
    telling = [field for field in fields if len({getattr(run, field) for run in runs}) > 1]
    return [run for run in runs if all(getattr(run, field) == getattr(on, field) for field in telling)]


def _owner(study: Study, file: Path, on: Subject) -> Run | str | None:
    """The run (for an item, any run of its benchmark); else why it is stale; else None, as it is not our business."""
    by_file, reviews = _runs_by_file(study), study.reviews
    source, *others = (Path(os.path.normpath(file.parent / name)) if name else None for name in (on.file, *on.others))
    runs = next((by_file[path] for path in (source, *others) if path in by_file and path), [])
    runs = _told_apart(runs, on, "benchmark")
    if runs := _told_apart(runs, on, "model", "condition") if on.text else runs:
        return runs[0]

    # The result file was moved, or is not open. A reviews file speaks by name only for the results below it.
    anywhere = file == reviews.elsewhere
    inside = not on.text or any(file.is_relative_to(root) for root in reviews.roots)
    namesakes = [
        (path, run)
        for path in by_file
        if anywhere or (inside and path.is_relative_to(file.parent))
        for run in by_file[path]
        if run.benchmark == on.benchmark and (not on.text or (run.model, run.condition) == (on.model, on.condition))
    ]
    gone = source is None or source in by_file or not source.exists()
    for path, run in namesakes:
        # While its own file exists, the results in another folder are other results, whatever their names.
        # But an item belongs to the whole benchmark, of which the open runs may be a few.
        beside = source and path.parent == source.parent
        if gone or beside or not (on.text or anywhere) or study.simulated(run.benchmark):
            return run
    if anywhere and not gone and (namesakes or any(source and path.name == source.name for path in by_file)):
        return OTHER_FOLDER
    opened = anywhere or (source is not None and any(source.is_relative_to(root) for root in reviews.roots))
    return NO_RUN if opened and gone else None
