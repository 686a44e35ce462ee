"""The scores and measures of episodes, found by their names whichever reader gave them, and their intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from ..data.catalog import HUMANS, Run
from ..data.episodes import ERRORS, METRICS, RATES, SWITCHES, episode_name
from ..data.errors import EvalsightError
from ..data.study import Derived, Study
from ..stats.intervals import Moments, floats, ratio, two_way_variance
from ..stats.ratios import ratio_interval
from .needs import Need
from .scope import Scope
from .tallies import CELL, tallies

_COUNTS = ("view_switches", "goals_achieved", "actions", "operations", "errors")
_COLUMNS = tuple(dict.fromkeys((*METRICS, *_COUNTS, *ERRORS, *SWITCHES)))
_CELL = ", ".join(CELL)


def _sources(study: Study, run: Run) -> dict[str, tuple[str, str]]:
    """By our name: the table that holds it, and its name there. A display name counts, so any column can be named.

    A lone run's numeric columns are facets, since no other run shows that they belong to the response.
    """
    alone = sum(each.benchmark == run.benchmark for each in study.runs) == 1
    facets = [name for name, facet in study.facets(run.benchmark).items() if facet.numeric] if alone else []
    tables = {"facets": facets, "measures": run.measures, "scores": run.metrics}
    return {
        ours: (table, name)
        for table, names in tables.items()
        for name in reversed(names)
        if (ours := episode_name(study.display.name(name)) or episode_name(name))
    }


def _having(what: str, names: Sequence[str], together: Sequence[str] = ()) -> Need:
    """Some run has one of `names`, or all of `together`."""

    def met(study: Study, benchmark: str) -> bool:
        found = (_sources(study, run).keys() for run in study.runs if run.benchmark == benchmark)
        return any(own & set(names) or (together and own >= set(together)) for own in found)

    return Need(what, met)


_STEPS = "agents' steps with the devices' state machines"
EPISODES = _having(f"a score sheet of episodes (id, SR, SSR, SPL, ...), or {_STEPS}", ("ssr", "spl", "state_f1", "tir"))
PATH_LENGTHS = _having(f"the SPL of each episode: a column of a score sheet, or {_STEPS}", ("spl",))
ERROR_TYPES = _having(_STEPS, tuple(ERRORS), together=("errors", "spl"))


def _values(study: Study) -> Derived:
    """A row for each response that has any, with a column for each of our names."""
    found = [(run.run, ours, *place) for run in study.runs for ours, place in _sources(study, run).items()]
    columns = ", ".join(f"avg(value) FILTER (ours = '{name}') AS {name}" for name in _COLUMNS)
    return study.derive(
        ("episode values", tuple(found)),
        f"""
        WITH numbers AS (
            SELECT response, run, name, value, 'measures' AS kind FROM measures JOIN responses USING (response)
            UNION ALL
            SELECT response, run, facet, number, 'facets' FROM facets JOIN responses USING (item)
            WHERE run IN (SELECT run FROM sources WHERE kind = 'facets')
        ), named AS (
            SELECT response, ours, value / if(list_contains($rates, ours) AND max(value) OVER own > 1, 100, 1) AS value
            FROM numbers JOIN sources USING (run, name, kind)
            WINDOW own AS (PARTITION BY run, ours)
            UNION ALL
            SELECT response, ours, score
            FROM scores JOIN sources ON scores.run = sources.run AND metric = name AND kind = 'scores'
        )
        SELECT response, {columns} FROM named
        WHERE value >= 0 AND (value <= 1 OR NOT list_contains($rates, ours))
        GROUP BY response
        """,
        sources=pd.DataFrame(found, columns=["run", "ours", "kind", "name"]),
        rates=list(RATES),
    )


class Episodes:
    """`rows` is a relation: `grouped`, with a column for each name of data/episodes.py. NULL is undefined."""

    def __init__(self, scope: Scope, need: Need) -> None:
        study = scope.study
        benchmarks = [benchmark for benchmark in scope.benchmarks if need.met(study, benchmark)]
        if scope.runs and not benchmarks:
            raise EvalsightError(f"This needs {need.what}.")
        self.scope = scope.narrowed(metric=None, benchmark=tuple(benchmarks)) if benchmarks else scope
        self._table = _values(study)
        # Where success is the default metric, it is the outcome: reviews and the rule for API errors apply to it.
        by_outcome = [run.run for run in self.scope.runs if _default_is_success(study, run)]
        self.rows = f"""(
            SELECT * REPLACE (if(list_contains({by_outcome}::INTEGER[], run), score, sr) AS sr)
            FROM grouped LEFT JOIN {self._table.name} USING (response))"""

    def shares(self, name: str, query: str, **values: Any) -> pd.DataFrame:
        """Tallies by cell and `name`, of a query with the columns of `grouped`, `name` and a `share` for the score."""
        rows = f"(SELECT {_CELL}, item, cluster, rater, {name}, share AS score FROM ({query}))"
        return tallies(self.scope, (*CELL, name), rows, **values)

    def step_shares(self, name: str, query: str) -> pd.DataFrame:
        """The same for shares of steps, `part` of `whole` in each episode. An episode's steps are not independent."""
        rows = f"""(
            SELECT {_CELL}, item, cluster, rater, {name}, least(greatest(round(part - step, 6), 0), 1) AS score
            FROM (SELECT *, unnest(range(whole::BIGINT)) AS step FROM ({query}) WHERE part IS NOT NULL))"""
        return tallies(self.scope.of_runs(replace(run, clustered=True) for run in self.scope.runs), (*CELL, name), rows)

    def ratios(self, top: str, bottom: str) -> pd.DataFrame:
        """By cell, the ratio of two sums over the episodes that have both: n, value, low, high."""

        def sums(unit: str) -> pd.DataFrame:
            return self.scope.sql(
                f"""
                SELECT {_CELL}, count(*) AS clusters, fsum(s * s) AS ss, fsum(s * n) AS sn, fsum(n * n) AS nn,
                       fsum(s) AS top, fsum(n) AS bottom, sum(episodes) AS episodes
                FROM (
                    SELECT {_CELL}, {unit}, fsum({top}) AS s, fsum({bottom}) AS n, count(*) AS episodes
                    FROM {self.rows}
                    WHERE {top} IS NOT NULL AND {bottom} IS NOT NULL
                    GROUP BY ALL
                )
                GROUP BY ALL
                ORDER BY {_CELL}
                """
            )

        cells = sums("cluster")
        value, clusters = ratio(cells["top"], cells["bottom"]), floats(cells["clusters"])

        def variance_of(frame: pd.DataFrame) -> Any:
            moments = Moments(*(floats(frame[name]) for name in ("clusters", "ss", "sn", "nn")))
            return moments.variance(value, floats(cells["bottom"]))

        variance = variance_of(cells)
        if any(run.human for run in self.scope.runs):
            raters = sums("rater")
            crossed = (raters["clusters"] > 1).to_numpy()
            both = two_way_variance(variance, variance_of(raters), variance_of(sums("cluster, rater")))
            variance = np.where(crossed, both, variance)
            clusters = np.where(crossed, np.minimum(clusters, raters["clusters"]), clusters)
        low, high = ratio_interval(value, variance, clusters)
        return cells[list(CELL)].assign(n=cells["episodes"].astype(np.int64), value=value, low=low, high=high)

    def most_often(self, kind: str, run: Run, most: int, group: str | None, panel: str | None) -> list[str]:
        """The ids of the episodes in which a run has most steps of a kind, within a group and panel if named."""
        assert kind in _COLUMNS
        query = f"""
            SELECT run, panel, grp, id, sum({kind}) AS steps FROM {self.rows} JOIN items USING (item)
            WHERE run = $run AND {kind} > 0
            GROUP BY ALL
            ORDER BY steps DESC, id"""
        rows = self.scope.named(self.scope.sql(query, run=run.run))
        for key, wanted in (("group", group), ("within", panel)):
            rows = rows[rows[key] == wanted] if key in rows else rows
        return rows["id"].head(most).tolist()


def _default_is_success(study: Study, run: Run) -> bool:
    if not run.metrics:
        return False
    named = {place: ours for ours, place in _sources(study, run).items()}
    return named.get(("scores", run.metrics[0]), None if "sr" in named.values() else "sr") == "sr"


def leading_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The models of the first benchmark and condition, or the people if they are alone: a finding mixes none."""
    rows = table[table.groupby(["benchmark", "condition"], sort=False).ngroup() == 0]
    models = rows[rows["model"] != HUMANS]
    return models if len(models) else rows


def setting_of(scope: Scope, row: pd.Series) -> str:
    """Where a row of a finding belongs, if the table holds others: ` (blur, Toaster)`."""
    varied = {"benchmark": len(scope.benchmarks) > 1, "condition": len({run.condition for run in scope.runs}) > 1}
    names = [scope.study.display.name(row[key]) for key, several in varied.items() if several]
    return f" ({', '.join(names)})" if names else ""


def group_of(scope: Scope, row: pd.Series) -> str:
    """` on Toaster`, or ` on task length 2`; nothing where items are not grouped."""
    name = scope.study.display.name
    facets = {"group": scope.selection.by, "within": scope.selection.within}
    labels = [
        f"{name(facet).replace('_', ' ')} {row[key]}" if row[key][:1].isdigit() else name(row[key])
        for key, facet in facets.items()
        if facet
    ]
    return f" on {' within '.join(labels)}" if labels else ""
