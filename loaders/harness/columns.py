"""Columns of rows.py from what harnesses keep: lists of values, and free-form records about each item."""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..arrow import Cells, names_in
from ..frames.frame import Frame, from_records
from ..names import DETAILS, ROLES, normal
from ..plain.item_columns import Columns
from ..plain.layout import layout_of
from ..plain.tabular import tabulate
from ..rows import column

Numbers = NDArray[np.float64]  # NaN where there is none

_ITEM_ROLES = ("item", "question", "reference", "options", "picture", "cluster")
_TEXTS = {*DETAILS, *(name for role in _ITEM_ROLES[1:] for name in ROLES[role])}
_NO_FACET = re.compile(r"(^|_)(ids?|idx|ind|index|hash|url)$|^(ctx|answer_|option|choice|ending|sentence)(?!.*type)")
_SAMPLED = 100  # records, to tell passages from labels
_LONGEST = 400  # characters, of a label or a list of them


def texts(values: Iterable[str | None]) -> Cells:
    return pa.array(values, pa.string())


def numbers(values: Iterable[Any]) -> Numbers:
    """Anything but a finite number or a truth value is NaN."""
    found = np.array([each if type(each) in (float, int, bool) else np.nan for each in values], dtype=np.float64)
    return np.where(np.isfinite(found), found, np.nan)


def is_score(values: Numbers) -> bool:
    """On a scale of 1 to 5, a 1 is not a right answer: one value outside 0..1 makes all of them a measure."""
    return not ((values < 0) | (values > 1)).any()


def number_columns(scores: Mapping[str, Numbers], measures: Mapping[str, Numbers]) -> Columns:
    named = {column("score", name, ""): each for name, each in scores.items()}
    named |= {column("measure", name): each for name, each in measures.items()}
    return {name: pa.array(each, from_pandas=True) for name, each in named.items() if not np.isnan(each).all()}


def one_run(columns: Columns) -> pa.Table:
    return pa.table(columns | {"run": np.zeros(len(columns["item"]), np.int32)})


def described(path: Path, records: Sequence[Mapping[str, Any]]) -> Columns:
    """The question, reference, options, pictures and facets that a record for each item holds."""
    sample = records[:: max(len(records) // _SAMPLED, 1)]
    names = names_in(records)
    kept = [
        name
        for name in names
        if normal(name) in _TEXTS
        or not any(type(value := record.get(name)) is not dict and len(str(value)) > _LONGEST for record in sample)
    ]
    if len(kept) < len(names):
        records = [{name: record.get(name) for name in kept} for record in records]
    return described_in(path, from_records(records)) if kept else {}


def described_in(path: Path, frame: Frame) -> Columns:
    """The same for a table, read as the general reader reads an item table."""
    cells = {
        key: each
        for key, each in frame.columns.items()
        if normal(key[-1]) in _TEXTS or not any(_NO_FACET.search(normal(step)) for step in key)
    }
    frame = Frame({("id",): pa.array(np.arange(frame.size))} | cells, frame.size)
    layout = layout_of(frame)
    roles = {role: key for role, key in layout.roles.items() if role in _ITEM_ROLES}
    rows = tabulate(path, frame, dataclasses.replace(layout, roles=roles, scores={}, measures={})).rows
    return {name: rows[name] for name in rows.column_names if name != "item"}
