"""A Frame with its Layout becomes rows: of runs if it holds replies or scores, else of items."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..data.catalog import BASE, HUMANS
from ..data.wording import count, listing
from . import names
from .arrow import Cells, first_rows, joint_codes, map_distinct, pc, present
from .finding import PICTURE_SUFFIXES
from .frames.frame import RECORD_KEY, Frame
from .layout import Layout
from .rows import SEVERAL, column
from .source import Parsed, Report, RunInfo, report
from .values import as_error, as_id, as_label, as_list, as_number, as_score, as_text, holds_lists, is_numeric

_RUN_ROLES = ("benchmark", "model", "condition")
_LONGEST_VALUE = 120  # characters, of a facet
_MOST_PICTURES = 16  # of one item
_PICTURE = f"(?i)({'|'.join(PICTURE_SUFFIXES)})$"

Columns = dict[str, Cells]


def tabulate(path: Path, frame: Frame, layout: Layout) -> Parsed:
    cells = {role: frame.columns[key] for role, key in layout.roles.items()}
    problems = list(frame.problems)
    scores = _scores(frame, layout, problems)
    columns = _item_columns(frame, layout, cells)
    if why := _why_not_rows(layout, scores, columns):
        return Parsed([Report(str(path), "skipped", message=why)])
    columns["item"] = as_id(cells["item"]) if "item" in cells else _made_ids(path, frame, columns, problems)
    if "reply" not in cells and not scores:
        rows = pa.table(columns | _pictures(cells.get("picture"), None))
        return Parsed([report(path, frame.size, "Item table.", problems)], (), rows)

    labels = {role: as_label(cells[role]) for role in (*_RUN_ROLES, "repeat", "rater") if role in cells}
    _tell_duplicates_apart(columns, labels, {name: frame.columns[key] for name, key in layout.fields.items()}, problems)
    runs, columns["run"] = _runs(path, labels, frame.size)
    columns |= scores | _pictures(cells.get("picture"), labels.get("condition"))
    columns |= {role: labels[role] for role in ("repeat", "rater") if role in labels}
    columns |= {column("measure", name): as_number(frame.columns[key]) for name, key in layout.measures.items()}
    if "reply" in cells:
        columns["reply"] = pc.fill_null(as_text(cells["reply"]), "")
    if "answer" in cells:
        columns["answer"] = as_text(cells["answer"])
    if "error" in cells:
        columns["error"] = as_error(cells["error"])
    if not scores:
        problems.append("it has no verdict or score column, so its replies are unscored")
    return Parsed([report(path, frame.size, _summary(layout, scores, runs), problems)], runs, pa.table(columns))


def _why_not_rows(layout: Layout, scores: Columns, described: Columns) -> str | None:
    if "reply" in layout.roles:
        return None
    if scores:
        binary = all(set(pc.unique(each).to_pylist()) <= {0, 1, None} for each in scores.values())
        usable = any(each.null_count < len(each) for each in scores.values())
        has_ids = layout.roles.get("item", RECORD_KEY) != RECORD_KEY
        if "question" in layout.roles or (not layout.counts_items and (has_ids or (binary and usable))):
            return None
        return "A summary: it has totals, not a row for each item."
    if "item" not in layout.roles:
        return "No column of ids, replies or scores."
    about_items = {"question", "reference", "picture"} & layout.roles.keys() or column("facet", "category") in described
    if about_items or (described and layout.roles["item"] != RECORD_KEY):
        return None
    return "It holds no replies, scores or descriptions of items."


def _scores(frame: Frame, layout: Layout, problems: list[str]) -> Columns:
    """Columns that hold no score at all are kept only if no other does."""
    read = {name: as_score(frame.columns[key]) for name, key in layout.scores.items()}
    usable = {name: pair for name, pair in read.items() if pair[0].null_count < frame.size}
    for index, (name, (_, problem)) in enumerate(read.items()):
        if problem and (name in usable or not usable or index == 0):
            problems.append(f"column {'.'.join(layout.scores[name])!r}: {problem}")
    return {column("score", *name): scores for name, (scores, _) in (usable or read).items()}


def _item_columns(frame: Frame, layout: Layout, cells: Columns) -> Columns:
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
            columns[column("facet", name)] = _facet_values(values)
        elif is_numeric(values):
            columns[column("field", name)] = as_number(values)
        elif _is_short(texts := _facet_values(values)):
            columns[column("field", name)] = texts
    return columns


def _facet_values(cells: Cells) -> Cells:
    if not holds_lists(cells):
        return as_label(cells)
    joined = as_label(as_list(cells), SEVERAL)
    return map_distinct(joined, lambda text: SEVERAL.join(sorted(text.split(SEVERAL))), pa.string())


def _is_short(texts: Cells) -> bool:
    longest = pc.max(pc.utf8_length(pc.list_flatten(pc.split_pattern(texts, SEVERAL)))).as_py()
    return longest is not None and longest <= _LONGEST_VALUE


def _pictures(cells: Cells | None, conditions: Cells | None) -> Columns:
    """A column for each picture of an item; under a condition, the picture is that condition's own."""
    if cells is None:
        return {}
    lists = as_list(cells) if holds_lists(cells) else None
    most = 1 if lists is None else min(pc.max(pc.list_value_length(lists)).as_py() or 0, _MOST_PICTURES)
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


def _digest(cells: Cells) -> Cells:
    return map_distinct(cells, lambda text: hashlib.sha256(text.encode()).hexdigest()[:12], pa.string())


def _made_ids(path: Path, frame: Frame, columns: Columns, problems: list[str]) -> Cells:
    """Rows are never paired by position, so ids made from row numbers belong to this file alone."""
    pictures = [
        as_label(cells) for key, cells in frame.columns.items() if names.normal(key[0]) in names.ROLES["picture"]
    ]
    known = [*pictures[:1], *(columns[name] for name in ("question",) if name in columns)]
    if known:
        joined = pc.binary_join_element_wise(*known, "\n", null_handling="replace")
        runs = [as_text(cells) for key, cells in frame.columns.items() if names.normal(key[0]) in _RUN_NAMES]
        if joint_codes([joined, *runs]).max() + 1 == frame.size:
            return _digest(joined) if "question" in columns else known[0]
    problems.append("it has no id column, so its rows pair with no other run's; add a column named id")
    place = hashlib.sha256(str(path).encode(errors="replace")).hexdigest()[:6]
    return pa.array([f"row {number + 1} of {place}" for number in range(frame.size)])


_RUN_NAMES = {name for role in (*_RUN_ROLES, "repeat", "rater") for name in names.ROLES[role]}


def _tell_duplicates_apart(columns: Columns, labels: Columns, fields: Columns, problems: list[str]) -> None:
    """Ids that repeat throughout a file are no resumed run: find the column that separates them."""
    keys = pa.array(joint_codes([columns["item"], *labels.values()]))
    size, distinct = len(keys), pc.max(keys).as_py() + 1
    if distinct > 0.8 * size:
        return
    candidates = {name: as_label(cells) for name, cells in fields.items()}
    if "question" in columns:
        candidates["question"] = _digest(columns["question"])
    for name, values in sorted(candidates.items(), key=lambda pair: pair[0] not in names.SUBSETS):
        if joint_codes([keys, values]).max() + 1 < 0.98 * size:
            continue
        if name in (*names.SUBSETS, "question"):
            columns["item"] = pc.binary_join_element_wise(pc.fill_null(values, ""), columns["item"], "/")
            problems.append(f"ids start again for each {name}, so an item is named by both")
            return
        if distinct <= 0.55 * size and pc.count_distinct(values).as_py() <= min(2 * size / distinct, size / 2):
            named = [f"{name}={value}" for value in values.to_pylist()]
            before = [labels["condition"]] if "condition" in labels else []
            labels["condition"] = pc.binary_join_element_wise(*before, pa.array(named), ", ", null_handling="skip")
            columns.pop(column("field", name), None)
            problems.append(f"each id stands once for each {name!r}, which was therefore taken for the condition")
            return


def _runs(path: Path, labels: Columns, size: int) -> tuple[list[RunInfo], Cells]:
    naming = {role: labels[role] for role in _RUN_ROLES if role in labels}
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
                model=HUMANS if human else given.get("model") or path.stem,
                condition=given.get("condition") or BASE,
                benchmark=given.get("benchmark"),
                stated_model=models[0] if len(models) == 1 and not human else None,
                pooled=human,
            )
        )
    unique = {run: index for index, run in enumerate(dict.fromkeys(runs))}
    return list(unique), pa.array(np.array([unique[run] for run in runs], np.int32)[numbers])


def _summary(layout: Layout, scores: Columns, runs: list[RunInfo]) -> str:
    read = [repr(".".join(key)) for name, key in layout.scores.items() if column("score", *name) in scores]
    several = f"{count(len(runs), 'run')}. " if len(runs) > 1 else ""
    return several + (f"Scores from {listing(read)}." if read else "")
