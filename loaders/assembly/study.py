"""Parts in; the catalog and the tables of data/schema.py out."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa

from ...data.catalog import Benchmark, Catalog, Facet, Run
from ..arrow import constant, pc
from ..cache import Tables
from ..finding import Listing
from ..parts import Part
from ..rows import FIXED, family
from .copies import without_copies
from .facets import find_facets
from .pictures import locate, pictures_table, wanted_pictures
from .reports import Reports
from .responses import clusters_of, collect_responses
from .runs import name_runs
from .short_names import short_names
from .stack import Stack
from .tasks import group_by_task
from .totals import add_totals

_FEWEST_IN_CHUNK = 4096  # rows


def assemble(parts: Sequence[Part], listing: Listing) -> tuple[Catalog, Tables]:
    reports = Reports(parts, listing)
    groups = group_by_task(without_copies(parts, reports), listing, reports)
    with_replies = dict.fromkeys(piece.part for group in groups for piece in group.pieces)
    part_numbers = {part: number for number, part in enumerate(with_replies)}
    stacks = [Stack(group) for group in groups]
    wanted = [wanted_pictures(stack) for stack in stacks]
    locate(wanted, stacks, listing)

    benchmarks: list[Benchmark] = []
    runs: list[Run] = []
    facets: list[Facet] = []
    tables: dict[str, list[pa.Table]] = defaultdict(list)
    for group, stack, pictures in zip(groups, stacks, wanted, strict=True):
        found, clusters = find_facets(stack, group.name, reports), clusters_of(stack)
        named = name_runs(group.pieces)
        responses = collect_responses(stack, group.name, named, clusters, found.measures, part_numbers, reports)
        own = _item_tables(stack, group.name, clusters) | responses.tables
        own |= {"facets": found.tables, "pictures": [pictures_table(pictures, listing)]}

        # Items, clusters and runs were numbered from 0 within the benchmark.
        first_item = sum(benchmark.items for benchmark in benchmarks)
        offsets = {"item": first_item, "cluster": first_item, "run": len(runs)}
        for name, pieces in own.items():
            tables[name] += [_shifted(table, offsets) for table in pieces]
        runs += [msgspec.structs.replace(run, run=run.run + offsets["run"]) for run in responses.runs]
        facets += found.facets
        benchmarks.append(Benchmark(group.name, stack.size, len({each.item for each in pictures if each.path})))
        _report_undescribed(stack, len(group.tables), reports)

    add_totals(parts, benchmarks, runs, facets, reports)
    if runs:
        fields = ("run", "benchmark", "model", "condition", "role", "baseline", "severity")
        rows = [{name: getattr(run, name) for name in fields} | {"metric": (*run.metrics, None)[0]} for run in runs]
        tables["runs"] = [pa.Table.from_pylist(rows)]
    shown = len({each.path for pictures in wanted for each in pictures} - {None})
    missing = sum(len({each.item for each in pictures}) for pictures in wanted) - sum(b.pictured for b in benchmarks)
    files = tuple(str(part.source) for part in with_replies)
    outcomes = reports.files(shown, missing, len({name for part in parts for name in part.about.embedded}))
    catalog = Catalog(tuple(benchmarks), tuple(runs), tuple(facets), outcomes, files, short_names(runs))
    return catalog, {name: _joined(pieces) for name, pieces in tables.items() if pieces}


def _joined(pieces: Sequence[pa.Table]) -> pa.Table:
    """DuckDB spends as long on a chunk of a few rows as on one of thousands."""
    table = pa.concat_tables(pieces)
    small = table.num_rows < _FEWEST_IN_CHUNK * max(each.num_chunks for each in table.columns)
    return table.combine_chunks() if small else table


def _item_tables(stack: Stack, benchmark: str, clusters: np.ndarray) -> dict[str, list[pa.Table]]:
    item = np.arange(stack.size)
    texts = {name: stack.long_text(name, FIXED[name]) for name in ("question", "reference", "options")}
    details = dict(family((name for piece in stack.pieces for name in piece.part.about.filled), "detail"))
    return {
        "items": [
            pa.table({"item": item, "benchmark": constant(benchmark, stack.size), "id": stack.ids, "cluster": clusters})
        ],
        "questions": [pa.table({"item": item, **texts})],
        "details": [
            pa.table(
                {"item": item, "name": constant(key[0], stack.size), "value": stack.long_text(name, pa.string())}
            ).drop_null()
            for name, key in details.items()
        ],
    }


def _shifted(table: pa.Table, offsets: dict[str, int]) -> pa.Table:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    numbers = {name: pc.add(columns[name], offsets[name]).cast(pa.int32()) for name in offsets if name in columns}
    return pa.table(columns | numbers)


def _report_undescribed(stack: Stack, tables: int, reports: Reports) -> None:
    """A run's ids that the item tables lack have no facets, which the user should hear of."""
    if not tables:
        return
    described = np.zeros(stack.size, bool)
    described[stack.item[~stack.is_response]] = True
    for piece, rows in enumerate(np.bincount(stack.piece[~described[stack.item]])):
        if rows:
            reports.warn(stack.pieces[piece].part, f"The item table lacks the id of {rows:,} of its rows.")
