"""The responses of one benchmark, with their scores and measures, and what each run turns out to have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from ...data.catalog import Run
from ...data.schema import PART_SHIFT
from ...data.wording import count
from ..arrow import Cells, Indexes, codes, constant, last_rows, map_distinct, mask, pc, present
from ..cache import digest
from ..parts import Part
from ..rows import family
from .reports import Reports
from .runs import NamedRun
from .stack import Stack


@dataclass(frozen=True)
class Responses:
    """Runs and items are numbered from 0 here."""

    runs: list[Run]
    tables: dict[str, list[pa.Table]]


def clusters_of(stack: Stack) -> Indexes:
    """Items that name the same picture, or the same cluster, are one. A name that all items share says nothing."""
    names = [name for name, _ in family(stack.table.column_names, "picture")]
    names = ["cluster", *names] if "cluster" in stack.table.column_names else names
    if not names:
        return np.arange(stack.size)
    labels = pc.coalesce(*(stack.per_item(name) for name in names))
    if pc.count_distinct(labels).as_py() < 2:
        return np.arange(stack.size)
    return codes(pa.array(np.where(present(labels), codes(labels), -1 - np.arange(stack.size))))


def collect_responses(
    stack: Stack,
    benchmark: str,
    runs: Sequence[NamedRun],
    clusters: Indexes,
    measures: Mapping[str, Cells],
    part_numbers: Mapping[Part, int],
    reports: Reports,
) -> Responses:
    run = _run_numbers(stack, runs)
    if any(len(each.members) > 1 for each in runs):
        run = _without_overlap(stack, run, reports)
    parts = np.array([part_numbers.get(piece.part, 0) for piece in stack.pieces])
    response = (parts[stack.piece] << PART_SHIFT) + stack.place
    kept, table, cluster = run >= 0, stack.table, clusters[stack.item]
    responses = pa.table(
        {"response": response, "run": run, "item": stack.item, "cluster": cluster, "repeat": table["repeat"]}
        | {"rater": _pseudonyms(table["rater"]), "empty": mask(table["empty"]), "failed": table["failed"]}
    )
    tables: dict[str, list[pa.Table]] = {"responses": [responses.filter(kept)], "scores": [], "measures": []}

    def having(rows: np.ndarray) -> set[int]:
        return set(np.flatnonzero(np.bincount(run[rows & kept])).tolist())

    scored: dict[tuple[str, ...], set[int]] = {}
    for name, (metric, judge) in family(table.column_names, "score"):
        rows = present(table[name]) & kept
        size = int(rows.sum())
        labels = {"metric": constant(metric, size), "judge": constant(judge or None, size)}
        tables["scores"].append(
            pa.table({"response": response[rows], "run": run[rows], **labels, "score": table[name].filter(rows)})
        )
        scored[metric, judge] = having(rows)
    measured: dict[str, set[int]] = {}
    stated = {key[0]: table[name] for name, key in family(table.column_names, "measure")}
    for name, cells in {**measures, **stated}.items():
        rows = present(cells) & kept
        tables["measures"].append(
            pa.table({"response": response[rows], "name": constant(name, int(rows.sum())), "value": cells.filter(rows)})
        )
        measured[name] = having(rows)

    sizes = np.bincount(run[kept], minlength=len(runs))
    pairs = np.sort(run[kept] * stack.size + cluster[kept])
    clustered = set((pairs[1:][pairs[1:] == pairs[:-1]] // stack.size).tolist()) | having(present(table["rater"]))
    with_replies = having(present(table["empty"]))
    with_steps, with_calls = having(present(table["called"])), having(mask(table["called"]))
    described: list[Run] = []
    for number, each in enumerate(runs):
        # In the order of the run's own file, whose first metric is its default.
        own = (key for piece, _ in each.members for _, key in family(piece.part.about.filled, "score"))
        keys = [key for key in own if number in scored[key]]
        described.append(
            replace(
                each.without_rows(number, benchmark),
                metrics=tuple(dict.fromkeys(metric for metric, _ in keys)),
                judges=tuple(dict.fromkeys(judge for _, judge in keys if judge)),
                measures=tuple(name for name, members in measured.items() if number in members),
                responses=int(sizes[number]),
                clustered=number in clustered,
                has_replies=number in with_replies,
                has_steps=number in with_steps,
                has_tool_calls=number in with_calls,
            )
        )
    return Responses(described, tables)


def _run_numbers(stack: Stack, runs: Sequence[NamedRun]) -> Indexes:
    """For each row; -1 where it only describes an item."""
    starts = np.cumsum([0, *(len(piece.part.about.runs) + 1 for piece in stack.pieces)])
    start_of = dict(zip(stack.pieces, starts, strict=False))
    numbers = np.full(starts[-1], -1)
    for number, run in enumerate(runs):
        numbers[[start_of[piece] + index + 1 for piece, index in run.members]] = number
    return numbers[starts[stack.piece] + np.asarray(pc.fill_null(stack.table["run"], -1)) + 1]


def _without_overlap(stack: Stack, run: Indexes, reports: Reports) -> Indexes:
    """Where a run is spread over files, a response that stands in two of them counts once."""
    latest = np.zeros(len(run), bool)
    latest[last_rows([pa.array(run), pa.array(stack.item), stack.table["repeat"], stack.table["rater"]])] = True
    for piece, lost in enumerate(np.bincount(stack.piece[~latest & (run >= 0)])):
        if lost:
            reports.warn(stack.pieces[piece].part, f"{count(lost, 'row')} replaced by the same rows of a later file.")
    return np.where(latest, run, -1)


def _pseudonyms(raters: Cells) -> Cells:
    """Raters' ids are personal, so they go no further than this: each becomes a number, in a scrambled order."""
    names = sorted(pc.unique(raters).drop_null().to_pylist(), key=digest)
    return map_distinct(raters, {name: number + 1 for number, name in enumerate(names)}.get, pa.int32())
