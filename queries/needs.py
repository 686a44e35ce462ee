"""The data that an analysis or a page cannot do without."""

from collections.abc import Callable
from dataclasses import dataclass

from ..data.catalog import Run
from ..data.study import Study
from ..data.totals import TOTALS_NOTE


@dataclass(frozen=True)
class Need:
    what: str  # completes "It needs ...", and says which file would bring it
    test: Callable[[Study, str], bool]  # of one benchmark; it reads the catalog, not the tables
    totals: bool = False  # a benchmark with no rows can meet it

    def met(self, study: Study, benchmark: str) -> bool:
        return (self.totals or study.benchmarks[benchmark].items > 0) and self.test(study, benchmark)


def why_no_rows(study: Study, *benchmarks: str) -> str:
    """A sentence to follow that of an unmet need, if these benchmarks, or else all, have nothing but totals."""
    runs = [run for run in study.runs if not benchmarks or run.benchmark in benchmarks]
    return f" {TOTALS_NOTE}" * (any(run.totals.tallies for run in runs) and not any(run.responses for run in runs))


def runs_of(study: Study, benchmark: str) -> list[Run]:
    return [run for run in study.runs if run.benchmark == benchmark]


def benchmark_has(wanted: Callable[[Study, Run], object]) -> Callable[[Study, str], bool]:
    """The test of a Need that one run can meet."""
    return lambda study, benchmark: any(wanted(study, run) for run in runs_of(study, benchmark))


RUNS = Need(
    "a result file, with one row for each item",
    benchmark_has(lambda _, run: run.responses or run.totals.tallies),
    totals=True,
)
FACETS = Need(
    "a category for each item: a column in the result files, or an item table with the same ids",
    lambda study, benchmark: bool(study.facets(benchmark)),
    totals=True,
)
