"""The models that can be set side by side, their scores as matrices, and the slices of their items."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.catalog import Facet, Run
from ..stats.intervals import floats
from ..stats.slices import LEAST_ITEMS, Indexes, Marks
from .grouping import grouping
from .scope import Scope

MOST_PAIRED = 12  # the facets of a benchmark, from its first, that are also searched in pairs


@dataclass(frozen=True)
class Slice:
    parts: tuple[tuple[str, str], ...]  # (facet, group). Only the first can be a bin of a continuous facet
    members: Indexes


def model_runs(scope: Scope) -> list[Run]:
    """No people and no probes; and unless conditions are named, the baselines of a benchmark that has any."""
    runs = [run for run in scope.runs if run.responses and not run.human and run.role != "probe"]
    based = set() if scope.selection.condition else {run.benchmark for run in runs if run.role == "baseline"}
    return [run for run in runs if run.role == "baseline" or run.benchmark not in based]


def settings(scope: Scope) -> Iterator[Scope]:
    """A scope for the model runs of each benchmark and condition."""
    runs = model_runs(scope)
    for key in dict.fromkeys((run.benchmark, run.condition) for run in runs):
        yield scope.of_runs(run for run in runs if (run.benchmark, run.condition) == key)


def marks_of(setting: Scope) -> tuple[pd.Index, Marks]:
    """The items that have a score, in the order of the rows of their marks. Columns follow the runs."""
    rows = setting.sql("SELECT run, item, cluster, score FROM picked WHERE score IS NOT NULL")
    item, score = rows["item"].to_numpy(), rows["score"].to_numpy(float)
    cluster = np.full(item.max(initial=0) + 1, -1)
    cluster[item] = rows["cluster"]
    items = np.argsort(cluster, kind="stable")[np.count_nonzero(cluster < 0) :]
    place = np.zeros(len(cluster), np.intp)
    place[items] = np.arange(len(items))
    shape = (len(items), len(setting.runs))
    columns = np.zeros(len(setting.study.runs), np.intp)
    columns[[run.run for run in setting.runs]] = np.arange(shape[1])
    column = columns[rows["run"]]
    cell = place[item] * shape[1] + column
    total, n = (np.bincount(cell, each, shape[0] * shape[1]).reshape(shape) for each in (score, None))
    squares = np.bincount(column, score**2, shape[1]).astype(float)
    return pd.Index(items), Marks(floats(total), floats(n), squares, np.unique(cluster[items], return_inverse=True)[1])


def slices_of(setting: Scope, items: pd.Index) -> list[Slice]:
    """Those large enough to test. Of slices that hold the same items, the first and simplest stands for all."""
    facets = list(setting.study.facets(setting.runs[0].benchmark).values())
    groups = {facet.name: _groups(setting, facet, items) for facet in facets}
    paired = sorted(facets[:MOST_PAIRED], key=lambda facet: not facet.continuous)
    pairs = [(a, b) for a, b in itertools.combinations(paired, 2) if not b.continuous]
    found: dict[bytes, Slice] = {}
    for chosen in [*((facet,) for facet in facets), *pairs]:
        rows, labels = groups[chosen[0].name]
        names = [labels]
        if len(chosen) == 2:
            second, labels = groups[chosen[1].name]
            rows, names = rows.merge(second, on="row"), [*names, labels]
        shape = [len(each) for each in names]
        codes = np.ravel_multi_index(tuple(rows.drop(columns="row").to_numpy().T), shape)
        order = np.lexsort((rows["row"], codes))
        members = rows["row"].to_numpy()[order]
        codes, starts, sizes = np.unique(codes[order], return_index=True, return_counts=True)
        for each in np.flatnonzero((sizes >= LEAST_ITEMS) & (sizes <= len(items) - LEAST_ITEMS)):
            values = (labels[code] for labels, code in zip(names, np.unravel_index(codes[each], shape), strict=True))
            own = members[starts[each] : starts[each] + sizes[each]]
            parts = tuple(zip((facet.name for facet in chosen), values, strict=True))
            found.setdefault(own.tobytes(), Slice(parts, own))
    return list(found.values())


def _groups(setting: Scope, facet: Facet, items: pd.Index) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """(row, code) and the labels of the codes, as `--by` and Browse have them."""
    groups = grouping(setting.study, [facet], (), ())
    query, values = groups.sql("by")
    query = f"SELECT DISTINCT item, code FROM ({query}) WHERE code IS NOT NULL"
    rows = setting.study.memo.get(("codes", groups), lambda: setting.study.sql(query, **values))
    rows = pd.DataFrame({"row": items.get_indexer(pd.Index(rows["item"])), "code": rows["code"].to_numpy(np.intp)})
    return rows.loc[(rows["row"] >= 0) & rows["code"].between(0, len(groups.labels) - 1)], groups.labels
