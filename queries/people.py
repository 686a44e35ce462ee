"""People as the reference for models: which people a run is set beside, and their answers on its items."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.catalog import Run
from ..data.result import Counts
from ..data.study import Study
from ..data.wording import count, listing
from ..stats.intervals import Floats
from ..stats.observers import Codes
from .grouping import MISSING
from .needs import FACETS, Need, runs_of
from .scope import Scope

NO_PAIRS = "No selected model has a score on an item that people answered."
# Of the runs in `picked`. A rater who answered an item twice still counts once.
PER_RATER = """
    SELECT run, item, cluster, coalesce(rater, 0) AS rater, avg(score) AS score
    FROM picked
    WHERE score IS NOT NULL
    GROUP BY ALL"""


def people_of(study: Study, benchmark: str) -> list[Run]:
    """Baselines first. A probe asks another question, so its answers say nothing of difficulty."""
    runs = [run for run in runs_of(study, benchmark) if run.human and run.role != "probe"]
    return sorted(runs, key=lambda run: run.role != "baseline")


PEOPLE = Need(
    "people's answers: OccludeBench's human files, model-vs-human trial CSVs, or a table with a rater column",
    lambda study, benchmark: bool(people_of(study, benchmark)),
)
PEOPLE_AND_FACETS = Need(
    f"{PEOPLE.what}; and {FACETS.what}",
    lambda study, benchmark: PEOPLE.met(study, benchmark) and FACETS.met(study, benchmark),
)


def reference_for(study: Study, run: Run) -> Run | None:
    """The people of the run's own condition, or else those of the baseline."""
    people = people_of(study, run.benchmark)
    return next((each for each in people if each.condition == run.condition), next(iter(people), None))


def selected_people(scope: Scope) -> list[Run]:
    """The people that the selection speaks of, whether or not its model filter keeps them."""
    found = (run if run.human else reference_for(scope.study, run) for run in scope.runs)
    return list(dict.fromkeys(run for run in found if run))


def selected_models(scope: Scope) -> list[Run]:
    """Probes only where their condition was asked for."""
    return [run for run in scope.runs if not run.human and (run.role != "probe" or scope.selection.condition)]


@dataclass(frozen=True, eq=False)
class Answers:
    """An entry for each person on each item. Items, pictures and raters are numbered from 0."""

    items: Codes  # the study's number of each item, rising
    pictures: Codes  # of each item
    item: Codes
    rater: Codes
    score: Floats

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Answers":
        items, first, item = np.unique(rows["item"].to_numpy(np.int64), return_index=True, return_inverse=True)
        pictures = np.unique(rows["cluster"].to_numpy()[first], return_inverse=True)[1]
        rater = np.unique(rows["rater"].to_numpy(), return_inverse=True)[1]
        return cls(items, pictures, item, rater, rows["score"].to_numpy(np.float64))

    @functools.cached_property
    def sizes(self) -> Codes:
        return np.bincount(self.item)

    @functools.cached_property
    def accuracy(self) -> Floats:
        """Of each item: the mean over its raters."""
        return np.bincount(self.item, self.score) / self.sizes

    @property
    def picture(self) -> Codes:
        return self.pictures[self.item]


@dataclass(frozen=True)
class Pair:
    """A model and people on the items that both have a score on. Models with the same items share `answers`."""

    run: Run
    people: Run
    panel: int
    grp: int
    score: Floats  # the model's, of each of `answers.items`
    answers: Answers

    @property
    def key(self) -> dict[str, int]:
        return {"run": self.run.run, "panel": self.panel, "grp": self.grp}


def people_answers(scope: Scope, people: Sequence[Run]) -> dict[int, pd.DataFrame]:
    rows = scope.of_runs(people).sql(f"{PER_RATER} ORDER BY run, item, rater")
    return {run.run: rows[rows["run"] == run.run] for run in people}


class Pairs:
    """Every selected model beside its people, in every group of the scope."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._people = {run: found for run in selected_models(scope) if (found := reference_for(scope.study, run))}
        self._all = list(self._pairs())
        scope.note_only([*self._people, *self._people.values()])

    def __iter__(self) -> Iterator[Pair]:
        return iter(self._all)

    def _pairs(self) -> Iterator[Pair]:
        people = list(dict.fromkeys(self._people.values()))
        answered = people_answers(self._scope, people)
        scores = self._scope.of_runs(self._people).sql(
            f"""
            SELECT run, panel, grp, item, avg(score) AS score
            FROM grouped
            WHERE score IS NOT NULL AND grp != {MISSING}
              AND item IN (SELECT item FROM outcomes WHERE list_contains($people::INTEGER[], run))
            GROUP BY ALL
            ORDER BY run, panel, grp, item
            """,
            people=[run.run for run in people],
        )
        known: dict[tuple[int, bytes], Answers] = {}
        for _, own in scores.groupby(["run", "panel", "grp"]):
            number, panel, grp = (int(own[key].iloc[0]) for key in ("run", "panel", "grp"))
            run, items = self._scope.study.runs[number], own["item"].to_numpy()
            theirs = answered[self._people[run].run]
            if (key := (self._people[run].run, items.tobytes())) not in known:
                known[key] = Answers.of(theirs.loc[np.isin(theirs["item"].to_numpy(), items)])
            if len(shared := known[key].items):
                score = own["score"].to_numpy()[np.searchsorted(items, shared)]
                yield Pair(run, self._people[run], panel, grp, score, known[key])

    def counts(self) -> Counts:
        return self._scope.of_runs([*self._people, *dict.fromkeys(self._people.values())]).counts()

    def notes(self) -> tuple[str, ...]:
        study, paired = self._scope.study, {pair.run for pair in self}
        notes: list[str] = []
        if alone := [study.label(run) for run in selected_models(self._scope) if run not in paired]:
            notes.append(f"Left out, having no scored item in common with people: {listing(alone)}.")
        if other := dict.fromkeys(pair.run.condition for pair in self if pair.run.condition != pair.people.condition):
            names = listing(map(study.display.name, other))
            notes.append(f"People were not tested under {names}, so their baseline answers are the reference there.")
        if lacking := self._unpaired():
            notes.append(f"Up to {count(lacking, 'item')} of a model are left out, as no person has a score there.")
        if self._scope.by and len(self._scope.sql(f"FROM item_groups WHERE grp = {MISSING} LIMIT 1")):
            notes.append(f"Items with no {self._scope.by.facet} are left out.")
        return tuple(notes)

    def _unpaired(self) -> int:
        query = """
            SELECT count(DISTINCT item) AS items
            FROM picked JOIN references_ USING (run)
            ANTI JOIN (SELECT run AS people, item FROM outcomes WHERE score IS NOT NULL
                       AND run IN (SELECT people FROM references_)) USING (people, item)
            WHERE score IS NOT NULL
            GROUP BY run"""
        pairs = [(run.run, people.run) for run, people in self._people.items()]
        references = pd.DataFrame(pairs, columns=["run", "people"], dtype=int)
        return int(max(self._scope.sql(query, references_=references)["items"], default=0))
