"""What every analysis has in common: declared needs and options, one way to be called, and a memory of Results."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..data.errors import EvalsightError, unknown
from ..data.options import options_of, updated
from ..data.result import Origin, Result
from ..data.selection import Selection
from ..data.study import Study
from .needs import RUNS, Need, why_no_rows
from .reviews.counts import review_notes
from .scope import Scope

Options = TypeVar("Options")

NO_GROUPS = "This analysis has no groups; to see one group, filter the items (--where)."


@dataclass(frozen=True)
class Analysis(Generic[Options]):
    name: str
    title: str
    options: type[Options]
    needs: Need
    grouped: bool  # it always groups items, by the benchmark's main facet unless `by` names another
    whole: bool  # it never does
    compute: Callable[[Scope, Options], Result]

    def __call__(self, study: Study, selection: Selection | None = None, /, **keywords: Any) -> Result:
        """Keywords are the fields of Selection and of this analysis's options, named as on the command line."""
        known = options_of(Selection) | options_of(self.options)
        for name in keywords.keys() - known.keys():
            raise unknown("option", name, known)
        chosen, options = updated(selection or Selection(), keywords), updated(self.options(), keywords)
        with study.reviews.held():
            result = study.memo.get((self.name, chosen, options), lambda: self._run(study, chosen, options))
        # A caller who changes a table must not change the remembered one.
        extras = {name: dataclasses.replace(each, frame=each.frame.copy(False)) for name, each in result.extras.items()}
        return dataclasses.replace(result, table=result.table.copy(False), extras=extras)

    def _run(self, study: Study, selection: Selection, options: Options) -> Result:
        scope = Scope(study, selection)
        if not any(self.needs.met(study, benchmark) for benchmark in selection.benchmark or study.benchmarks):
            raise EvalsightError(f"'{self.name}' needs {self.needs.what}.{why_no_rows(study, *selection.benchmark)}")
        if self.grouped and selection.by is None:
            scope = scope.narrowed(by=scope.main_facet())
        dropped = self.whole and bool(scope.by or scope.within)
        scope = scope.ungrouped() if dropped else scope
        result = self.compute(scope, options)
        origin, simulated = Origin.of(study, scope.selection, self.name), study.simulated(*scope.benchmarks)
        origin = dataclasses.replace(origin, title=self.title, options=options, simulated=simulated)
        notes = (*[NO_GROUPS] * dropped, *result.notes, *scope.notes(), *review_notes(scope))
        return dataclasses.replace(result, origin=origin, notes=notes)


def analysis(
    title: str, options: type[Options], needs: Need = RUNS, grouped: bool = False, whole: bool = False
) -> Callable[[Callable[[Scope, Options], Result]], Analysis[Options]]:
    """Make a function of a Scope and its options an Analysis, named after the function."""
    return lambda compute: Analysis(compute.__name__.replace("_", "-"), title, options, needs, grouped, whole, compute)
