"""Rows of a table that are no responses: totals, units and notes."""

import re

import numpy as np

from ...data.wording import count, listing
from ..arrow import mask, pc, present
from ..frames.frame import Frame, Key
from ..values import as_text, text_of
from .layout import Layout

_TOTAL = r"(?i)^\s*(grand )?(total|totals|average|avg|mean|overall|sum|accuracy)\W*$"
_UNLIKE_ID = r"^\W|\s"
_MOST_REMARKS = 5


def without_remarks(frame: Frame, layout: Layout) -> Frame:
    """A table may have units under its header, a note at either end, or rows such as `Average, 0.71`."""
    if not layout.scores or frame.size < 3 or not layout.roles.keys() & {"item", "question", "reply"}:
        return frame
    labels = _totals(frame, layout)
    for rows in (range(frame.size - 1, max(frame.size - _MOST_REMARKS, 1) - 1, -1), [0]):
        for row in rows:
            if not (label := _remark(frame, layout, row)):
                break
            labels[row] = label
    if not 0 < len(labels) < frame.size:
        return frame
    named = listing(dict.fromkeys(repr(labels[row][:30]) for row in sorted(labels)))
    problem = f"{count(len(labels), 'row')} of totals or notes left out: {named}"
    wanted = np.isin(np.arange(frame.size), list(labels), invert=True)
    kept = {key: cells.filter(wanted) for key, cells in frame.columns.items()}
    # A column that only those rows filled goes with them.
    used = {*layout.roles.values(), *(layout.scores.values() if layout.mapped else ())}
    emptied = {
        key for key, cells in kept.items() if cells.null_count == len(cells) and present(frame.columns[key]).any()
    }
    columns = {key: cells for key, cells in kept.items() if key not in emptied - used}
    return Frame(columns, int(wanted.sum()), [*frame.problems, problem])


def _totals(frame: Frame, layout: Layout) -> dict[int, str]:
    """By row, the ids that name a total. Each model, sheet or category may end in one."""
    texts = [frame.columns[layout.roles[role]] for role in ("reply", "question") if role in layout.roles]
    if "item" not in layout.roles or not all(cells.null_count for cells in texts):
        return {}
    ids = as_text(frame.columns[layout.roles["item"]])
    described = np.any([present(cells) for cells in texts], axis=0)
    rows = np.flatnonzero(mask(pc.match_substring_regex(ids, _TOTAL)) & ~described)
    return dict(zip(rows.tolist(), ids.take(rows).to_pylist(), strict=True))


def _label(value: object) -> str | None:
    return (", ".join(value) if isinstance(value, list) else text_of(value) or "").strip() or None


def _remark(frame: Frame, layout: Layout, row: int) -> str | None:
    """The row's label, if it is no response."""
    cells = {key: _label(each[row].as_py()) for key, each in frame.columns.items()}
    if "item" not in layout.roles:
        return _without_item(frame, layout, cells)
    name = cells[layout.roles["item"]]
    label = name or next(filter(None, cells.values()), "")
    described = any(cells[layout.roles[role]] for role in ("reply", "question") if role in layout.roles)
    if re.match(_TOTAL, label):
        return None if name and described else label
    if not name:
        return None if described else label
    if described or any(re.match(r"[^(\[]", cells[key] or "") for key in layout.scores.values()):
        return None
    # With nothing else in its row, an id that is spelled as the others are is an item that has no answer yet.
    other = _label(frame.columns[layout.roles["item"]][frame.size // 2].as_py()) or ""
    return label if bool(re.search(_UNLIKE_ID, label)) > bool(re.search(_UNLIKE_ID, other)) else None


def _without_item(frame: Frame, layout: Layout, cells: dict[Key, str | None]) -> str | None:
    """Where there are no ids: a row that says nothing of an item, though most do, or that is labelled a total."""
    keys = [layout.roles[role] for role in ("question", "picture", "reference", "reply") if role in layout.roles]
    said = [text for key in keys if (text := cells[key])]
    if len(keys) > 1 and len(said) == 1 and re.match(_TOTAL, said[0]):
        return said[0]
    # With a reply alone to go by, a blank one is an empty reply.
    if said or not any(
        frame.columns[key].null_count < frame.size / 2 for key in keys if key != layout.roles.get("reply")
    ):
        return None
    return next(filter(None, cells.values()), None)
