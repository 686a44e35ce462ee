"""Tables whose rows are no items: a row for each model, subject or step of training."""

import re

from .. import names
from ..arrow import Cells, pc
from ..frames.frame import RECORD_KEY, Frame
from ..names import normal
from ..values import as_label, as_number
from .item_columns import Columns
from .layout import Layout, column_name

_FEWEST_WITHOUT_IDS = 4
_LONGEST = 200  # rows of a summary that only its values give away
_MOST_FOLDS = 10  # more numbered rows than this are items, even if their score is called an accuracy
_AVERAGES = ("accuracy", "acc")
_ANY_ID = ("id", "index", "idx", "task_id", "uid", "unique_id")  # unlike question_id, these do not say of what
_NUMBERING = re.compile(r"(?i)[\da-f-]{8,}|\d+|.*\.(png|jpe?g|webp|mp4)$")
_COUNTER = re.compile(r"[_/#:]\d+$|\d{3}$")  # unlike the version that ends a model's name


def why_summary(frame: Frame, layout: Layout, scores: Columns) -> str | None:
    """For a table with scores and no replies."""
    if layout.mapped:
        return None
    binary = all(set(pc.unique(each).to_pylist()) <= {0, 1, None} for each in scores.values())
    has_ids = layout.roles.get("item", RECORD_KEY) != RECORD_KEY
    # With no ids, a few rows of `accuracy` may all be 0 or 1 by chance.
    fewest = 1 if any(metric in names.VERDICTS for metric, _ in layout.scores) else _FEWEST_WITHOUT_IDS
    enough = any(len(each) - each.null_count >= fewest for each in scores.values())
    # A column such as `count` may describe the item, where every row has a plain verdict.
    verdicts = binary and has_ids and not any(each.null_count for each in scores.values())
    if not (verdicts or "question" in layout.roles or (not layout.counts_items and (has_ids or (binary and enough)))):
        return "A summary: it has totals, not a row for each item."
    if _holds_averages(frame, layout):
        name = column_name(next(iter(layout.scores.values())))
        return (
            f"Taken for a summary: it has few rows and no replies, and {name!r} looks like averages. "
            f"If each row is one item, map {name!r} as the score on the Files page."
        )
    return None


def _holds_averages(frame: Frame, layout: Layout) -> bool:
    """Few rows, whose scores are seldom 0 or 1 and either are called an accuracy or stand beside a name each."""
    roles = layout.roles
    asks = "question" in roles and normal(roles["question"][-1]) not in ("prompt", "instruction")
    if frame.size > _LONGEST or asks or roles.keys() & {"reference", "picture", "rater"}:
        return False
    if normal(roles.get("item", ("id",))[-1]) not in _ANY_ID:
        return False
    (metric, _), key = next(iter(layout.scores.items()))
    values = as_number(pc.utf8_rtrim(as_label(frame.columns[key]), "% ")).drop_null().to_pylist()
    if sum(value not in (0, 1, 100) for value in values) <= 0.75 * len(values):
        return False
    if metric in _AVERAGES and ("item" not in roles or frame.size <= _MOST_FOLDS):
        return True
    groups = [key for name, key in layout.fields.items() if name in names.SUBSETS]
    groups += [roles[role] for role in ("model", "benchmark") if role in roles]
    if frame.size > 1 and any(pc.count_distinct(as_label(frame.columns[key])).as_py() == frame.size for key in groups):
        return True
    return "item" in roles and _are_names(frame.columns[roles["item"]])


def _are_names(ids: Cells) -> bool:
    """Items' ids differ in a number or a code; names differ in their words."""
    distinct = pc.unique(as_label(ids)).drop_null().to_pylist()
    codes = len(distinct) > _MOST_FOLDS and len(set(map(len, distinct))) == 1
    if codes or all(map(_COUNTER.search, distinct)):
        return False
    return len({_NUMBERING.sub("", each) for each in distinct}) > max(len(distinct) / 2, 1)
