"""Tables that do not have one row for each response: wide ones, long ones, and those with a sheet for each run."""

import dataclasses
import functools
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...data.wording import count
from .. import names
from ..arrow import Cells, Indexes, codes, first_rows, joint_codes, mask, pc, present, take
from ..frames.frame import SECTION, SHEET, Frame, Key
from ..names import normal
from ..values import as_label, as_text
from .identities import differs_within
from .layout import Layout

_REPLIES = ("response", "responses", "reply", "prediction", "predictions", "pred", "output", "outputs", "answer")
_PER_MODEL = {
    **dict.fromkeys(sorted(names.SCORES, key=len, reverse=True), "score"),
    **dict.fromkeys(_REPLIES, "response"),
    "tokens": "tokens",
}
_NO_MODELS = {"", "is", "n", "num", "raw", "gt", "gold", "true", "reference", "correct", "expected", "final", "model"}
_NO_MODELS |= {"parsed", "extracted", "predicted", "pred", "full", "short", "long", "multiple_choice", "ground_truth"}
_NO_MODELS |= {"id", "idx", "index", "letter", "option", "choice", "label", "text"}  # as in correct_letter
_MOST_COMBINATIONS = 64


def with_repeats(frame: Frame, layout: Layout) -> Frame:
    """A list of scores, one for each of an item's samples, as a row for each. Lists of replies go with them."""
    lists = [key for key in layout.scores.values() if pa.types.is_list(frame.columns[key].type)]
    if not lists or "repeat" in layout.roles:
        return frame
    sizes = np.asarray(pc.fill_null(pc.list_value_length(frame.columns[lists[0]]), 0))
    if sizes.max() < 2:
        return frame
    rows = np.repeat(np.arange(frame.size), np.maximum(sizes, 1))
    numbers = _occurrences(rows)
    places = np.where(sizes[rows] > 0, (np.cumsum(sizes) - sizes)[rows] + numbers, -1)
    own = {*lists, *layout.measures.values(), *(layout.roles.get(role) for role in ("reply", "answer", "model"))}

    def spread(key: Key, cells: Cells) -> Cells:
        listed = key in own and pa.types.is_list(cells.type)
        if listed and np.array_equal(pc.fill_null(pc.list_value_length(cells), 0), sizes):
            return take(pc.list_flatten(cells), places)
        return cells.take(rows)

    columns = {key: spread(key, cells) for key, cells in frame.columns.items()}
    problem = f"each of the scores listed in {'.'.join(lists[0])!r} was taken for a repeat of its item"
    return Frame(columns | {("repeat",): pa.array(numbers + 1)}, len(rows), [*frame.problems, problem])


def models_by_column(frame: Frame, layout: Layout) -> dict[str, dict[str, Key]]:
    """In a wide table, such as `gpt_response, gpt_correct, llava_response, llava_correct`: each model's columns."""
    if "model" in layout.roles:
        return {}
    models: dict[str, dict[str, Key]] = defaultdict(dict)
    verdicts: set[str] = set()
    for key in frame.columns:
        if found := _model_and_word("_".join(key[1:] if len(key) > 2 else key)):  # as in models.alder.correct
            model, word = found
            models[model].setdefault(_PER_MODEL[word], key)
            verdicts |= {model} if word in names.VERDICTS else set()
    complete = [model for model, own in models.items() if {"score", "response"} <= own.keys()]
    if len(complete) > 1:
        return {model: own for model, own in models.items() if model in complete or model in verdicts}
    if "reply" in layout.roles or layout.scores:
        return {}
    # An item table may well have a `clip_score` or a `wrong_answer`.
    replies = {
        model for model, own in models.items() if "answer" not in normal("_".join(own.get("response", ("answer",))))
    }
    sure = {model: own for model, own in models.items() if model in verdicts | replies}
    return sure if len(sure) > 1 else {}


@functools.lru_cache(4096)
def _model_and_word(name: str) -> tuple[str, str] | None:
    for word in () if normal(name) in names.KNOWN else _PER_MODEL:
        spelled = word.replace("_", "[ _-]?")
        found = re.fullmatch(rf"(?i)(.+?)[ _.:/(-]+{spelled}\)?|{spelled}[ _.:/(-]+(.+?)\)?", name)
        if found and normal(model := found[1] or found[2]) not in _NO_MODELS:
            return model, word
    return None


def stacked_models(frame: Frame, models: dict[str, dict[str, Key]]) -> Frame:
    """A wide table with a row for each model and item. A model has no row where all its cells are blank."""
    used = {key for own in models.values() for key in own.values()}
    filled = [
        np.flatnonzero(np.any([present(frame.columns[key]) for key in own.values()], axis=0)) for own in models.values()
    ]
    columns: dict[Key, Cells] = {
        ("model",): pa.array(list(models)).take(np.repeat(range(len(models)), list(map(len, filled))))
    }
    for role in dict.fromkeys(role for own in models.values() for role in own):
        pieces = [
            as_text(frame.columns[own[role]].take(rows)) if role in own else pa.nulls(len(rows), pa.string())
            for own, rows in zip(models.values(), filled, strict=True)
        ]
        columns[role,] = pa.chunked_array(
            [chunk for piece in pieces for chunk in getattr(piece, "chunks", [piece])], pa.string()
        )
    rows = np.concatenate(filled)
    shared = {key: cells.take(rows) for key, cells in frame.columns.items() if key not in used and key not in columns}
    return Frame(columns | shared, len(rows), frame.problems)


def sheets_as_models(frame: Frame, layout: Layout) -> Layout:
    """Sheets or sections that answer the same items are runs. Others are parts of one run, and a facet."""
    sheet = next((key for key in (SHEET, SECTION) if key in frame.columns), None)
    if sheet is None or "model" in layout.roles or not (layout.scores or "reply" in layout.roles):
        return layout
    role = next((role for role in ("item", "question", "picture") if role in layout.roles), None)
    if role is None and sheet == SECTION:
        return layout
    if role is not None:
        items = codes(as_label(frame.columns[layout.roles[role]]))
        described = [frame.columns[layout.roles[role]] for role in ("question", "reference") if role in layout.roles]
        apart = joint_codes([pa.array(items), frame.columns[sheet]]).max() == items.max()
        if apart or any(differs_within(items, as_label(cells)) for cells in described):
            return layout
    fields = {name: key for name, key in layout.fields.items() if key != sheet}
    return dataclasses.replace(layout, roles=layout.roles | {"model": sheet}, fields=fields)


def spread_scores(frame: Frame, layout: Layout) -> tuple[Frame, Layout]:
    """A long table, with a row for each judge or metric of a response, with one row for each response."""
    labels = {role: as_label(frame.columns[key]) for role in ("metric", "judge") if (key := layout.roles.get(role))}
    labels = {role: cells for role, cells in labels.items() if pc.count_distinct(cells).as_py() > 1}
    if not labels or not layout.scores or not (identity := _identity(frame, layout)):
        return frame, layout
    responses, kinds = joint_codes(identity), joint_codes(list(labels.values()))
    pairs = joint_codes([pa.array(responses), pa.array(kinds)])
    if pairs.max() == responses.max():
        return frame, layout
    if kinds.max() >= _MOST_COMBINATIONS:
        problem = f"it has {count(kinds.max() + 1, 'judge or metric', 'judges and metrics')}, too many to tell apart"
        return dataclasses.replace(frame, problems=[*frame.problems, problem]), layout
    # A second row of the same response and judge stays a row of its own, to be reported as any duplicate is.
    responses = joint_codes([pa.array(responses), pa.array(_occurrences(pairs))])
    size = int(responses.max()) + 1
    columns = {key: take(cells, first_rows(responses, present(cells), size)) for key, cells in frame.columns.items()}
    scores: dict[tuple[str, str], Key] = {}
    for kind, row in enumerate(first_rows(kinds, np.ones(frame.size, bool), int(kinds.max()) + 1)):
        given = {role: cells[row].as_py() or "unnamed" for role, cells in labels.items()}
        for (metric, judge), key in layout.scores.items():
            if "metric" in given:
                metric = given["metric"] if len(layout.scores) == 1 else f"{given['metric']} {metric}"
            scores[metric, given.get("judge", judge)] = own = (*key, *given.values())
            columns[own] = take(frame.columns[key], first_rows(responses, kinds == kind, size))
    return Frame(columns, size, frame.problems), dataclasses.replace(layout, scores=scores)


def _identity(frame: Frame, layout: Layout) -> Sequence[Cells]:
    """The columns that tell one response from another."""
    if not layout.roles.keys() & {"item", "question", "picture"}:
        return []
    keys = [
        layout.roles[role]
        for role in ("item", "benchmark", "model", "condition", "repeat", "rater")
        if role in layout.roles
    ]
    others = [layout.roles[role] for role in ("question", "picture", "reply") if role in layout.roles]
    others += [
        key
        for name, key in (layout.fields | layout.settings).items()
        if name in (*names.SUBSETS, *names.RERUNS, *SHEET, *SECTION)
    ]
    keys += [key for key in others if mask(pc.is_valid(frame.columns[key])).all()]
    return [as_label(frame.columns[key]) for key in keys]


def _occurrences(keys: Indexes) -> Indexes:
    """For each row, how many rows before it have its key."""
    order = np.argsort(keys, kind="stable")
    before = np.empty(len(keys), np.int64)
    before[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return before
