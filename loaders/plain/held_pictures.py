"""Columns that hold pictures themselves, as base64 text, become the names of those pictures."""

import re
from dataclasses import replace

import pyarrow as pa

from ..arrow import Cells, pc
from ..frames.frame import Frame
from ..harness.embedded import Embedded

# A data address, or the start of a PNG, JPEG, GIF or WebP file.
_PICTURE = re.compile(r"(data:image/[\w.+-]+;base64,|iVBORw0KGgo|/9j/|R0lGOD|UklGR)[\w+/=\s]{24}")


def with_named_pictures(frame: Frame, embedded: Embedded, mapped: bool) -> Frame:
    """All such columns become the one column `image`, unless the user has `mapped` the picture's column."""

    def named(cell: str | list[str] | None) -> list[str]:
        texts = [cell] if isinstance(cell, str) else cell or []
        return [name for text in texts if (name := embedded.add(text) if _PICTURE.match(text) else text)]

    held = {key: list(map(named, cells.to_pylist())) for key, cells in frame.columns.items() if _holds_pictures(cells)}
    if not held:
        return frame
    kept = {key: cells for key, cells in frame.columns.items() if key not in held}
    if not mapped:
        held = {("image",): [[name for names in row for name in names] for row in zip(*held.values(), strict=True)]}
    columns = kept | {key: pa.array(names, pa.list_(pa.string())) for key, names in held.items()}
    return replace(frame, columns=columns, problems=[*frame.problems, *embedded.problems()])


def _holds_pictures(cells: Cells) -> bool:
    texts = pc.list_flatten(cells) if pa.types.is_list(cells.type) else cells
    if texts.type != pa.string() or texts.null_count == len(texts):
        return False
    return bool(_PICTURE.match(texts[pc.index(pc.is_valid(texts), True).as_py()].as_py()))
