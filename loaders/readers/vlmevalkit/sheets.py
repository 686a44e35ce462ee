"""A VLMEvalKit table, as records of text."""

import csv
import re
import string
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from ....data.wording import count
from ...arrow import pc
from ...embedded import Embedded, picture_columns
from ...frames import read_frame
from ...frames.frame import Frame, from_records
from ...frames.json_files import load
from ...harness.columns import Columns, described_in, texts
from ...harness.rules import lettered
from ...rows import SEVERAL, column
from ...source import BadFile
from ...values import as_text, list_in
from .files import embeds_pictures

Record = dict[str, str | None]

_OF_THE_REPLY = re.compile(r"prediction|hit|log.*|res|extract.*|score|eval_.*|verifier_.*|thinking|comment|[A-Z]")
_LONGEST_INDEX = 64  # a shorter cell than this is no picture, but the index of the row that has it


@dataclass(frozen=True)
class Sheet:
    path: Path
    records: list[Record]
    problems: list[str] = field(default_factory=list)
    pictures: dict[str, list[str | None]] = field(default_factory=dict)  # embedded ones, by index

    def has(self, *names: str) -> bool:
        return bool(self.records) and all(name in self.records[0] for name in names)

    def cells(self, name: str) -> list[str | None]:
        return [record.get(name) for record in self.records]


def read_sheet(path: Path, embedded: Embedded) -> Sheet:
    if embeds_pictures(path):
        return _with_pictures(path, embedded)
    frame = read_frame(path)
    if not frame.size and path.suffix.lower() == ".json" and isinstance(totals := load(path)[0], dict):
        frame = from_records([{name: each for name, each in totals.items() if type(each) in (int, float)}])
    # A workbook escapes a carriage return.
    columns = {
        ".".join(key): pc.replace_substring(as_text(each), "_x000D_", "\r") for key, each in frame.columns.items()
    }
    records, problems = pa.table(columns).to_pylist(), list(frame.problems)
    if "prediction" in columns and len(asked := [each for each in records if _is_item(each)]) < len(records):
        problems.append(f"{count(len(records) - len(asked), 'row')} with no question and no prediction left out")
        records = asked
    return Sheet(path, records, problems)


def _is_item(record: Record) -> bool:
    """A row of totals that someone added is none."""
    return any(record.get(name) for name in ("prediction", "question", "answer")) or "question" not in record


def _with_pictures(path: Path, embedded: Embedded) -> Sheet:
    """Row by row, since these files run to gigabytes."""
    csv.field_size_limit(2**31 - 1)
    records: list[Record] = []
    pictures: dict[str, list[str | None]] = {}
    borrowed: dict[str, str] = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", strict=True)
        try:
            for row in rows:
                index, image = row["index"], row.pop("image") or ""
                if image.startswith("["):
                    pictures[index] = [embedded.add(each) for each in re.findall(r"[\w+/=]{16,}", image)]
                elif len(image) > _LONGEST_INDEX:
                    pictures[index] = [embedded.add(image)]
                else:
                    borrowed[index] = image
                if index:
                    records.append({name: text or None for name, text in row.items() if name})
        except csv.Error as error:
            raise BadFile(path, f"Line {rows.line_num}: a quotation mark is not closed or not doubled.") from error
    pictures |= {index: pictures.get(other, []) for index, other in borrowed.items()}
    return Sheet(path, records, embedded.problems(), pictures)


def item_columns(sheet: Sheet, dataset: str) -> Columns:
    frame = from_records(sheet.records)
    own = {key: cells for key, cells in frame.columns.items() if not _OF_THE_REPLY.fullmatch(key[0])}
    if sheet.pictures:
        own.pop(("image_path",), None)
    columns = described_in(sheet.path, Frame(own, frame.size))
    columns["item"] = texts(sheet.cells("index"))
    if sheet.has("A", "B"):
        options = [lettered(record) for record in sheet.records]
        columns["options"] = pa.array([_in_place(each) for each in options], pa.list_(pa.string()))
    if sheet.has("answer"):
        columns["reference"] = texts([_reference(text) for text in sheet.cells("answer")])
    if sheet.has("category", "image_path") and dataset == "MME":  # file names start again in each category
        columns["cluster"] = texts([f"{each['category']}/{each['image_path']}" for each in sheet.records])
    if sheet.has("qid") and dataset.startswith("DynaMath"):  # the variants of one question
        columns["cluster"] = texts(sheet.cells("qid"))
    if sheet.has("category") and "POPE" in dataset:  # a question that is in several of its splits stands once
        columns[column("facet", "category")] = pc.replace_substring(texts(sheet.cells("category")), ",", SEVERAL)
    return columns | picture_columns([sheet.pictures.get(index or "", []) for index in sheet.cells("index")])


def _in_place(options: dict[str, str]) -> list[str] | None:
    """An option that reads "None" or "NA" is blank in the workbook; those after it keep their letters."""
    letters = string.ascii_uppercase[: string.ascii_uppercase.index(max(options)) + 1] if options else ""
    return [options.get(letter, "") for letter in letters] or None


def _reference(text: str | None) -> str | None:
    return "\n".join(list_in(text) or [text]) if text and text.startswith(("['", '["')) else text
