"""How long are right replies, and how long are wrong ones?"""

import numpy as np
import pandas as pd

from ...data.result import RUN_COLUMNS, Column, Result, Table
from ..analysis import analysis
from ..lengths import NO_LENGTHS, REPLIES, LengthOptions, Lengths
from ..scope import Scope
from ..sentences import first_setting, in_setting, in_unit, subject

_BINS = 20
_FIELDS = ["run", "outcome", "n", "q1", "median", "q3", "mean", "shortest", "longest"]
_OUTCOME = Column("outcome", "Reply")
_METHOD = "A reply is right if its score is at least one half."
_DETAILS = (
    "Quartiles are interpolated. The histogram's bins grow by a constant factor, and its heights are shares of the "
    "run's right, or wrong, replies."
)


@analysis("Lengths of right and wrong replies", LengthOptions, REPLIES, whole=True)
def length_spread(scope: Scope, options: LengthOptions) -> Result:
    lengths = Lengths(scope, options)
    counts = lengths.counts
    right, wrong = (
        counts.assign(outcome="right", n=counts["passed"]),
        counts.assign(outcome="wrong", n=counts["n"] - counts["passed"]),
    )
    both = pd.concat([right, wrong]).query("n > 0")
    table = lengths.named(pd.DataFrame([_summary(own) for _, own in both.groupby(["run", "outcome"])], columns=_FIELDS))
    columns = (
        _OUTCOME,
        Column("n", "n", "count"),
        Column("median", f"Median {lengths.name}", "count"),
        Column("q1", "Middle half", "count", "q3"),
        Column("mean", "Mean", "number"),
        Column("longest", "Longest", "count"),
    )
    span = Column("shortest", f"Length ({lengths.name})", "count", "longest")
    bin_columns = (*RUN_COLUMNS, _OUTCOME, span, Column("n", "n", "count"), Column("share", "Share", "rate"))
    bins = Table("Replies by length", lengths.named(_histogram(both)), bin_columns)
    return lengths.result(
        table,
        columns,
        in_setting(scope, table, "median", _finding(lengths, table)),
        _METHOD,
        extras={"bins": bins},
        details=_DETAILS,
    )


def _summary(counts: pd.DataFrame) -> tuple[object, ...]:
    sizes = np.repeat(counts["length"].to_numpy(), counts["n"].to_numpy())
    cell = counts["run"].iloc[0], counts["outcome"].iloc[0]
    return (*cell, len(sizes), *np.quantile(sizes, [0.25, 0.5, 0.75]), sizes.mean(), sizes.min(), sizes.max())


def _histogram(counts: pd.DataFrame) -> pd.DataFrame:
    """All runs have the same bins, whose edges are whole numbers."""
    sizes = counts["length"].to_numpy()
    edges = np.unique(
        np.geomspace(*((sizes.min(), sizes.max() + 1) if len(sizes) else (1, 2)), _BINS + 1).round()
    ).astype(int)
    place = np.searchsorted(edges, sizes, side="right") - 1
    placed = counts.assign(shortest=edges[place], longest=edges[place + 1] - 1)
    bins = placed.groupby(["run", "outcome", "shortest", "longest"])[["n"]].sum().reset_index()
    return bins.assign(share=bins["n"] / bins.groupby(["run", "outcome"])["n"].transform("sum"))


def _finding(lengths: Lengths, table: pd.DataFrame) -> str:
    if table.empty:
        return NO_LENGTHS
    rows = first_setting(table, "median")
    pairs = [(own.iloc[0], own.iloc[1]) for _, own in rows.groupby("model", sort=False) if len(own) == 2]
    if not pairs:
        return "No run has both right and wrong replies."
    right, wrong = max(pairs, key=lambda pair: abs(np.log(pair[1]["median"] / pair[0]["median"])))
    if right["median"] == wrong["median"]:
        return f"Right and wrong replies have the same median length{' in every run' * (len(pairs) > 1)}."
    medians = (
        f"median wrong reply of {subject(lengths.scope, right)} has {in_unit(wrong['median'], lengths.name)}, "
        f"and the median right one {right['median']:,.10g}."
    )
    if len(pairs) == 1:
        return f"The {medians}"
    longer = sum(each["median"] > other["median"] for other, each in pairs)
    return (
        f"By their medians, wrong replies are longer than right ones in {longer or 'none'} of {len(pairs)} runs. "
        f"The widest difference: the {medians}"
    )
