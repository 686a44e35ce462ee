"""Runs under an intervention, each against the same model's clean run."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.catalog import Run
from ..data.interventions import CLEAN, ENTITY_KINDS, IMAGE_SWAP, NO_IMAGE, Intervention, intervention
from ..data.result import P_COLUMNS, Column, interval
from ..data.study import Study
from ..stats.intervals import ALPHA
from .group_tests import corrected, correction_method
from .pairing import paired_test
from .scope import Scope
from .sentences import deciding_p
from .tallies import CELL
from .totals import FISHER, compared, compared_method

# The reference as yes or no; otherwise NULL.
TRUTH = """CASE lower(trim(reference, ' .\n\r\t'))
    WHEN 'yes' THEN 'yes' WHEN 'true' THEN 'yes' WHEN 'no' THEN 'no' WHEN 'false' THEN 'no' END"""
CHANGE_COLUMNS = (
    Column("difference", "Change from clean", "points"),
    interval("points", "difference_low", "difference_high"),
    *P_COLUMNS,
)
SHARED_NOTE = "Changes are measured on the items that a run shares with its clean run."


@dataclass(frozen=True)
class Treated:
    run: Run
    done: Intervention | None  # None where the condition's name does not tell
    clean: Run | None

    @property
    def kind(self) -> str | None:
        return self.done and self.done.kind

    @property
    def keeps_answers(self) -> bool:
        """An edited or exchanged picture, or a condition that we do not know, may have other right answers."""
        return self.kind not in (*ENTITY_KINDS, IMAGE_SWAP, NO_IMAGE) if self.done else self.clean is None


def treatments(study: Study) -> Sequence[Treated]:
    """For every run, by its number."""
    return study.lasting.get("treatments", lambda: _treatments(study))


def _treatments(study: Study) -> list[Treated]:
    stated = _stated_severities(study)
    done = [
        None
        if run.role in ("probe", "upper bound")
        else intervention(run.condition, stated.get(run.run) if run.severity is None else run.severity)
        for run in study.runs
    ]
    peers: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in study.runs:
        peers[run.benchmark, run.model].append(run)

    def clean(run: Run) -> Run | None:
        others, own = [each for each in peers[run.benchmark, run.model] if each is not run], done[run.run]
        if run.baseline or not own or own.harmless:
            return next((each for each in others if each.condition == run.baseline), None)
        harmless = {each.kind: other for other in reversed(others) if (each := done[other.run]) and each.harmless}
        return harmless.get(own.kind) or harmless.get(CLEAN) or next(iter(harmless.values()), None)

    return [Treated(run, done[run.run], clean(run)) for run in study.runs]


def _stated_severities(study: Study) -> dict[int, float]:
    """From a severity column that has one value in each run."""
    if not any("severity" in run.measures for run in study.runs):
        return {}
    query = """
        SELECT run, min(value) AS severity FROM measures JOIN responses USING (response)
        WHERE name = 'severity' GROUP BY run HAVING min(value) = max(value)"""
    return dict(study.sql(query).itertuples(index=False))


def is_scored(run: Run) -> bool:
    return bool(run.metrics or run.totals.tallies)


def with_clean_runs(scope: Scope, wanted: Callable[[Treated], object]) -> Scope:
    """The selected runs that are wanted, each model's together, with the clean runs that they are compared with."""
    treated = treatments(scope.study)
    chosen = [run for run in scope.runs if wanted(treated[run.run])]
    runs = {run.run for run in chosen} | {clean.run for run in chosen if (clean := treated[run.run].clean)}
    read = in_order(scope.study, [scope.study.runs[number] for number in sorted(runs)])
    scope.note_only(read)
    return scope.of_runs(read)


def in_order(study: Study, runs: Sequence[Run]) -> list[Run]:
    """By benchmark and model; the clean run, then rising severities, then the other conditions."""
    treated = treatments(study)
    benchmarks, models = list(study.benchmarks), study.display.ordered(run.model for run in study.runs)

    def place(run: Run) -> tuple[object, ...]:
        each = treated[run.run]
        kind, severity = (each.done.kind, each.done.severity) if each.done else ("", None)
        reference = each.clean is None and (not each.done or each.done.harmless)
        entity = ENTITY_KINDS.index(kind) if kind in ENTITY_KINDS else -1
        within = (not reference, severity is None, entity, kind, severity or 0)
        return benchmarks.index(run.benchmark), models.index(run.model), *within

    return sorted(runs, key=place)


def by_run_order(scope: Scope, cells: pd.DataFrame) -> pd.DataFrame:
    place = {run.run: index for index, run in enumerate(scope.runs)}
    ordered = cells.assign(place=cells["run"].map(place)).sort_values(["place", "panel", "grp"])
    return ordered.drop(columns="place").reset_index(drop=True)


def clean_pairs(scope: Scope) -> list[tuple[Run, Run]]:
    treated = treatments(scope.study)
    return [(run, clean) for run in scope.runs if (clean := treated[run.run].clean) and clean in scope.runs]


def adjusted_by_model(scope: Scope, table: pd.DataFrame) -> pd.DataFrame:
    """A family is one model's tests on one benchmark, so showing more models changes no p value."""
    runs = [scope.study.runs[number] for number in table["run"]]
    families = table.assign(family=[f"{run.benchmark}\0{run.model}" for run in runs])
    return corrected(families, ["family"], scope.selection.correction).drop(columns="family")


def adjustment_method(scope: Scope, table: pd.DataFrame) -> str:
    tested = table.dropna(subset="p")
    return correction_method(tested, "each model's tests", scope.selection.correction) * bool(len(tested))


def against_clean(scope: Scope, cells: pd.DataFrame) -> pd.DataFrame:
    """The cells, in the order of the runs, with the change from the clean run and its test.

    `own` and `clean` are the two rates on the items that both runs have; for totals, on all of each one's.
    """
    tests = compared(scope, clean_pairs(scope), grouped=True, cells=cells)
    names = {"run_a": "run", "run_b": "clean_run", "n": "shared", "accuracy_a": "own", "accuracy_b": "clean"}
    names |= {"low": "difference_low", "high": "difference_high", "only_a": "gained", "only_b": "lost"}
    kept = [*names, "panel", "grp", "both", "difference", "detectable", "p", "test"]
    found = tests[kept].rename(columns=names)
    table = cells.merge(found.astype(dict.fromkeys(CELL, np.int64)), how="left", on=list(CELL))
    return adjusted_by_model(scope, by_run_order(scope, table))


def change_method(scope: Scope, table: pd.DataFrame) -> str:
    """The brief method of rows of `against_clean`."""
    return f"{paired_test(table)} {adjustment_method(scope, table)}".strip()


def change_intervals(table: pd.DataFrame) -> str:
    """For `mixed_intervals`."""
    kinds = dict.fromkeys("Newcombe" if test == FISHER else "Bonett-Price" for test in table["test"].dropna())
    return f"{' or '.join(kinds)} for changes" * bool(kinds)


def change_details(table: pd.DataFrame) -> str:
    tested = table.dropna(subset="test")
    return f"Each run is set against the same model's clean run. {compared_method(tested)}" * bool(len(tested))


def on_fewer_items(table: pd.DataFrame) -> bool:
    """Whether, in rows of `against_clean`, some change is from another rate than the clean run's own row shows."""
    sizes = table[[*CELL, "items"]].rename(columns={"run": "clean_run", "items": "clean_items"})
    rows = table.dropna(subset="shared").merge(sizes.astype({"clean_run": float}))
    return bool((rows["shared"] < rows[["items", "clean_items"]].max(axis=1)).any())


def significance(scope: Scope, row: pd.Series) -> str:
    return deciding_p(scope, row) + ", not significant" * bool(row["p_adjusted"] >= ALPHA)
