"""What all of OccludeBench's files share: a list of records with ids, and verdicts by judge."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....data.wording import count, listing
from ...finding import head
from ...frames.json_files import load_records
from ...source import BadFile, Report, report
from ...values import text_of, verdict_of

Record = dict[str, Any]
Scores = dict[tuple[str, str], float | None]


def fields_of(path: Path) -> set[str]:
    """The keys, at any depth, in the first bytes of a JSON file."""
    start = head(path)
    return set(re.findall(r'"(\w+)"\s*:', start.decode(json.detect_encoding(start), "replace")))


def model_of(stem: str) -> str:
    """The scripts write Qwen's name with and without its deployment's suffix."""
    return stem.removesuffix("-6dd00d41")


def trimmed(value: Any) -> str | None:
    return (text_of(value) or "").strip() or None


def id_of(record: Record) -> str | None:
    return trimmed(record.get("id"))


def scores_of(verdicts: Any) -> Scores:
    """From an object of judges, or from one bare verdict."""
    if not isinstance(verdicts, dict):
        verdicts = {} if verdicts is None else {"": verdicts}
    return {("correct", judge): verdict_of(each) for judge, each in verdicts.items()}


@dataclass
class Loaded:
    """One file's records by key, and what to tell the user about it."""

    path: Path
    about: str
    records: dict[str, Record] = field(default_factory=dict)
    rows: int = 0
    problems: list[str] = field(default_factory=list)
    error: str | None = None

    def flag(self, names: Iterable[str], what: str) -> None:
        """Warn of some of its rows, if there are any. `what` completes "3 rows ..."."""
        if names := list(names):
            self.problems.append(f"{count(len(names), 'row')} {what} ({listing(names)})")

    def report(self) -> Report:
        if self.error:
            return Report(str(self.path), "failed", message=self.error)
        return report(self.path, self.rows, self.about, self.problems)


def loaded(
    path: Path,
    about: str,
    key: Callable[[Record], str | None] = id_of,
    load: Callable[[Path], tuple[list[Record], list[str]]] = load_records,
) -> Loaded:
    """A bad file has no records, and leaves those that are read with it standing."""
    try:
        records, problems = load(path)
    except BadFile as error:
        return Loaded(path, about, error=str(error))
    by_key = {name: record for record in records if (name := key(record))}
    if lost := len(records) - len(by_key):
        problems.append(f"{count(lost, 'row')} had no id or repeated one; the later row counts")
    return Loaded(path, about, by_key, len(records), problems)


def merged(files: Iterable[Loaded]) -> dict[str, Record]:
    """Files of one kind and one model, as under the two spellings of a name."""
    records: dict[str, Record] = {}
    for file in files:
        differing = (name for name, record in file.records.items() if records.get(name, record) != record)
        file.flag(differing, "replaced other rows of the same ids in this model's other file")
        records |= file.records
    return records


def check_verdicts(main: Loaded, graded: Mapping[str, Any], replies: Mapping[str, Any]) -> None:
    """Judges never redo a verdict, so one can outlive the reply that it was given for."""
    stale = (name for name, text in graded.items() if name in replies and trimmed(text) != trimmed(replies[name]))
    main.flag(stale, "judged on another text than the raw file now holds, so the verdict may be stale")
    main.flag((name for name in replies if name not in graded), "of the raw file not judged, and so unscored")
