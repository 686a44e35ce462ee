"""A Selection applied to a Study: its names checked, and its rows offered to SQL."""

import copy
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from ..data.catalog import Facet, Run
from ..data.errors import EvalsightError, unknown
from ..data.result import RUN_COLUMNS, Column, Counts
from ..data.selection import JUDGE_RULES, Selection
from ..data.study import Derived, Study
from ..data.totals import TOTALS_NOTE
from ..data.wording import listing
from .grouping import Grouping, grouping, split_pair
from .needs import FACETS, why_no_rows
from .outcomes import baseline_of, outcomes
from .picking import among, item_groups, kept_items
from .reviews.counts import plus_reviews
from .reviews.reviewed import exclusions
from .total_counts import beyond_totals, plus_totals


@dataclasses.dataclass(frozen=True)
class _Regrouping:
    query: str
    values: dict[str, Any]
    by: Grouping | None  # these two still define `item_groups`
    within: Grouping | None


class Scope:
    """`sql` runs a query that can read these relations beside the study's tables:

    outcomes      (response, run, item, cluster, repeat, rater, score) of the whole study; NULL is unscored
    picked_items  the rows of `items` that the selection keeps
    picked        the outcomes of the selected runs on those items
    item_groups   (item, panel, grp): the codes of `within` and `by`; 0 where unused, MISSING for no value
    grouped       `picked` with panel and grp; a response stands once for each group of its item
    """

    def __init__(self, study: Study, selection: Selection) -> None:
        if not study.runs:
            raise EvalsightError("No results were found. `evalsight check` says what became of each file.")
        self.study, self.selection = study, selection
        runs = _named(study.runs, "benchmark", selection.benchmark)
        by_model, by_condition = _named(runs, "model", selection.model), _named(runs, "condition", selection.condition)
        in_condition = {run.run for run in by_condition}
        self._asked = [run for run in by_model if run.run in in_condition]
        _check_scoring(runs, selection)

        benchmarks = {run.benchmark for run in self._asked or runs}
        self._facets = [facet for facet in study.catalog.facets if facet.benchmark in benchmarks]
        self.where = self._filters()
        self.by = self._grouping(selection.by, selection.merge, selection.cut)
        self.within = self._grouping(selection.within)
        for name in {*self.where, selection.by, selection.within} - {None}:
            benchmarks &= {facet.benchmark for facet in self._facets if facet.name == name}
        runs = [run for run in self._asked if run.benchmark in benchmarks]
        self.runs = [run for run in runs if not beyond_totals(self, run)]
        self.benchmarks = list(dict.fromkeys(run.benchmark for run in runs))
        self._totals_left = [run for run in runs if beyond_totals(self, run)]
        self._regrouping: _Regrouping | None = None
        self._read: Sequence[Run] | None = None

    def narrowed(self, **changes: Any) -> "Scope":
        """The scope of the same selection with some fields changed."""
        return Scope(self.study, dataclasses.replace(self.selection, **changes))

    def ungrouped(self) -> "Scope":
        return Scope(self.study, self.selection.ungrouped())

    def of_runs(self, runs: Iterable[Run]) -> "Scope":
        """The same items and groups, for other runs of the selected benchmarks."""
        scope = copy.copy(self)
        scope.runs = list(runs)
        return scope

    def against_rest(self, code: int) -> "Scope":
        """Two groups: the items of one group, and all others."""
        assert self.by is not None
        scope = copy.copy(self)
        scope.by = dataclasses.replace(self.by, only=code, multiple=False)
        return scope

    def regrouped(self, query: str, by: Grouping, within: Grouping | None, /, **values: Any) -> "Scope":
        """For groups that no facet gives. `query` yields the columns of `grouped`, from `outcomes` and `item_groups`.

        Its rows become `picked` and `grouped`, so tallies and tests read them; `by` and `within` label its codes.
        """
        scope = copy.copy(self)
        scope._regrouping = _Regrouping(query, values, self.by, self.within)
        scope.by, scope.within = by, within
        return scope

    def main_facet(self) -> str:
        if not self._facets:
            raise EvalsightError(f"This needs {FACETS.what}.")
        return self._facets[0].name

    def sql(self, query: str, /, **values: Any) -> pd.DataFrame:
        table = outcomes(self.study, self.selection)
        by, within = (self._regrouping or self).by, (self._regrouping or self).within
        items, runs = self._items(), among(run.run for run in self.runs)
        groups = item_groups(self.study, items, by, within) if by or within else None
        picked = f"FROM outcomes {f'JOIN {items.name} USING (item)' * bool(self.where)} WHERE {runs}"
        grouped = "SELECT *, 0 AS panel, 0 AS grp FROM picked"
        if self._regrouping:
            picked = f"FROM ({self._regrouping.query}) WHERE {runs}"
            grouped, values = "FROM picked", self._regrouping.values | values
        elif groups:
            grouped = f"FROM outcomes JOIN item_groups USING (item) WHERE {runs}"
        relations = f"""
            WITH outcomes AS NOT MATERIALIZED (FROM {table.name}),
            picked_items AS NOT MATERIALIZED (FROM items JOIN {items.name} USING (item)),
            item_groups AS NOT MATERIALIZED (
                {f"FROM {groups.name}" if groups else f"SELECT item, 0 AS panel, 0 AS grp FROM {items.name}"}),
            picked AS NOT MATERIALIZED ({picked}),
            grouped AS NOT MATERIALIZED ({grouped})"""
        body = query.strip()
        body = f", {body.removeprefix('WITH')}" if body.startswith("WITH") else body
        selected = {"runs": [run.run for run in self.runs], "benchmarks": self.benchmarks}
        return self.study.sql(f"{relations}\n{body}", **(selected | values))

    def _items(self) -> Derived:
        return kept_items(self.study, self.benchmarks, self.where, exclusions(self.study, self.selection))

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Replace the codes `run`, `panel` and `grp` by benchmark, model, condition, within and group."""
        names: dict[str, Any] = {}
        if "run" in frame:
            runs = [self.study.runs[number] for number in frame["run"]]
            names = {key: [getattr(run, key) for run in runs] for key in ("benchmark", "model", "condition")}
        for code, name, groups in (("panel", "within", self.within), ("grp", "group", self.by)):
            if groups and code in frame:
                names[name] = [groups.label(each) for each in frame[code]]
        rest = frame.drop(columns=["run", "panel", "grp"], errors="ignore").reset_index(drop=True)
        return pd.concat([pd.DataFrame(names, dtype="str"), rest], axis=1)

    def columns(self) -> tuple[Column, ...]:
        """The columns that `named` makes, with groups headed by their facets."""
        groupings = (("within", self.within), ("group", self.by))
        return (*RUN_COLUMNS, *(Column(name, each.facet, "name") for name, each in groupings if each))

    @property
    def is_regrouped(self) -> bool:
        return self._regrouping is not None

    def counts(self) -> Counts:
        def count() -> pd.Series:
            return self.sql("SELECT count(DISTINCT item), count(score), count(*) - count(score) FROM picked").iloc[0]

        key = ("counts", outcomes(self.study, self.selection).name, self._items().name, *(run.run for run in self.runs))
        row = count() if self.is_regrouped else self.study.memo.get(key, count)
        counts = Counts(sum(bool(run.responses or run.totals.tallies) for run in self.runs), *map(int, row))
        return plus_reviews(self, counts if self.is_regrouped else plus_totals(self, counts))

    def note_only(self, runs: Sequence[Run]) -> None:
        """For an analysis that read other runs than those selected: the notes are to be about these."""
        self._read = runs

    def notes(self) -> list[str]:
        """What applies to every number computed from these runs."""
        runs = self.runs if self._read is None else self._read
        notes = list(dict.fromkeys(line for run in runs for line in run.note.splitlines()))
        notes += dict.fromkeys(self._bound_note(run) for run in runs if run.role == "upper bound")
        if left := dict.fromkeys(run.benchmark for run in self._asked if run.benchmark not in self.benchmarks):
            notes.append(f"Left out, for lack of the chosen facet: {listing(left)}.")
        notes += self._totals_notes(runs)
        if any(len(run.judges) > 1 for run in runs):
            rule = self.selection.judge
            wording = {
                "any": "A reply is right if any judge accepts it.",
                "all": "A reply is right if every judge that gave a verdict accepts it.",
                "mean": "A reply's score is the mean of its judges' verdicts.",
            }
            notes.append(wording.get(rule, f"Verdicts are those of the judge {rule}."))
        if metrics := {self.selection.metric or run.metrics[0] for run in runs if len(run.metrics) > 1}:
            notes.append(f"Scores are the metric {listing(sorted(metrics))}.")
        return notes

    def _totals_notes(self, runs: Sequence[Run]) -> list[str]:
        notes = [TOTALS_NOTE] * any(run.totals.tallies for run in runs)
        if notes and (self.selection.empty, self.selection.errors) != (Selection.empty, Selection.errors):
            notes.append("Totals were counted by their script, so the rules for empty replies and errors pass them by.")
        if left := self._totals_left:
            names = listing(dict.fromkeys(map(self.study.label, left)))
            notes.append(f"Left out, as totals do not tell {beyond_totals(self, left[0])}: {names}.")
        return notes

    def _bound_note(self, run: Run) -> str:
        retried = f"'{self.study.display.name(run.condition)}' retried only the items that were wrong at baseline"
        if baseline_of(self.study, run):
            return f"{retried}, so it is an upper bound: right at baseline, plus recovered."
        return f"{retried}. The baseline of {run.model} is not loaded, so its score is the share recovered."

    def _facet(self, name: str) -> list[Facet]:
        if facets := [facet for facet in self._facets if facet.name == name]:
            return facets
        if not self._facets and (why := why_no_rows(self.study, *self.selection.benchmark)):
            raise EvalsightError(f"There is no facet '{name}'.{why}")
        raise unknown("facet", name, (facet.name for facet in self._facets))

    def _grouping(self, name: str | None, merge: Sequence[str] = (), cuts: Sequence[float] = ()) -> Grouping | None:
        return None if name is None else grouping(self.study, self._facet(name), merge, cuts)

    def _filters(self) -> dict[str, list[str]]:
        filters: dict[str, list[str]] = {}
        for pair in self.selection.where:
            name, value = split_pair(pair, [facet.name for facet in self._facets], "facet")
            facets = self._facet(name)
            valid = [each for facet in facets for each in facet.values]
            if value not in valid and not any(facet.continuous for facet in facets):
                raise unknown(f"value of {name}", value, valid)
            filters.setdefault(name, []).append(value)
        return filters


def _named(runs: Sequence[Run], field: str, names: Sequence[str]) -> list[Run]:
    valid = [getattr(run, field) for run in runs]
    for name in names:
        if name not in valid:
            raise unknown(field, name, valid)
    return [run for run in runs if not names or getattr(run, field) in names]


def _check_scoring(runs: Sequence[Run], selection: Selection) -> None:
    judges = [*JUDGE_RULES, *(judge for run in runs for judge in run.judges)]
    if selection.judge not in judges:
        raise unknown("judge", selection.judge, judges)
    metrics = [metric for run in runs for metric in run.metrics]
    if selection.metric is not None and selection.metric not in metrics:
        raise unknown("metric", selection.metric, metrics)
