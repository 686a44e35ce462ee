"""Accuracy against reply length, among items of about the same difficulty."""

import pandas as pd

from ...data.result import Column, Result
from ...data.wording import count, listing, percent
from ..analysis import analysis
from ..length_curves import CurveOptions, bin_method, curve_columns, length_curves
from ..lengths import BANDS, REPLIES, Lengths, difficulty_bands, measurable_models, peers_of
from ..needs import Need
from ..people import ungrouped
from ..scope import Scope
from ..sentences import first_setting
from ..tallies import interval_method

PEERS = Need(
    f"{REPLIES.what}; and people or a second model on the same items",
    lambda study, benchmark: any(peers_of(study, run) for run in measurable_models(study, benchmark)),
)
_METHOD = (
    "An item's difficulty comes from people where there are any, and else from all other models of the same condition; "
    "never from the run itself. It is hard if at most a third of them are right, and easy if at least two thirds are. "
    "The curves only describe, and get no test: bands measure difficulty roughly, so a slope remains within them even "
    "where length has no effect."
)


@analysis("Accuracy by reply length and difficulty", CurveOptions, PEERS)
def length_bands(scope: Scope, options: CurveOptions) -> Result:
    scope, notes = ungrouped(scope)
    lengths = Lengths(scope, options)
    bands, values = difficulty_bands(scope.study, lengths.scope.runs)
    # Several queries read the bands, so they are worked out once.
    banded = lengths.scope.sql(f"FROM {bands}", **values)
    cells = length_curves(
        lengths, options, f"(FROM {lengths.rows} JOIN banded USING (run, item))", ["band"], banded=banded
    )
    table = lengths.named(cells.assign(band=[BANDS[band] for band in cells["band"]]))
    peers = {peer.human for run in lengths.scope.runs for peer in peers_of(scope.study, run)}
    source = " or ".join(name for human, name in ((True, "people"), (False, "the other models")) if human in peers)
    notes += (f"Difficulty is that for {source}.",) * bool(source)
    if left := lengths.counts["n"].sum() - table["n"].sum():
        notes += (f"Left out: {count(left, 'reply', 'replies')} to items of unknown difficulty.",)
    columns = (Column("band", "Difficulty"), *curve_columns(lengths))
    method = f"{_METHOD} {bin_method(options)} {interval_method(table)}"
    return lengths.result(table, columns, _finding(lengths, _halves(lengths, banded)), method, notes)


def _halves(lengths: Lengths, banded: pd.DataFrame) -> pd.DataFrame:
    """Each run's accuracy in each band, up to its median length and above it."""
    query = f"""
        WITH kept AS (FROM {lengths.rows} JOIN banded USING (run, item))
        SELECT run, band, avg(score) FILTER (length <= middle) AS shorter, avg(score) FILTER (length > middle) AS longer
        FROM kept JOIN (SELECT run, median(length) AS middle FROM kept GROUP BY run) USING (run)
        GROUP BY ALL
        ORDER BY ALL"""
    return lengths.named(lengths.scope.sql(query, banded=banded, **lengths.values))


def _finding(lengths: Lengths, halves: pd.DataFrame) -> str:
    if halves.empty:
        return "No reply with a length is to an item that people or another model answered."
    rows = first_setting(halves.dropna(subset="shorter"), "longer")
    if rows.empty:
        return f"Replies vary too little in {lengths.name} to compare short and long ones."
    means = rows.groupby("band")[["shorter", "longer"]].mean().reset_index().to_numpy()
    rates = (f"{percent(shorter)} to {percent(longer)} on {BANDS[int(band)]} items" for band, shorter, longer in means)
    whose = "the models' mean accuracy" if rows["model"].nunique() > 1 else "accuracy"
    return f"From the shorter half of the replies to the longer, {whose} goes from {listing(rates)}."
