"""OccludeBench's items: annotations.json, as the code uses it or as released, and the category workbook.

The files of extras.py lie all over a checkout. They are read with its annotations, as one item table.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from ....data.catalog import Shape
from ...arrow import pc
from ...frames.grids import from_grid, header_row
from ...frames.workbooks import sheet_grids
from ...names import normal
from ...rows import Row, parsed
from ...source import BadFile, Parsed, Source, report
from ...values import as_id, as_label, one_spelling
from .conditions import BLUE, CROP, CUE_REMOVED, MAPPING, MASKS, SEEING, UNMASKED, crop_variant, own_pictures
from .extras import EXTRAS, cue_shapes, is_extra, load_extra, mark_cues
from .records import Loaded, Record, fields_of, id_of, loaded, trimmed

# The workbook's fine labels, under the released names of the categories that the paper merges them into.
_CATEGORIES = {
    "mirror/glass": "specular reflection",
    "other reflection": "specular reflection",
    "phone": "specular reflection",
    "water": "diffuse reflection",
    "machinery/technology": "technology",
    "sports/activity": "activities",
    "symbol": "culture",
}
_FINE = {*_CATEGORIES, "shadow", "household", "culture", "nature"}
_ANNOTATIONS = "annotations.json"
# The release names a variant by its folder.
_RELEASED = {
    "occluded": "occluded",
    "original": "original",
    "box_sensitivity": BLUE,
    "seeing_failure": SEEING,
    "stage2_zoomed_recognition": CROP,
    "stage3_source_mapping": MAPPING,
}
_MISFIT = ("pic0360", "occluded")  # the dataset card says that the coordinates do not fit this picture
_OUTLINED = ("occluded", "original", UNMASKED, BLUE, CUE_REMOVED)


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx" and path.name.lower().replace("_", " ").startswith("image categories")


def _is_annotations(path: Path) -> bool:
    fields = fields_of(path) if path.name == _ANNOTATIONS else set()
    return "id" in fields and ("occluders" in fields or {"original_file", "annotations"} <= fields)


def reads(path: Path) -> bool:
    return path.name == _ANNOTATIONS or path.name in EXTRAS or _is_workbook(path)


def claim(files: Sequence[Path]) -> Iterator[Source]:
    tables = [path for path in files if _is_annotations(path)]
    copies = [path for path in tables if path.parent.name in MASKS]
    sources = {path: [path] for path in tables if path not in copies}
    only = list(sources) if len(sources) == 1 else []
    for path in [*copies, *(path for name in EXTRAS for path in files if path.name == name and is_extra(path))]:
        # The root of a checkout is two folders above its annotations.
        near = [main for main in sources if _shared(main, path) >= len(main.parts) - 3] or only
        sources.setdefault(max(near, key=lambda main: _shared(main, path), default=path), []).append(path)
    yield from (Source(tuple(paths)) for paths in sources.values())
    yield from (Source((path,)) for path in files if _is_workbook(path))


def _shared(a: Path, b: Path) -> int:
    return len(Path(os.path.commonpath([a, b])).parts)


def read(source: Source) -> Parsed:
    if _is_workbook(source.path):
        return _read_workbook(source.path)
    rows: dict[str, Row] = {}
    files: list[Loaded] = []
    for path in source.files:
        if path.name != _ANNOTATIONS:
            files.append(_extend(rows, load_extra(path), annotated=source.path.name == _ANNOTATIONS))
        elif path == source.path:
            files.append(loaded(path, "Item table."))
            rows = {name: _item(name, record, path.parent.name) for name, record in files[0].records.items()}
        else:
            files.append(loaded(path, f"A copy of the item table, with the pictures of '{MASKS[path.parent.name]}'."))
    return parsed(list(rows.values()), [file.report() for file in files])


def _extend(rows: dict[str, Row], file: Loaded, annotated: bool) -> Loaded:
    strangers: list[str] = []
    revised: list[str] = []
    for record in file.records.values():
        name = id_of(record) or ""
        if name in rows or not annotated:
            reference = trimmed(record.get("ground_truth"))
            row = rows.setdefault(name, Row(name, reference=reference))
            revised += [name] * bool(reference and row.reference and reference != row.reference)
            EXTRAS[file.path.name].add(row, record, file.path.parent)
        else:
            strangers.append(name)
    file.flag(strangers, f"left out, with an id that {_ANNOTATIONS} lacks")
    file.flag(revised, f"with another reference answer than {_ANNOTATIONS} gives")
    return file


def _item(name: str, record: Record, folder: str) -> Row:
    if "occluders" in record:
        pictures = _released_pictures(record)
        facets = {key: record.get(key) for key in ("category", "type", "fine_category")}
    else:
        pictures = _checkout_pictures(name, record, folder)
        facets = {"type": "direct" if record.get("physical") else "inferential"}
    masks = [_shape(each) for each in record.get("occluders") or record.get("annotations") or ()]
    row = Row(
        name,
        question=record.get("question"),
        reference=trimmed(record.get("answer")),
        facets=facets,
        pictures=pictures,
        shapes={variant: masks for variant in pictures if variant in _OUTLINED and (name, variant) != _MISFIT},
        details={"annotator's note": record.get("annotator_note"), "source": record.get("source_url")},
    )
    mark_cues(row, (cue for each in _nested(record.get("cue_crops")) for cue in cue_shapes(each)))
    return row


def _nested(value: Any) -> Iterator[Any]:
    """A value and all within it. The dataset card does not give the names of nested keys."""
    yield value
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nested(member)


def _released_pictures(record: Record) -> dict[str, str | None]:
    pictures: dict[str, str | None] = {"occluded": None, "original": None}
    for path in _nested([record.get(key) for key in ("images", "cue_crops", "reverse_mapping")]):
        if isinstance(path, str) and (folder := PurePosixPath(path).parent.name):
            variant = _RELEASED.get(folder, folder.replace("_", " "))
            pictures[crop_variant(path) if variant == CROP else variant] = path
    return pictures


def _checkout_pictures(name: str, record: Record, folder: str) -> dict[str, str | None]:
    original = record.get("original_file") or f"{name}.png"
    stems = dict.fromkeys((PurePosixPath(original).stem, name))
    return {
        MASKS.get(folder, "occluded"): "\n".join(f"{stem}_occluded.png" for stem in stems),
        "original": original,
        UNMASKED: "\n".join(f"{stem}_transparent.png" for stem in stems),
        **own_pictures(*stems),
    }


def _shape(mask: dict[str, Any]) -> Shape:
    if "points" in mask:
        return Shape("mask", tuple((point["x"], point["y"]) for point in mask["points"]))
    return Shape.box("mask", mask["x1"], mask["y1"], mask["x2"], mask["y2"])


def _read_workbook(path: Path) -> Parsed:
    """The id and the type go by their headers, else by position. The fine label may have any header, or none."""
    grids = list(sheet_grids(path).values()) or [[[]]]
    grid = max(grids, key=lambda rows: "image_id" in (normal(str(cell)) for cell in rows[header_row(rows)]))
    start = header_row(grid)
    header = [cell if str(cell).strip() else f"column {place}" for place, cell in enumerate(grid[start])]
    frame = from_grid([header, *grid[start + 1 :]], start=0)
    columns = {normal(key[-1]): cells for key, cells in frame.columns.items() if cells.null_count < len(cells)}
    ids, types = (columns.pop(name, None) for name in ("image_id", "direct_or_inferential"))
    rest = list(columns.values())
    if len(rest) < 1 + (ids is None) + (types is None):
        raise BadFile(path, "Expected three filled columns: image id, direct or inferential, and the category.")
    ids, types = (rest.pop(0) if cells is None else cells for cells in (ids, types))
    problems = list(frame.problems)
    candidates = [pc.utf8_lower(as_label(cells)) for cells in rest]
    labels = max(candidates, key=lambda cells: len(_FINE.intersection(cells.to_pylist())))
    if len(rest) > 1 and _FINE.isdisjoint(labels.to_pylist()):
        problems.append("no column holds the paper's labels, so the first after the id and the type is the category")
    cells = (as_id(ids), one_spelling(pc.utf8_lower(as_label(types)), problems), one_spelling(labels, problems))
    rows = [
        Row(name, facets={"category": _CATEGORIES.get(fine, fine), "type": kind, "fine_category": fine})
        for name, kind, fine in zip(*(each.to_pylist() for each in cells), strict=True)
        if name and name.lower() != "image id"
    ]
    return parsed(rows, [report(path, len(rows), "Item table: categories.", problems)])
