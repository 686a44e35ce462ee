"""The scored replies of a selection with their lengths: the unit, the trim, and what is set apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ..data.catalog import Run
from ..data.errors import EvalsightError
from ..data.options import option
from ..data.result import Column, Result
from ..data.study import Derived, Study
from ..data.wording import count, listing
from .counting import UNIT_NAMES, Unit, has_unit, reply_lengths
from .needs import Need, runs_of
from .outcomes import PASS_MARK, outcomes
from .people import people_of, reference_for, selected_models
from .picking import among, as_grouped
from .scope import Scope

UnitChoice = Literal["auto", "tokens", "reasoning", "output", "words", "characters", "cl100k_base"]

NO_LENGTHS = "No scored reply in this selection has a length above zero."
BANDS = ("hard", "middling", "easy")
_TRIM = 0.95


def measurable(run: Run) -> bool:
    return has_unit(run, "words") or has_unit(run, "tokens")


def measurable_models(study: Study, benchmark: str) -> list[Run]:
    return [run for run in runs_of(study, benchmark) if run.metrics and not run.human and measurable(run)]


REPLIES = Need(
    "a model's scored replies, or their token counts in a column such as output_tokens",
    lambda study, benchmark: bool(measurable_models(study, benchmark)),
)


@dataclass(frozen=True)
class LengthOptions:
    unit: UnitChoice = option("auto", "auto is logged tokens, without reasoning, if every run has them; else words")
    trim: bool = option(False, "leave out each run's replies above its 95th percentile of length")


def measured_runs(scope: Scope) -> list[Run]:
    """People's answers are measured only if they are asked for by name."""
    return selected_models(scope) + [run for run in scope.runs if run.human and scope.selection.model]


def chosen_unit(runs: Sequence[Run], choice: UnitChoice) -> Unit:
    if choice != "auto":
        return choice
    known = [run for run in runs if measurable(run)]
    return "tokens" if known and all(has_unit(run, "tokens") for run in known) else "words"


def _scored_lengths(scope: Scope, unit: Unit) -> Derived:
    table, lengths = outcomes(scope.study, scope.selection), reply_lengths(scope.study, unit)
    query = f"""
        SELECT run, item, cluster, rater, score, length
        FROM {table.name} LEFT JOIN {lengths.name} USING (response)
        WHERE score IS NOT NULL"""
    return scope.study.derive(("scored lengths", table.name, unit), query)


class Lengths:
    """`rows` has run, item, cluster, rater, score, panel, grp and length, for the scored replies that are kept.

    `values` are its parameters.
    """

    def __init__(self, scope: Scope, options: LengthOptions) -> None:
        self._asked = measured_runs(scope)
        self.unit: Unit = chosen_unit(self._asked, options.unit)
        self.name = UNIT_NAMES[self.unit]
        self.scope = scope.of_runs(run for run in self._asked if has_unit(run, self.unit))
        scope.note_only(self.scope.runs)
        if self._asked and not self.scope.runs:
            raise EvalsightError(f"No selected run has a length in {self.name}. Choose another unit.")
        self._table = _scored_lengths(scope, self.unit)
        query = f"""
            SELECT run, length, count(*) AS n, fsum(score) AS total, count_if(score >= {PASS_MARK})::BIGINT AS passed
            FROM {self._table.name} JOIN picked_items USING (item)
            WHERE {among(run.run for run in self.scope.runs)}
            GROUP BY ALL
            ORDER BY ALL
            """
        key = ("length counts", self._table.name, scope.selection, *(run.run for run in self.scope.runs))
        every = scope.study.memo.get(key, lambda: self.scope.sql(query).astype({"length": float}))
        cuts = pd.Series({run: _percentile(own) if options.trim else 2.0**62 for run, own in every.groupby("run")})
        cut = every["run"].map(cuts)
        # How often each length occurs in each run: run, length, n, total (of scores), passed.
        self.counts: pd.DataFrame = every.loc[(every["length"] > 0) & (every["length"] <= cut)].astype({"length": int})
        apart = {"unknown": every["length"].isna(), "empty": every["length"] <= 0, "trimmed": every["length"] > cut}
        self.apart = pd.DataFrame({name: every["n"] * rows for name, rows in apart.items()}).groupby(every["run"]).sum()
        self.values: dict[str, Any] = {
            "cuts": pd.DataFrame({"run": cuts.index.astype(int), "cut": cuts.to_numpy(float)})
        }
        self.rows = f"""(
            SELECT * EXCLUDE (cut) FROM {as_grouped(self._table)} JOIN cuts USING (run)
            WHERE length > 0 AND length <= cut)"""

    def named(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self.scope.named(frame).assign(unit=self.unit)

    def result(
        self,
        table: pd.DataFrame,
        columns: Sequence[Column],
        finding: str,
        method: str,
        notes: Sequence[str] = (),
        **more: Any,
    ) -> Result:
        """With the counts, and the notes that name the unit and all that was set apart. `more` are fields of Result."""
        columns, notes = (*self.scope.columns(), *columns), (*self._notes(), *notes)
        return Result(table, columns, finding, method, self.scope.counts(), notes, **more)

    def _notes(self) -> list[str]:
        reasoning = self.unit == "tokens" and any(has_unit(run, "reasoning") for run in self.scope.runs)
        logged = "logged " * (self.unit in ("tokens", "output"))
        notes = [f"Lengths are in {logged}{self.name}{', without reasoning tokens' * reasoning}."]
        whys = {
            "empty": "of length zero",
            "unknown": "of unknown length",
            "trimmed": "above their run's 95th percentile",
        }
        totals = self.apart.sum()
        if apart := [f"{count(totals[key], 'reply', 'replies')} {why}" for key, why in whys.items() if totals[key]]:
            notes.append(f"Set apart: {listing(apart)}.")
        if lacking := [self.scope.study.label(run) for run in self._asked if run not in self.scope.runs]:
            notes.append(f"Left out, having no length in this unit: {listing(lacking)}.")
        return notes


def _percentile(counts: pd.DataFrame) -> float:
    """Interpolated, and with empty replies counted, as the OccludeBench paper does."""
    return float(counts["length"].repeat(counts["n"].tolist()).quantile(_TRIM))


def peers_of(study: Study, run: Run) -> list[Run]:
    """Those whose scores say how hard an item is for this run: people, or else the other models of its condition."""
    if not run.human and people_of(study, run.benchmark):
        return [people for people in [reference_for(study, run)] if people]
    same = [each for each in study.runs if (each.benchmark, each.condition) == (run.benchmark, run.condition)]
    return [each for each in same if each.run != run.run and each.metrics and each.role != "probe"]


def difficulty_bands(study: Study, runs: Sequence[Run]) -> tuple[str, dict[str, Any]]:
    """A query for (run, item, band), where a band is a place in BANDS, and its parameters. It reads `outcomes`.

    A run's own scores never set its bands. Runs with the same peers, or the same but for themselves, share one sum.
    """
    pools: dict[frozenset[int], int] = {}
    users: list[tuple[int, int]] = []
    for run in runs:
        peers = peers_of(study, run)
        members = frozenset(each.run for each in (*peers, *[run] * any(not peer.human for peer in peers)))
        users.append((run.run, pools.setdefault(members, len(pools))))
    pooled = [(member, pool) for members, pool in pools.items() for member in members]
    query = """(
        WITH own AS (
            SELECT pool, run, item, avg(score) AS score
            FROM outcomes JOIN pool_members USING (run)
            WHERE score IS NOT NULL
            GROUP BY ALL
        ), pooled AS (SELECT pool, item, sum(score) AS total, count(*) AS runs FROM own GROUP BY ALL),
        eases AS (
            SELECT run, item, (total - coalesce(score, 0)) / nullif(runs - (score IS NOT NULL)::INTEGER, 0) AS ease
            FROM pool_users JOIN pooled USING (pool) LEFT JOIN own USING (pool, run, item)
        )
        SELECT run, item, (3 * ease > 1.000001)::INTEGER + (3 * ease > 1.999999)::INTEGER AS band
        FROM eases
        WHERE ease IS NOT NULL)"""
    frames = {"pool_members": pooled, "pool_users": users}
    return query, {name: pd.DataFrame(rows, columns=["run", "pool"], dtype=int) for name, rows in frames.items()}
