"""Accuracy against reply length."""

import pandas as pd

from ...data.result import Result
from ...data.wording import percent
from ..analysis import analysis
from ..length_curves import FEWEST_QUOTED, CurveOptions, bin_method, curve_columns, length_curves
from ..lengths import NO_LENGTHS, REPLIES, Lengths
from ..scope import Scope
from ..sentences import first_setting, in_setting, in_unit, subject
from ..tallies import interval_method


@analysis("Accuracy by reply length", CurveOptions, REPLIES, whole=True)
def length_bins(scope: Scope, options: CurveOptions) -> Result:
    lengths = Lengths(scope, options)
    table = lengths.named(length_curves(lengths, options, lengths.counts, lengths.rows, **lengths.values))
    return lengths.result(
        table,
        curve_columns(lengths),
        _finding(lengths, table),
        bin_method(options),
        intervals=interval_method(table),
        details="The curves only describe: hard items draw long replies.",
    )


def _finding(lengths: Lengths, table: pd.DataFrame) -> str:
    if table.empty:
        return NO_LENGTHS
    table = table.loc[table["n"] >= FEWEST_QUOTED]
    rows = first_setting(table, "accuracy")
    ends = [(own.iloc[0], own.iloc[-1]) for _, own in rows.groupby("model", sort=False) if len(own) > 1]
    if not ends:
        finding = f"Replies are too few, or vary too little in {lengths.name}, to fill two bins."
        return in_setting(lengths.scope, table, "accuracy", finding)
    short, long = max(ends, key=lambda pair: abs(pair[0]["accuracy"] - pair[1]["accuracy"]))
    finding = (
        f"{subject(lengths.scope, short)} is right on {percent(short['accuracy'])} of its {short['n']:,} "
        f"replies of {_span(short, lengths.name)} and on {percent(long['accuracy'])} of the {long['n']:,} of "
        f"{_span(long, lengths.name)}{', the widest difference of any run' * (len(ends) > 1)}."
    )
    return in_setting(lengths.scope, table, "accuracy", finding)


def _span(row: pd.Series, unit: str) -> str:
    most = in_unit(row["longest"], unit)
    return most if row["shortest"] == row["longest"] else f"{row['shortest']:,} to {most}"
