"""Runs that have totals and no rows. They are named as other runs are, and bring no items."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...data.catalog import Benchmark, Facet, Run
from ...data.totals import Totals
from ..parts import Part
from .facets import natural_order
from .pieces import Piece
from .reports import Reports
from .runs import NamedRun, name_runs


def add_totals(
    parts: Sequence[Part], benchmarks: list[Benchmark], runs: list[Run], facets: list[Facet], reports: Reports
) -> None:
    """Extend the lists. Totals that bear the names of a run with rows become that run's."""
    pieces = [
        Piece(part, part.source.parent, part.about.runs[0].benchmark)
        for part in parts
        if any(run.totals for run in part.about.runs)
    ]
    pieces.sort(key=lambda piece: str(piece.task))  # so a benchmark comes before its entity masking
    places = {(run.benchmark, run.model, run.condition): run.run for run in runs}
    # Counts, AMBER's scores and each kind of array come in files of their own, whose runs are not rivals for a name.
    for name, kind in dict.fromkeys((str(piece.task), _kind(piece)) for piece in pieces):
        for named in name_runs([piece for piece in pieces if (piece.task, _kind(piece)) == (name, kind)]):
            number = places.setdefault((name, named.info.model, named.info.condition), len(runs))
            if number == len(runs):
                runs.append(named.without_rows(number, name))
            runs[number] = _with_totals(runs[number], named, reports)
    for name in dict.fromkeys(run.benchmark for run in runs):
        if all(benchmark.name != name for benchmark in benchmarks):
            benchmarks.append(Benchmark(name, 0, 0))
            tallies = (tally for run in runs if run.benchmark == name for tally in run.totals.tallies)
            if categories := sorted({tally.category for tally in tallies if tally.category}, key=natural_order):
                facets.append(Facet(name, "category", tuple(categories), numeric=False, multiple=False))


def _kind(piece: Piece) -> tuple[str, ...]:
    return tuple(series.name for series in (piece.part.about.runs[0].totals or Totals()).series[:1])


def _with_totals(run: Run, named: NamedRun, reports: Reports) -> Run:
    """Several files are one run's only where the user named them alike. The last then stands."""
    *replaced, (piece, index) = named.members
    for other, _ in replaced:
        reports.warn(other.part, f"{piece.part.source.name} replaces its figures. Give each file a name of its own.")
    before, own = run.totals, piece.part.about.runs[index].totals or Totals()
    if own.tallies and run.responses:
        reports.warn(piece.part, "Where a run also has rows, they stand in place of its totals.")
        return run
    totals = Totals(own.tallies or before.tallies, (*before.series, *own.series), own.chance or before.chance)
    return replace(run, totals=totals, note=run.note or named.info.note)
