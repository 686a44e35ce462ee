"""OccludeBench's items: annotations.json, as the code uses it or as released, and the category workbook."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from ....data.catalog import Shape
from ...finding import head
from ...frames import read_frame
from ...frames.json_files import load_records
from ...rows import Row, parsed
from ...source import BadFile, Parsed, report
from ...values import as_id, as_label, text_of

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
_RELEASED_VARIANTS = ("occluded", "original")


def is_annotations(path: Path) -> bool:
    return path.name == "annotations.json" and bool(re.search(rb'"(occluders|original_file)"', head(path)))


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx" and path.name.lower().replace("_", " ").startswith("image categories")


def read_annotations(path: Path) -> Parsed:
    records, problems = load_records(path)
    return parsed([_item(record) for record in records], [report(path, len(records), "Item table.", problems)])


def _item(record: dict[str, Any]) -> Row:
    name = text_of(record.get("id"))
    if "occluders" in record:
        # The release names a variant by its folder.
        paths = {PurePosixPath(path).parent.name: path for path in (record.get("images") or {}).values() if path}
        pictures = {variant: paths.get(variant) for variant in _RELEASED_VARIANTS}
        facets = {key: record.get(key) for key in ("category", "type", "fine_category")}
    else:
        original = record.get("original_file") or f"{name}.png"
        stems = (PurePosixPath(original).stem, name)
        pictures = {
            "occluded": "\n".join(f"{stem}_occluded.png" for stem in stems),
            "original": original,
            "unmasked": "\n".join(f"{stem}_transparent.png" for stem in stems),
        }
        facets = {"type": "direct" if record.get("physical") else "inferential"}
    masks = [_shape(each) for each in record.get("occluders") or record.get("annotations") or ()]
    return Row(
        name,
        question=record.get("question"),
        reference=(text_of(record.get("answer")) or "").strip() or None,
        facets=facets,
        pictures=pictures,
        shapes=dict.fromkeys(pictures, masks),
        details={"annotator's note": record.get("annotator_note"), "source": record.get("source_url")},
    )


def _shape(mask: dict[str, Any]) -> Shape:
    if "points" in mask:
        return Shape("mask", tuple((point["x"], point["y"]) for point in mask["points"]))
    return Shape.box("mask", mask["x1"], mask["y1"], mask["x2"], mask["y2"])


def read_workbook(path: Path) -> Parsed:
    """Read by position, as the authors' notebook does: id, type, fine label."""
    frame = read_frame(path)
    if len(frame.columns) < 3:
        raise BadFile(path, "Expected three headed columns: image id, direct or inferential, and the category.")
    ids, types, labels, *_ = frame.columns.values()
    rows: list[Row] = []
    for name, kind, label in zip(
        *(each.to_pylist() for each in (as_id(ids), as_label(types), as_label(labels))), strict=True
    ):
        if name and name.lower() != "image id":
            fine = label and label.lower()
            facets = {"category": _CATEGORIES.get(fine, fine), "type": kind and kind.lower(), "fine_category": fine}
            rows.append(Row(name, facets=facets))
    return parsed(rows, [report(path, len(rows), "Item table: categories.", frame.problems)])
