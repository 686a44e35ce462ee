"""What the rows of a Frame say of their items: texts, facets and pictures."""

import pyarrow as pa

from ...data.catalog import BASE
from .. import names
from ..arrow import Cells, map_distinct, pc
from ..embedded import MOST_PICTURES
from ..finding import PICTURE_SUFFIXES
from ..frames.frame import Frame
from ..rows import SEVERAL, column
from ..values import as_id, as_label, as_list, as_number, as_text, composed, holds_lists, is_numeric, one_spelling
from .layout import Layout

_LONGEST_VALUE = 120  # characters, of a facet
_PICTURE = f"(?i)({'|'.join(PICTURE_SUFFIXES)})$"

Columns = dict[str, Cells]


def item_columns(frame: Frame, layout: Layout, cells: Columns, problems: list[str]) -> Columns:
    columns = {role: as_text(cells[role]) for role in ("question", "reference") if role in cells}
    if "options" in cells:
        columns["options"] = as_list(cells["options"])
    if "cluster" in cells:
        columns["cluster"] = as_id(cells["cluster"])
    for name, key in layout.fields.items():
        values = frame.columns[key]
        if values.null_count == len(values):
            continue
        if name in names.DETAILS:
            columns[column("detail", name)] = as_text(values)
        elif name == "category":
            columns[column("facet", name)] = one_spelling(_facet_values(values), problems)
        elif is_numeric(values):
            columns[column("field", name)] = as_number(values)
        elif _is_short(texts := _facet_values(values)):
            columns[column("field", name)] = composed(texts)
    return columns


def _facet_values(cells: Cells) -> Cells:
    if not holds_lists(cells):
        return as_label(cells)
    joined = as_label(as_list(cells), SEVERAL)
    return map_distinct(joined, lambda text: SEVERAL.join(sorted(text.split(SEVERAL))), pa.string())


def _is_short(texts: Cells) -> bool:
    longest = pc.max(pc.utf8_length(pc.list_flatten(pc.split_pattern(texts, SEVERAL)))).as_py()
    return longest is not None and longest <= _LONGEST_VALUE


def picture_columns(cells: Cells | None, conditions: Cells | None) -> Columns:
    """A column for each picture of an item; under a condition, the picture is that condition's own."""
    if cells is None:
        return {}
    lists = as_list(cells) if holds_lists(cells) else None
    most = 1 if lists is None else min(pc.max(pc.list_value_length(lists)).as_py() or 0, MOST_PICTURES)
    columns: Columns = {}
    for index in range(most):
        paths = as_label(cells if lists is None else pc.list_slice(lists, index, index + 1))
        paths = pc.if_else(pc.match_substring_regex(paths, _PICTURE), paths, None)
        suffix = f" {index + 1}" if index else ""
        if conditions is None:
            columns[column("picture", f"picture{suffix}")] = paths
            continue
        for name in pc.unique(conditions := pc.fill_null(conditions, BASE)).to_pylist():
            variant = f"{'picture' if name == BASE else name}{suffix}"
            columns[column("picture", variant)] = pc.if_else(pc.equal(conditions, name), paths, None)
    return columns
