"""Which item, and which run, each row of a Frame belongs to."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa

from ...data.catalog import BASE, HUMANS
from ...data.wording import listing
from .. import names
from ..arrow import Cells, Indexes, first_rows, joint_codes, map_distinct, pc, present
from ..frames.frame import SECTION, SHEET, Frame
from ..frames.packed import plain_name
from ..rows import column
from ..source import RunInfo
from ..values import as_label, is_numeric
from .item_columns import Columns
from .layout import Layout

RUN_ROLES = ("benchmark", "model", "condition")
_IDENTIFYING = (*RUN_ROLES, "repeat", "rater", "picture")
_PLACES = (*SHEET, *SECTION)


def _digest(cells: Cells) -> Cells:
    return map_distinct(cells, lambda text: hashlib.sha256(text.encode()).hexdigest()[:12], pa.string())


def made_ids(path: Path, frame: Frame, layout: Layout, columns: Columns, problems: list[str]) -> Cells:
    """Rows are never paired by position, so ids made from row numbers belong to this file alone."""
    labels = {role: as_label(frame.columns[key]) for role, key in layout.roles.items() if role in _IDENTIFYING}
    picture = labels.pop("picture", None)
    known = [cells for cells in (picture, columns.get("question")) if cells is not None]
    if known:
        joined = pc.binary_join_element_wise(*known, "\n", null_handling="replace")
        if joint_codes([joined, *labels.values()]).max() + 1 == frame.size:
            return _digest(joined) if "question" in columns else known[0]
    problems.append("it has no id column, so its rows pair with no other run's; add one, or map it on the Files page")
    place = hashlib.sha256(str(path).encode(errors="replace")).hexdigest()[:6]
    return pa.array([f"row {number + 1} of {place}" for number in range(frame.size)])


def differs_within(keys: Indexes, cells: Cells) -> bool:
    """Whether rows with the same key often differ in this column."""
    filled = present(cells)
    if not filled.any():
        return False
    kinds = len(np.unique(keys[filled]))
    return bool(joint_codes([pa.array(keys[filled]), cells.filter(filled)]).max() + 1 > 1.2 * kinds)


def tell_duplicates_apart(
    columns: Columns, labels: Columns, fields: Columns, pictures: Cells | None, problems: list[str]
) -> None:
    """Ids that repeat throughout a file are no resumed run: find the column that separates them."""
    keys = joint_codes([columns["item"], *labels.values()])
    size, distinct = len(keys), keys.max() + 1
    if distinct == size:
        return
    candidates = {name: as_label(cells) for name, cells in fields.items()}
    if "question" in columns:
        candidates["question"] = _digest(columns["question"])
    other_items = "reference" in columns and differs_within(keys, columns["reference"])
    for name, values in sorted(candidates.items(), key=lambda pair: pair[0] not in names.SUBSETS):
        if distinct > 0.8 * size and name not in (*names.SUBSETS, *names.RERUNS, *_PLACES, "severity"):
            continue
        apart = joint_codes([pa.array(keys), values]).max() + 1
        if size - apart > min(0.02 * size, 0.1 * (size - distinct)):
            continue
        few = pc.count_distinct(values).as_py() <= min(2 * size / distinct, size / 2)
        if name in (*names.SUBSETS, "question", *_PLACES) or (other_items and few):
            # A row or two that were written again under another label are no reason to rename every item.
            if distinct > 0.8 * size and size - distinct < 5:
                continue
            columns["item"] = pc.binary_join_element_wise(pc.fill_null(values, ""), columns["item"], "/")
            problems.append(f"ids start again for each {name}, so an item is named by both")
            return
        if name in names.RERUNS and "repeat" not in labels and is_numeric(values) and few:
            labels["repeat"] = values
            columns.pop(column("field", name), None)
            problems.append(f"each id stands once for each {name!r}, which was therefore taken to number repeats")
            return
        if name == "severity" or (few and (distinct <= 0.55 * size or name in names.RERUNS)):
            named = map_distinct(values, f"{name}=".__add__, pa.string())
            before = [labels["condition"]] if "condition" in labels else []
            labels["condition"] = pc.binary_join_element_wise(
                *before, pc.fill_null(named, f"{name}=None"), ", ", null_handling="skip"
            )
            columns.pop(column("field", name), None)
            problems.append(f"each id stands once for each {name!r}, which was therefore taken for the condition")
            return
    clues = {name: each for name, each in candidates.items() if name.endswith("_id") and name not in names.RERUNS}
    clues |= {name: each for name, each in candidates.items() if name in (*names.SUBSETS, "subcategory", "question")}
    clues |= {"cluster": columns["cluster"]} if "cluster" in columns else {}
    clues |= {} if pictures is None else {"picture": as_label(pictures)}
    if distinct <= 0.8 * size:
        _name_by_several(columns, keys, clues, problems)


def _name_by_several(columns: Columns, keys: Indexes, clues: Columns, problems: list[str]) -> None:
    """A question may be numbered within its picture, and that within its set. Such rows are not one item."""
    clues = {name: cells for name, cells in clues.items() if differs_within(keys, cells)}
    # All that are ids, and no more: another run's file must give the same names.
    ids = {name: cells for name, cells in clues.items() if name not in ("question", "picture")}
    for chosen in filter(None, (ids, clues)):
        if joint_codes([pa.array(keys), *chosen.values()]).max() + 1 >= 0.98 * len(keys):
            steps = [pc.fill_null(chosen[name], "") for name in sorted(chosen)]
            columns["item"] = pc.binary_join_element_wise(*steps, columns["item"], "/")
            problems.append(f"ids start again for each {listing(sorted(chosen))}, so an item is named by them too")
            return


def runs_of(path: Path, labels: Columns, size: int) -> tuple[list[RunInfo], Cells]:
    naming = {role: labels[role] for role in RUN_ROLES if role in labels}
    if "rater" in labels:
        naming["human"] = pa.array(present(labels["rater"]))
    # A row that failed often lacks the model's name; it is still that file's one run.
    models = pc.unique(naming["model"]).drop_null().to_pylist() if "model" in naming else []
    if len(models) < 2:
        naming.pop("model", None)
    numbers = joint_codes(list(naming.values())) if naming else np.zeros(size, np.int64)
    runs: list[RunInfo] = []
    for row in first_rows(numbers, np.ones(size, bool), int(numbers.max()) + 1):
        given = {role: cells[row].as_py() for role, cells in naming.items()}
        human = bool(given.get("human"))
        runs.append(
            RunInfo(
                model=HUMANS if human else given.get("model") or plain_name(path).stem,
                condition=given.get("condition") or BASE,
                benchmark=given.get("benchmark"),
                stated_model=models[0] if len(models) == 1 and not human else None,
                pooled=human,
            )
        )
    unique = {run: index for index, run in enumerate(dict.fromkeys(runs))}
    return list(unique), pa.array(np.array([unique[run] for run in runs], np.int32)[numbers])
