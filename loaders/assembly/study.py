"""Parts in; the catalog and the tables of data/schema.py out."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from ...data.catalog import Benchmark, Catalog, Facet, Run
from ..arrow import Cells, constant, mask, pc
from ..cache import Tables
from ..finding import Listing
from ..parts import Part
from ..rows import FIXED, family
from .copies import without_copies
from .facets import find_facets
from .pictures import locate, pictures_table, wanted_pictures
from .pieces import Group
from .reports import Reports
from .responses import clusters_of, collect_responses
from .runs import name_runs
from .short_names import short_names
from .stack import Stack
from .tasks import group_by_task
from .totals import add_totals

_CHUNK = 122_880  # rows, as in DuckDB's own row groups
_YES_OR_NO = pa.array(["yes", "no", "true", "false"])


def assemble(parts: Sequence[Part], listing: Listing, simulated: Sequence[Path]) -> tuple[Catalog, Tables]:
    """`simulated` are the folders of simulated results."""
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
        runs += [replace(run, run=run.run + offsets["run"]) for run in responses.runs]
        facets += found.facets
        pictured = len({each.item for each in pictures if each.path})
        benchmarks.append(Benchmark(group.name, stack.size, pictured, _is_yes_no(own["questions"][0]["reference"])))
        _report_undescribed(stack, len(group.tables), reports)

    add_totals(parts, benchmarks, runs, facets, reports)
    invented = _under(simulated, groups, parts)
    benchmarks = [replace(each, simulated=each.name in invented) for each in benchmarks]
    shown = len({each.path for pictures in wanted for each in pictures} - {None})
    missing = sum(len({each.item for each in pictures}) for pictures in wanted) - sum(b.pictured for b in benchmarks)
    files = tuple(str(part.source) for part in with_replies)
    outcomes = reports.files(shown, missing, len({name for part in parts for name in part.about.embedded}))
    catalog = Catalog(tuple(benchmarks), tuple(runs), tuple(facets), outcomes, files, short_names(runs))
    return catalog, {name: _joined(pieces) for name in list(tables) if (pieces := tables.pop(name))}


def _under(folders: Sequence[Path], groups: Sequence[Group], parts: Sequence[Part]) -> set[str | None]:
    """The benchmarks that have rows or totals from under these folders."""
    under = {part for part in parts if any(map(part.source.is_relative_to, folders))}
    with_rows = {group.name for group in groups if any(piece.part in under for piece in group.pieces)}
    return with_rows | {run.benchmark for part in under for run in part.about.runs if run.totals}


def _joined(pieces: Sequence[pa.Table]) -> pa.Table:
    """In chunks of the size that DuckDB takes in fastest: twice as fast as those of 50,000 rows."""
    table = pa.concat_tables(pieces)
    return pa.concat_tables(table.slice(start, _CHUNK).combine_chunks() for start in range(0, len(table) or 1, _CHUNK))


def _is_yes_no(references: Cells) -> bool:
    words = pc.ascii_lower(pc.ascii_trim(references, " .\n\r\t"))
    return bool(mask(pc.is_in(words, _YES_OR_NO)).mean() > 0.5)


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
