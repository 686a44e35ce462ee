"""What every page is given."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ...data.catalog import Facet, Run
from ...data.options import updated
from ...data.selection import Selection
from ...data.study import Study
from ...figures.look import Look
from ...loaders.loading import Survey
from ...loaders.uploads import Stored, Upload
from ...queries.scope import Scope


@dataclass(frozen=True)
class Desk:
    """The files behind the study, and the ways to change them."""

    survey: Survey
    problem: str  # why they do not load as they are now
    refresh: Callable[[], object]
    upload: Callable[[Sequence[Upload]], Stored]


@dataclass(frozen=True)
class View:
    study: Study
    benchmark: str  # the screen shows one at a time; "" in a study with no runs
    selection: Selection
    look: Look
    desk: Desk | None = None

    @property
    def scope(self) -> Scope:
        return Scope(self.study, self.selection)

    @property
    def facets(self) -> dict[str, Facet]:
        return self.study.facets(self.benchmark)

    @property
    def all_runs(self) -> list[Run]:
        """The benchmark's runs, selected or not."""
        return [run for run in self.study.runs if run.benchmark == self.benchmark]

    @property
    def models_runs(self) -> list[Run]:
        """Those of the selected models, under every condition."""
        return [run for run in self.all_runs if not self.selection.model or run.model in self.selection.model]

    def run_choices(self, runs: list[Run]) -> dict[str, str]:
        return {run.key: self.study.label(run) for run in runs}

    def narrowed(self, **changes: Any) -> "View":
        return dataclasses.replace(self, selection=updated(self.selection, changes))
