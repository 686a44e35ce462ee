"""The groups that may be tested against each other, and the test that their design calls for."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.catalog import Run
from ..data.selection import Correction
from ..data.wording import count, listing
from ..stats import corrections
from ..stats.clustered import GroupSums
from .grouping import MISSING
from .scope import Scope
from .tallies import tallies


class _Responses:
    """Of the runs that are not independent. Fetched only if some test needs them, then once for all."""

    def __init__(self, scope: Scope, runs: list[int]) -> None:
        self._scope = scope.of_runs(scope.study.runs[run] for run in runs)

    @functools.cached_property
    def _rows(self) -> tuple[pd.DataFrame, Any]:
        rows = self._scope.sql(
            f"""
            SELECT run, panel, grp, cluster, coalesce(rater + 1, 0) AS rater, score
            FROM grouped
            WHERE score IS NOT NULL AND grp != {MISSING}
            """
        )
        return rows, rows.groupby(["run", "panel"]).indices

    def sums(self, run: int, panel: int) -> GroupSums:
        rows, places = self._rows
        group, cluster, rater, score = (
            rows[name].to_numpy()[places[run, panel]] for name in ("grp", "cluster", "rater", "score")
        )
        rated = 1 < len(np.unique(rater)) < len(rater)
        return GroupSums.of(group, cluster, score, rater if rated else None)


@dataclass(frozen=True)
class Groups:
    """One run's groups within one panel. They share no item."""

    run: Run
    panel: int
    labels: list[str]
    cells: pd.DataFrame  # their tallies
    independent: bool  # every response is an independent right or wrong
    responses: _Responses

    def sums(self) -> GroupSums:
        """For the tests of groups that are not independent."""
        return self.responses.sums(self.run.run, self.panel)


def comparable_groups(scope: Scope) -> Iterator[Groups]:
    """Where an item can have several values, each value stands against the rest. Items with no value are left out."""
    assert scope.by is not None
    views = [scope.against_rest(code) for code in range(len(scope.by.labels))] if scope.by.multiple else [scope]
    for view in views:
        assert view.by is not None
        cells = tallies(view)
        cells = cells[(cells["n"] > 0) & (cells["grp"] != MISSING)]
        dependent = {*cells.loc[~cells["independent"], "run"].tolist(), *_spanning(view)}
        responses = _Responses(view, sorted(dependent))
        for _, members in cells.groupby(["run", "panel"], sort=False):
            run = scope.study.runs[members["run"].iloc[0]]
            labels = [view.by.label(code) for code in members["grp"]]
            if len(labels) > 1 or not scope.by.multiple:
                yield Groups(run, int(members["panel"].iloc[0]), labels, members, run.run not in dependent, responses)


def _spanning(scope: Scope) -> list[int]:
    """Runs whose scored responses share a picture or a rater, even if no two in one group do."""
    clustered = [run for run in scope.runs if run.clustered]
    if not clustered:
        return []
    query = """
        SELECT run FROM picked WHERE score IS NOT NULL GROUP BY run
        HAVING count(DISTINCT cluster) < count(*) OR count(DISTINCT rater) BETWEEN 2 AND count(*) - 1"""
    return scope.of_runs(clustered).sql(query)["run"].tolist()


def corrected(tests: pd.DataFrame, family: Sequence[str], method: Correction) -> pd.DataFrame:
    """Add `p_adjusted`, and `family_size`. A family is the rows that agree in the `family` columns."""
    p = tests["p"].astype(float).groupby([tests[key] for key in family])
    return tests.assign(
        p_adjusted=p.transform(lambda values: corrections.adjust(values, method)).astype(float),
        family_size=p.transform("count"),
    )


def correction_method(tests: pd.DataFrame, family: str, method: Correction) -> str:
    """The sentence that names the correction, the family and its size."""
    if method == "none":
        return "P values are not corrected for multiple tests."
    least, most = tests["family_size"].where(tests["family_size"] > 0).agg(["min", "max"]).fillna(0)
    size = count(most, "test") if least == most else f"{least:.0f} to {most:.0f} tests"
    return f"{corrections.NAMES[method]} covers {family} ({size})."


def across_runs(tests: pd.DataFrame, method: Correction) -> pd.DataFrame:
    """`corrected`, for a table whose finding picks among the runs of one benchmark and condition."""
    return corrected(tests, ["benchmark", "condition"], method)


def across_runs_method(tests: pd.DataFrame, method: Correction) -> tuple[str, str]:
    """For the method and for its details."""
    family = "all runs shown" + " of one benchmark and condition" * (
        tests.groupby(["benchmark", "condition"]).ngroups > 1
    )
    moves = "Selecting more or fewer models changes the family, and so the adjusted p."
    return correction_method(tests, family, method), moves * (method != "none")


def tests_used(tests: pd.DataFrame) -> str:
    """Such as "chi-square or Fisher exact test"; empty if none is defined."""
    names = sorted(set(tests.dropna(subset="p")["test"]), key=str.casefold)
    return f"{listing(names, last='or')} test" * bool(names)


def grouping_notes(scope: Scope) -> list[str]:
    assert scope.by is not None
    notes = [f"An item can have several values of {scope.by.facet}, so each is tested against the rest."]
    missing = int(scope.sql(f"SELECT count(DISTINCT item) FROM item_groups WHERE grp = {MISSING}").iloc[0].sum())
    left_out = [f"Left out of the tests: {count(missing, 'item')} with no {scope.by.facet}."]
    return notes * scope.by.multiple + left_out * bool(missing)
