"""How many replies are piled at a token limit, and how do they score?"""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import Column, Result, interval
from ...data.wording import count, percent
from ...stats.intervals import ratio
from ..analysis import analysis
from ..counting import has_unit
from ..lengths import NO_LENGTHS, REPLIES, LengthOptions, Lengths, UnitChoice, chosen_unit, measured_runs
from ..scope import Scope
from ..sentences import first_setting, in_setting, in_unit, subject
from ..tallies import interval_method, tallies

_NEAR = 0.02  # of the longest length: replies this close to it are at the top
_BELOW = 10  # bands of that width, with which the top is compared
_FEWEST = 3  # replies in a pile
_EXCESS = 4  # how many times denser than the bands below a pile is
_LEAST_LIMIT = 16  # a run that always answers in one word has met no limit
_FIELDS = ["run", "limit", "start", "piled", "at_limit", "accuracy_at", "accuracy_below"]
_PILE = (
    f"They are a pile if there are at least {_FEWEST}, the longest is at least {_LEAST_LIMIT}, and they lie {_EXCESS} "
    f"times as densely as in the {_NEAR * _BELOW:.0%} below. "
)


@dataclass(frozen=True)
class Options:
    unit: UnitChoice = option("auto", "auto is logged tokens, with reasoning, if every run has them; else words")
    limit: int | None = option(None, "count replies at least this long, instead of looking for a pile", "N")


@analysis("Replies at the length limit", Options, REPLIES, whole=True)
def length_limit(scope: Scope, options: Options) -> Result:
    if options.limit is not None and options.limit < 1:
        raise EvalsightError("--limit must be at least 1.")
    runs = measured_runs(scope)
    unit = chosen_unit(runs, options.unit)
    if options.unit == "auto" and unit == "tokens" and any(has_unit(run, "reasoning") for run in runs):
        unit = "output"
    lengths = Lengths(scope, LengthOptions(unit))
    tops = pd.DataFrame([_top(own, options.limit) for _, own in lengths.counts.groupby("run")], columns=_FIELDS)
    tops = tops.astype({"run": int, "start": int})
    rows = f"(SELECT * REPLACE ((length >= start)::DOUBLE AS score) FROM {lengths.rows} JOIN tops USING (run))"
    shares = tallies(lengths.scope, ("run",), rows, tops=tops[["run", "start"]], **lengths.values)
    table = lengths.named(
        tops.merge(shares[["run", "n", "accuracy", "low", "high"]]).rename(columns={"accuracy": "share"})
    )
    columns = (
        Column("n", "n", "count"),
        Column("limit", f"{'Limit' if options.limit else 'Longest'} ({lengths.name})", "count"),
        Column("at_limit", "Replies there", "count"),
        Column("share", "Share", "rate"),
        interval("rate"),
        Column("piled", "A pile?"),
        Column("accuracy_at", "Accuracy there", "rate"),
        Column("accuracy_below", "Accuracy below", "rate"),
    )
    blurred = f"A limit is sharp only in the model's own tokens; in {lengths.name}, cut replies can go unseen."
    there = (
        f"at least {options.limit:,} {lengths.name} long" if options.limit else f"within {_NEAR:.0%} of a run's longest"
    )
    return lengths.result(
        table,
        columns,
        in_setting(scope, table, "share", _finding(lengths, table, options)),
        f"Replies at the limit are those {there}.",
        [blurred] * (unit not in ("tokens", "output")),
        intervals=interval_method(shares),
        details=_PILE * (not options.limit)
        + "A limit counts reasoning too, so by default logged tokens include it here.",
    )


def _top(counts: pd.DataFrame, limit: int | None) -> tuple[Any, ...]:
    size, n, total = (counts[name].to_numpy() for name in ("length", "n", "total"))
    band = math.floor(_NEAR * size.max()) + 1
    start = limit or size.max() - band + 1
    top = size >= start
    below = n[~top & (size >= start - _BELOW * band)].sum() / _BELOW
    piled = top.any() if limit else n[top].sum() >= max(_FEWEST, _EXCESS * below) and size.max() >= _LEAST_LIMIT
    rates = (float(ratio(total[rows].sum(), n[rows].sum())) for rows in (top, ~top))
    return counts["run"].iloc[0], limit or size.max(), start, "yes" if piled else "no", n[top].sum(), *rates


def _finding(lengths: Lengths, table: pd.DataFrame, options: Options) -> str:
    rows = first_setting(table, "share")
    piled = rows[rows["piled"] == "yes"]
    if rows.empty:
        return NO_LENGTHS
    if piled.empty and options.limit:
        return f"No reply reaches {in_unit(options.limit, lengths.name)}."
    if piled.empty:
        return f"No run's replies pile up at a length limit (counted in {lengths.name})."
    row = piled.sort_values("share", kind="stable").iloc[-1]
    others = f"; so do some of {count(len(piled) - 1, 'other run')}" * (len(piled) > 1)
    against = f", against {percent(row['accuracy_below'])} of the rest" * pd.notna(row["accuracy_below"])
    return (
        f"{percent(row['share'])} of the replies of {subject(lengths.scope, row)} "
        f"{'reach' if options.limit else 'stop at about'} {row['limit']:,} {lengths.name} "
        f"({percent(row['accuracy_at'])} of them are right{against}){others}."
    )
