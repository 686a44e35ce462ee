"""Do the judges agree?"""

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import Column, Result, interval
from ...data.wording import count, percent
from ...stats.intervals import Floats
from ...stats.kappa import kappa, kappa_interval, kappa_size, scaled_influences
from ..analysis import analysis
from ..outcomes import PASS_MARK
from ..picking import as_grouped
from ..scope import Scope
from ..sentences import located, with_interval
from ..tallies import CELL, tallies
from ..verdicts import JUDGES, NO_JUDGES, as_judged, judged, left_out, verdict_pairs

_KEYS = [*CELL, "judge_a", "judge_b"]
_CELLS = ["both", "only_a", "only_b", "neither"]
_COLUMNS = (
    Column("judge_a", "Judge A", "name"),
    Column("judge_b", "Judge B", "name"),
    Column("n", "n", "count"),
    Column("only_a", "Only A accepts", "count"),
    Column("only_b", "Only B accepts", "count"),
    Column("agreement", "Agreement", "rate"),
    interval("rate", "agreement_low", "agreement_high"),
    Column("kappa", "κ", "number"),
    Column("low", "95% interval of κ", "number", "high"),
)


@analysis("Do the judges agree?", NoOptions, JUDGES)
def judges(scope: Scope, _: NoOptions) -> Result:
    scope = as_judged(scope)
    own, pairs = judged(scope), verdict_pairs(scope)
    replies = f"""(
        SELECT *, 1 + 2 * (score_a < {PASS_MARK})::INTEGER + (score_b < {PASS_MARK})::INTEGER AS cell
        FROM {as_grouped(pairs)})"""
    cells = ", ".join(f'count(*) FILTER (cell = {place}) AS "{name}"' for place, name in enumerate(_CELLS, 1))
    keys = ", ".join(_KEYS)
    counts = own.sql(
        f"""
        SELECT {keys}, {cells}, bool_or(score_a NOT IN (0, 1) OR score_b NOT IN (0, 1)) AS graded
        FROM {replies} GROUP BY ALL ORDER BY {keys}
        """
    )
    agreeing = tallies(own, _KEYS, f"(SELECT *, (cell IN (1, 4))::DOUBLE AS score FROM {replies})")
    size = agreeing["effective_n"].to_numpy()
    if not agreeing["independent"].all():
        size = np.where(agreeing["independent"], size, _effective_n(own, replies, counts, size))
    low, high = kappa_interval(counts[_CELLS], size)
    table = scope.named(
        counts.drop(columns="graded").assign(
            n=agreeing["n"],
            agreement=agreeing["accuracy"],
            agreement_low=agreeing["low"],
            agreement_high=agreeing["high"],
            kappa=kappa(counts[_CELLS]),
            low=low,
            high=high,
        )
    )
    notes = {
        f"A graded verdict counts as accepting from {PASS_MARK:g} up.": counts["graded"].any(),
        "κ is undefined where both judges give every reply the same verdict.": table["kappa"].isna().any(),
    }
    clustered = ", at the effective sample size" * (not agreeing["independent"].all())
    said = (*left_out(scope), *(note for note, applies in notes.items() if applies))
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        "Agreement is the share of matching verdicts, and Cohen's κ the agreement beyond chance.",
        own.counts(),
        said,
        intervals=f"Intervals are 95%: Wilson's for agreement and Jeffreys' for κ{clustered}.",
        details="Two judges are compared on the replies of a run that both saw.",
    )


def _effective_n(scope: Scope, replies: str, counts: pd.DataFrame, otherwise: Floats) -> Floats:
    """Kappa varies as the mean of its replies' influences. Scaled to 0..1, they are tallied like any other score."""
    scaled, _ = scaled_influences(counts[_CELLS])
    weights = counts[_KEYS].assign(**{f"w{place + 1}": scaled[:, place] for place in range(4)})
    rows = f"(SELECT *, [w1, w2, w3, w4][cell] AS score FROM {replies} JOIN weights USING ({', '.join(_KEYS)}))"
    found = tallies(scope, _KEYS, rows, weights=weights)
    return kappa_size(counts[_CELLS], found["accuracy"].to_numpy(), found["effective_n"].to_numpy(), otherwise)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return NO_JUDGES
    display = scope.study.display
    row = table.sort_values("agreement", kind="stable").iloc[0]
    who = f"{display.name(row['judge_a'])} and {display.name(row['judge_b'])}"
    replies = f"{count(row['n'], 'reply', 'replies')} of {located(scope, row)}"
    beyond = "κ is undefined" if np.isnan(row["kappa"]) else f"κ = {with_interval(row, 'kappa')}"
    if len(table) == 1:
        return f"The judges {who} agree on {percent(row['agreement'])} of {replies} ({beyond})."
    if row["agreement"] == 1:
        return "The judges agree on every reply."
    return (
        f"The judges agree on {percent(row['agreement'])} to {percent(table['agreement'].max())} of a run's replies. "
        f"{who} agree least, on the {replies} ({beyond})."
    )
