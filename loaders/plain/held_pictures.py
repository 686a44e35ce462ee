"""Columns that hold pictures themselves, as base64 text or as Parquet's bytes, become the names of those pictures."""

import re

import pyarrow as pa

from ..arrow import Cells, pc
from ..embedded import Embedded
from ..frames.frame import Frame

# A data address, or the start of a PNG, JPEG, GIF or WebP file.
_PICTURE = re.compile(r"(data:image/[\w.+-]+;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR)[\w+/=\s]{24}")


def with_named_pictures(frame: Frame, mapped: bool) -> Frame:
    """All such columns become the one column `image`, unless the user has `mapped` the picture's column."""
    embedded = Embedded()

    def named(cell: str | list[str] | None) -> list[str]:
        texts = [cell] if isinstance(cell, str) else cell or []
        return [name for text in texts if (name := embedded.add(text) if _PICTURE.match(text) else text)]

    held = {
        key: list(map(named, cells.to_pylist()))
        for key, cells in frame.columns.items()
        if (first := _first_text(cells)) in frame.pictures or _PICTURE.match(first)
    }
    if not held:
        return frame
    kept = {key: cells for key, cells in frame.columns.items() if key not in held}
    if not mapped:
        held = {("image",): [[name for names in row for name in names] for row in zip(*held.values(), strict=True)]}
    columns = kept | {key: pa.array(names, pa.list_(pa.string())) for key, names in held.items()}
    return Frame(columns, frame.size, [*frame.problems, *embedded.problems()], {**frame.pictures, **embedded.pictures})


def _first_text(cells: Cells) -> str:
    texts = pc.list_flatten(cells) if pa.types.is_list(cells.type) else cells
    if texts.type != pa.string() or texts.null_count == len(texts):
        return ""
    return texts[pc.index(pc.is_valid(texts), True).as_py() if texts.null_count else 0].as_py()
