"""The scores and measures of episodes, found by their names whichever reader gave them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from ..data.catalog import HUMANS, Run
from ..data.episodes import ERRORS, METRICS, RATES, SWITCHES, episode_name
from ..data.errors import EvalsightError
from ..data.result import Counts
from ..data.study import Derived, Study
from ..stats.intervals import Floats, floats
from .episode_estimates import Quantity, estimates
from .experiments import counts_in, on_shared_items
from .needs import Need, benchmark_has, runs_of
from .outcomes import outcomes
from .picking import among, as_grouped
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
_READ = {
    "scores": "SELECT response, score AS value FROM scores WHERE metric = $name",
    "measures": "SELECT response, value FROM measures WHERE name = $name",
    "facets": "SELECT response, number AS value FROM facets JOIN responses USING (item) WHERE facet = $name",
}
_IN_ROWS = ("sr", "spl", "ssr", "path_efficiency")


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
    """For the responses of runs that give any name: a column for each name that is given, or that `_ROWS` reads."""
    playing = among(run for run, own in names.items() if own)
    responses = study.sql(f"SELECT response, run FROM responses WHERE {playing} ORDER BY response")
    numbers, runs = responses["response"].to_numpy(), responses["run"].to_numpy()
    givers = defaultdict[tuple[str, str, str], list[int]](list)
    for run, own in names.items():
        for ours, place in own.items():
            givers[ours, *place].append(run)
    columns = {name: np.full(len(runs), np.nan) for name in dict.fromkeys((*_IN_ROWS, *(key[0] for key in givers)))}
    for (ours, table, name), own in givers.items():
        rows = study.sql(_READ[table], name=name)
        places, values = np.searchsorted(numbers, rows["response"]), floats(rows["value"])
        places = places.clip(max=len(runs) - 1)
        kept = (numbers[places] == rows["response"].to_numpy()) & np.isin(runs[places], own) & (values >= 0)
        places, values = places[kept], values[kept]
        if ours in RATES and table != "scores":
            values = _as_fractions(values, runs[places], len(study.runs))
            places, values = places[values <= 1], values[values <= 1]
        sizes = np.bincount(places, minlength=len(runs))  # several judges' scores are averaged
        np.divide(np.bincount(places, values, len(runs)), sizes, out=columns[ours], where=sizes > 0)
    # A failure's SPL is 0 by definition, and a sheet may leave it blank. Where successes lack it too, it is unknown.
    blank, success = np.isnan(columns["spl"]), columns["sr"]
    whole = np.setdiff1d(runs[~blank], runs[blank & (success > 0)])
    columns["spl"][blank & (success == 0) & np.isin(runs, whole)] = 0
    return study.table("FROM found", found=pd.DataFrame({"response": numbers, **columns}, copy=False))


def _as_fractions(rates: Floats, runs: NDArray[np.integer], size: int) -> Floats:
    """A run's rates are in percent if most of those above 0 are above 1."""
    in_percent = 2 * np.bincount(runs, rates > 1, size) > np.bincount(runs, rates > 0, size)
    return rates / np.where(in_percent, 100, 1)[runs]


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
        self._kept = on_shared_items(self.scope) if shared else "true"
        scope.note_only([replace(run, metrics=()) for run in self.scope.runs])  # every metric is read, so none is named
        key = ("episode values", *(tuple(own.items()) for own in names.values()))
        table, values = outcomes(study, self.scope.selection), study.lasting.get(key, lambda: _values(study, names))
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
