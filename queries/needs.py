"""The data that an analysis or a page cannot do without."""

from collections.abc import Callable
from dataclasses import dataclass

from ..data.study import Study


@dataclass(frozen=True)
class Need:
    what: str  # completes "It needs ...", and says which file would bring it
    met: Callable[[Study, str], bool]  # by one benchmark; it reads the catalog, not the tables

    def met_in(self, study: Study) -> bool:
        return any(self.met(study, benchmark) for benchmark in study.benchmarks)


RUNS = Need("a result file, with one row for each item", lambda study, benchmark: True)
FACETS = Need(
    "a category for each item: a column in the result files, or an item table with the same ids",
    lambda study, benchmark: bool(study.facets(benchmark)),
)
