"""The files of one model and data set: predictions, their judged twins, and summaries."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...embedded import Embedded
from ...names import VERDICTS
from ...source import BadFile, Report, Source
from .files import SUFFIXES, Name, embeds_pictures, name_of
from .sheets import Sheet, read_sheet

_Members = list[tuple[Name, Path]]


def claim(files: Sequence[Path]) -> Iterator[Source]:
    families: dict[tuple[Path, str, str], _Members] = defaultdict(list)
    for path in sorted(files, key=lambda path: len(path.stem)):
        name = name_of(path) if path.suffix.lower() in SUFFIXES else None
        if name:
            families[path.parent, name.model, name.dataset].append((name, path))
        elif embeds_pictures(path):
            yield Source((path,))
    for members in families.values():
        members.sort(key=lambda member: (len(member[0].suffix), SUFFIXES.index(member[1].suffix.lower())))
    # A judge whose name is not known reads as the end of the data set's.
    for folder, model, dataset in list(families):
        homes = [key for key in families if key[:2] == (folder, model) and dataset.startswith(f"{key[2]}_")]
        if homes and _judges(families[folder, model, dataset][0][1], families[homes[-1]][0][1]):
            families[homes[-1]] += families.pop((folder, model, dataset))
    for members in families.values():
        name, path = members[0]
        if name.date or embeds_pictures(path) or _holds_predictions(path):
            yield Source(tuple(path for _, path in members))


def _peek(path: Path) -> Sheet:
    with contextlib.suppress(BadFile, OSError):
        return read_sheet(path, Embedded())
    return Sheet(path, [])


def _judges(path: Path, other: Path) -> bool:
    """Whether one file holds verdicts on the other's predictions."""
    sheet = _peek(path)
    if not any(sheet.has("prediction", name) for name in ("hit", "score", "res", "correct")):
        return False
    own, theirs = (
        {(each.get("index"), each.get("question"), each.get("prediction")) for each in table.records}
        for table in (sheet, _peek(other))
    )
    return len(own & theirs) >= 0.9 * len(own)


def _holds_predictions(path: Path) -> bool:
    """Outside a dated folder, a name alone could be anyone's."""
    if path.suffix.lower() not in (".xlsx", ".tsv"):
        return False
    sheet = _peek(path)
    return sheet.has("index", "question", "prediction") and not any(sheet.has(n) for n in VERDICTS if n != "hit")


@dataclass
class Family:
    name: Name
    embedded: Embedded = field(default_factory=Embedded)
    tables: list[Sheet] = field(default_factory=list)  # the least judged first
    summaries: list[Sheet] = field(default_factory=list)
    reports: dict[Path, Report] = field(default_factory=dict)  # as each file stands unless it is used

    def judge(self, sheet: Sheet) -> str:
        return self.name.of_twin(sheet.path).judge

    def summary_of(self, sheet: Sheet, alone: bool) -> Sheet | None:
        """That of its judge. One that names no judge could be any judge's, so the sheet must be `alone`."""
        judges = [self.judge(sheet), *([""] if alone else [])]
        summary = next((each for judge in judges for each in self.summaries if self.judge(each) == judge), None)
        if summary:
            message = f"The summary of {sheet.path.name}."
            self.reports[summary.path] = Report(str(summary.path), "loaded", message=message)
        return summary

    def unused(self, used: Sequence[Sheet]) -> list[Report]:
        return [each for path, each in self.reports.items() if all(path != sheet.path for sheet in used)]


def read_family(source: Source) -> Family:
    family = Family(name_of(source.path) or Name(source.path.stem, "", "", None))
    for path in source.files:
        try:
            sheet = read_sheet(path, family.embedded)
        except BadFile as error:
            family.reports[path] = Report(str(path), "failed", message=str(error))
            continue
        if "_vanilla_" in family.judge(sheet):
            message = "It scores rotations one by one; the circular verdicts are read in its place."
        elif sheet.has("index", "prediction") or sheet.pictures:
            family.tables.append(sheet)
            message = "Its judged twin is read in its place."
        else:
            family.summaries.append(sheet)
            message = "A summary: it has no row for each item."
        family.reports[path] = Report(str(path), "skipped", message=message)
    return family
