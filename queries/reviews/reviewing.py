"""Making reviews. Each is on the disk when its function returns."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from ...data.review_log import Kind
from ...data.study import Study
from .reviewed import metric_read, reviewed
from .subjects import OTHER_FOLDER, Placed, item_subject, reply_subjects

_OF_AUDITS = ("draw", "label")


def _about_reply(study: Study, response: int, kind: Kind, value: str, metric: str | None = None) -> None:
    ((file, subject),) = reply_subjects(study, [response])
    if kind in ("verdict", "label"):
        run = study.sql("SELECT run FROM responses WHERE response = $response", response=response)["run"].item()
        metric = metric_read(study.runs[run], metric)
    study.reviews.add(file, {"kind": kind, "value": value, "on": subject, "metric": metric})


def set_verdict(study: Study, response: int, value: Literal["right", "wrong", ""], metric: str | None = None) -> None:
    """With "", the stored verdict stands again."""
    _about_reply(study, response, "verdict", value, metric)


def set_label(
    study: Study, response: int, value: Literal["right", "wrong", "unsure"], metric: str | None = None
) -> None:
    _about_reply(study, response, "label", value, metric)


def set_tag(study: Study, response: int, tag: str, on: bool = True) -> None:
    """A tag that differs from one in use only by letter case or spacing is that one."""
    if tag := " ".join(tag.split()):
        known = {name.casefold(): name for _, name in reviewed(study).tags}
        _about_reply(study, response, "tag" if on else "untag", known.get(tag.casefold(), tag) if on else tag)


def set_note(study: Study, response: int, note: str) -> None:
    _about_reply(study, response, "note", note.strip())


def set_excluded(study: Study, item: int, excluded: bool = True) -> None:
    file, subject = item_subject(study, item)
    study.reviews.add(file, {"kind": "exclude", "value": "yes" * excluded, "on": subject})


def last_review(study: Study, item: int) -> Placed | None:
    """What Undo takes back in Browse."""
    own = (each for each in reversed(reviewed(study).history) if each.item == item and not each.stale)
    return next((each for each in own if each.record.kind not in _OF_AUDITS), None)


def last_label(study: Study, runs: Iterable[int]) -> Placed | None:
    wanted = set(runs)
    own = (each for each in reversed(reviewed(study).history) if each.run in wanted and not each.stale)
    return next((each for each in own if each.record.kind == "label"), None)


def undo(study: Study, *reviews: Placed | None) -> None:
    """An undo stands beside its record, unless that file is one that is only read."""
    by_file: dict[Path, list[dict[str, str]]] = {}
    for each in filter(None, reviews):
        entry = {"kind": "undo", "value": each.record.id}
        by_file.setdefault(study.reviews.elsewhere or each.file, []).append(entry)
    for file, entries in by_file.items():
        study.reviews.add(file, *entries)


def discard_stale(study: Study, benchmark: str) -> None:
    stale = (each for each in reviewed(study).history if each.stale and each.benchmark in (None, benchmark))
    undo(study, *(each for each in stale if each.record.kind != "draw" and each.stale != OTHER_FOLDER))
