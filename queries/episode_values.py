"""The scores and measures of episodes, found by their names whichever reader gave them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ..data.catalog import HUMANS, Run
from ..data.episodes import ERRORS, METRICS, RATES, SWITCHES, episode_name
from ..data.errors import EvalsightError
from ..data.result import Counts
from ..data.study import Derived, Study
from .episode_estimates import Quantity, estimates
from .experiments import counts_in
from .needs import Need, benchmark_has, runs_of
from .outcomes import outcomes
from .picking import as_grouped
from .scope import Scope

_COUNTS = ("view_switches", "goals_achieved", "actions", "operations", "errors", "path_efficiency")
_COLUMNS = tuple(dict.fromkeys((*METRICS, *_COUNTS, *ERRORS, *SWITCHES)))

# Where success is the default metric, it is the outcome: reviews and the rule for API errors apply to it. If they
# change it, SPL and SSR follow, since both are defined by it.
_ROWS = """
    SELECT * REPLACE (
        if(is_outcome, score, sr) AS sr,
        CASE WHEN changed AND score = 0 AND list_contains({with_spl}::INTEGER[], run) THEN 0
             WHEN changed AND score = 1 AND sr = 0 THEN path_efficiency
             ELSE spl END AS spl,
        CASE WHEN changed AND score = 0 AND sr = 1 THEN NULL
             WHEN changed AND score = 1 AND sr = 0 AND ssr IS NOT NULL THEN 1
             ELSE ssr END AS ssr)
    FROM (
        SELECT *, list_contains({by_outcome}::INTEGER[], run) AS is_outcome,
               is_outcome AND score IS DISTINCT FROM sr AS changed
        FROM {outcomes} LEFT JOIN {values} USING (response))"""
_IN_ROWS = ("sr", "spl", "ssr", "path_efficiency")
_SHARED = """item IN (
    SELECT item FROM picked JOIN runs USING (run)
    WHERE score IS NOT NULL
    GROUP BY item, benchmark
    HAVING count(DISTINCT run) = (
        SELECT count(DISTINCT run) FROM picked JOIN runs own USING (run)
        WHERE score IS NOT NULL AND own.benchmark = runs.benchmark))"""


def _sources(study: Study, run: Run) -> dict[str, tuple[str, str]]:
    """By our name: the table that holds it, and its name there. A display name counts, so any column can be named.

    A lone run's numeric columns are facets, since no other run shows that they belong to the response.
    """
    alone = len(runs_of(study, run.benchmark)) == 1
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

    def has(study: Study, run: Run) -> bool:
        own = _sources(study, run).keys()
        return bool(own & set(names) or (together and own >= set(together)))

    return Need(what, benchmark_has(has))


_STEPS = "agents' steps with the devices' state machines"
EPISODES = _having(f"a score sheet of episodes (id, SR, SSR, SPL, ...), or {_STEPS}", ("ssr", "spl", "state_f1", "tir"))
PATH_LENGTHS = _having(f"the SPL of each episode: a column of a score sheet, or {_STEPS}", ("spl",))
ERROR_TYPES = _having(_STEPS, tuple(ERRORS), together=("errors", "spl"))


def _values(study: Study, names: Mapping[int, Mapping[str, tuple[str, str]]]) -> Derived:
    """A row for each response that has any, with a column for each name that some run gives or `_ROWS` reads.

    A rate is in percent if most of its values above 0 are above 1. What is then outside 0 to 1 is undefined.
    """
    found = [(run, ours, *place) for run, own in names.items() for ours, place in own.items()]
    given = {ours for _, ours, *_ in found}
    columns = ", ".join(
        f"avg(value) FILTER (place = {place}) AS {name}" if name in given else f"NULL::DOUBLE AS {name}"
        for place, name in enumerate(_COLUMNS)
        if name in given or name in _IN_ROWS
    )
    sources = [(run, _COLUMNS.index(ours), ours in RATES, kind, name) for run, ours, kind, name in found]
    return study.derive(
        ("episode values", tuple(found)),
        f"""
        WITH numbers AS (
            SELECT response, run, place, is_rate, value
            FROM (
                SELECT response, run, name, value, 'measures' AS kind FROM measures JOIN responses USING (response)
                UNION ALL
                SELECT response, run, facet, number, 'facets' FROM facets JOIN responses USING (item)
                WHERE run IN (SELECT run FROM sources WHERE kind = 'facets')
            ) JOIN sources USING (run, name, kind)
        ), scales AS (
            SELECT run, place, if(is_rate AND 2 * countif(value > 1) > countif(value > 0), 100, 1) AS scale
            FROM numbers
            GROUP BY run, place, is_rate
        ), named AS (
            SELECT response, place, value / scale AS value FROM numbers JOIN scales USING (run, place)
            WHERE value >= 0 AND (value <= scale OR NOT is_rate)
            UNION ALL
            SELECT response, place, score
            FROM scores JOIN sources ON scores.run = sources.run AND metric = name AND kind = 'scores'
        )
        SELECT response, {columns} FROM named GROUP BY response
        """,
        sources=pd.DataFrame(sources, columns=["run", "place", "is_rate", "kind", "name"]),
    )


class Episodes:
    """`rows` is a relation: `grouped`, with a column for each name of data/episodes.py. NULL is undefined.

    If `shared`, it holds only the episodes that every selected run has a score for.
    """

    def __init__(self, scope: Scope, need: Need, shared: bool = False) -> None:
        study = scope.study
        benchmarks = [benchmark for benchmark in scope.benchmarks if need.met(study, benchmark)]
        if scope.runs and not benchmarks:
            raise EvalsightError(f"This needs {need.what}.")
        self.scope = scope.narrowed(metric=None, benchmark=tuple(benchmarks)) if benchmarks else scope
        names = {run.run: _sources(study, run) for run in study.runs}
        self.given = {"sr", *(name for run in self.scope.runs for name in names[run.run])}
        self._kept = _SHARED if shared else "true"
        table, values = outcomes(study, self.scope.selection), _values(study, names)
        query = _ROWS.format(
            by_outcome=[run.run for run in study.runs if _default_is_success(run, names[run.run])],
            with_spl=[run for run, own in names.items() if "spl" in own],
            outcomes=table.name,
            values=values.name,
        )
        self._table = study.derive(query, query)
        stored = {*_IN_ROWS, *(name for own in names.values() for name in own)}
        absent = "".join(f", NULL::DOUBLE AS {name}" for name in _COLUMNS if name not in stored)
        self.rows = f"(SELECT *{absent} FROM {as_grouped(self._table)} WHERE {self._kept})"

    def estimates(self, quantities: Mapping[str, Quantity]) -> pd.DataFrame:
        return estimates(self.scope, self.rows, quantities)

    def counts(self) -> Counts:
        return counts_in(self.scope, self._kept)

    def is_uneven(self) -> bool:
        """Whether some runs of a benchmark played other episodes than others."""
        sets = self.scope.sql(
            f"""
            SELECT DISTINCT benchmark, bit_xor(hash(item)) AS played
            FROM (SELECT DISTINCT run, item FROM picked WHERE score IS NOT NULL AND {self._kept}) JOIN runs USING (run)
            GROUP BY benchmark, run"""
        )
        return bool(sets["benchmark"].duplicated().any())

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


def _default_is_success(run: Run, sources: Mapping[str, tuple[str, str]]) -> bool:
    if not run.metrics:
        return False
    named = {place: ours for ours, place in sources.items()}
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
