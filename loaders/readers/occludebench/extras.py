"""Files that say more about the annotated items: where the cue is, lexical metrics, and fills that failed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ....data.catalog import Shape
from ....data.outlines import CUE
from ....data.wording import listing
from ...finding import head
from ...frames import read_frame
from ...names import normal
from ...rows import Row
from ...source import BadFile
from ...values import as_id, as_label, as_number, is_numeric
from .conditions import FORWARD, HIGHLIGHT, MAPPING, crop_variant
from .records import Loaded, Record, fields_of, id_of, loaded, trimmed

_LEXICAL = "answer_lexical_metrics.csv"
_METRICS = ("zipf", "concreteness", "pct_known", "valence_neutrality", "word_len", "syllables", "n_tokens", "oov_rate")
_NOT_METRICS = ("id", "group", "physical", "answer", "ground_truth")


def cue_shapes(box: Any) -> list[Shape]:
    """From x, y, w and h, named or in that order; none if that is not what it holds."""
    numbers = [box.get(key) for key in "xywh"] if isinstance(box, dict) else box
    if not isinstance(numbers, list) or len(numbers) != 4 or not all(type(each) in (int, float) for each in numbers):
        return []
    x, y, w, h = (float(each or 0) for each in numbers)
    return [Shape.box(CUE, x, y, x + w, y + h)]


def mark_cues(row: Row, cues: Iterable[Shape]) -> None:
    """On every picture that has the photo's geometry, which are those with outlines."""
    cues = list(cues)
    row.shapes = {variant: list(dict.fromkeys([*shapes, *cues])) for variant, shapes in row.shapes.items()}


def _crop(row: Row, record: Record, folder: Path) -> None:
    mark_cues(row, cue_shapes(record.get("crop_box")))
    if file := trimmed(record.get("crop_file")):
        row.pictures = {**row.pictures, crop_variant(file): str(folder / file)}


def _regions(variant: str, pictures: str, box: str) -> Callable[[Row, Record, Path], None]:
    def add(row: Row, record: Record, folder: Path) -> None:
        if not any(shape.label == CUE for shapes in row.shapes.values() for shape in shapes):
            mark_cues(row, cue_shapes(record.get(box)))
        if record.get("status", "auto") == "auto":
            row.pictures = {**row.pictures, variant: str(folder / pictures / f"{row.item}.png")}
        else:
            row.details = {**row.details, f"left out of {variant}": trimmed(record.get("reason") or record["status"])}

    return add


def _retry(row: Row, record: Record, _: Path) -> None:
    if record.get("status") == "failed":
        cause = trimmed(record.get("error") or record.get("finish_reason")) or "no cause given"
        row.details = {**row.details, f"no fill by {record.get('provider')}": cause}


def _lexical(row: Row, record: Record, _: Path) -> None:
    row.facets = {**row.facets, **{name: value for name, value in record.items() if name not in _NOT_METRICS}}


def _load_lexical(path: Path) -> tuple[list[Record], list[str]]:
    frame = read_frame(path)
    columns = {normal(key[-1]): cells for key, cells in frame.columns.items()}
    if "id" not in columns:
        raise BadFile(path, "Expected a column named id.")
    further = [name for name in columns if name not in (*_METRICS, *_NOT_METRICS) and is_numeric(columns[name])]
    values = {name: as_number(columns[name]).to_pylist() for name in (*_METRICS, *further) if name in columns}
    unread = [name for name in values if as_number(columns[name]).null_count > as_label(columns[name]).null_count]
    problems = [*frame.problems, *[f"cells that are not numbers left blank, in {listing(unread)}"] * bool(unread)]
    if "answer" in columns:
        values["ground_truth"] = as_label(columns["answer"]).to_pylist()
    values["id"] = as_id(columns["id"]).to_pylist()
    return [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)], problems


@dataclass(frozen=True)
class Extra:
    about: str
    fields: tuple[str, ...]
    add: Callable[[Row, Record, Path], None]
    key: str | None = None  # what tells apart the rows of one item


# In the order they are read: the crops give every cue, the others only one.
EXTRAS = {
    "crop_meta.json": Extra("Cue crops.", ("crop_box", "crop_file"), _crop, "crop_file"),
    "regions_highlight.json": Extra(
        "Highlighted cues.", ("original_file", "box"), _regions(HIGHLIGHT, "annotated_highlight", "box")
    ),
    "regions_reverse.json": Extra(
        "Answer key of stage 3.", ("correct_letter",), _regions(MAPPING, "annotated_reverse", "shadow_box")
    ),
    "regions.json": Extra(
        "Answer key of stage 3, forward.", ("correct_letter", "boxes"), _regions(FORWARD, "annotated", "correct_box")
    ),
    "retry_outcomes.json": Extra("Retried fills.", ("provider", "status", "ground_truth"), _retry, "provider"),
    _LEXICAL: Extra("Lexical metrics of the reference answers.", (), _lexical),
}


def is_extra(path: Path) -> bool:
    if path.name == _LEXICAL:
        return b"zipf" in head(path, 4096).replace(b"\0", b"").lower()
    return path.name in EXTRAS and {"id", *EXTRAS[path.name].fields} <= fields_of(path)


def load_extra(path: Path) -> Loaded:
    extra = EXTRAS[path.name]
    if path.name == _LEXICAL:
        return loaded(path, extra.about, load=_load_lexical)
    return loaded(path, extra.about, lambda record: id_of(record) and f"{id_of(record)} {record.get(extra.key or '')}")
