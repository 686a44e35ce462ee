"""Accuracy against reply length, among items of about the same difficulty."""

import pandas as pd

from ...data.result import Column, Result
from ...data.wording import count, listing, percent
from ..analysis import analysis
from ..length_curves import FEWEST_QUOTED, CurveOptions, bin_method, curve_columns, length_curves, lower_medians
from ..lengths import BANDS, REPLIES, Lengths, difficulty_bands, measurable_models, peers_of
from ..needs import Need
from ..outcomes import outcomes
from ..scope import Scope
from ..sentences import first_setting, in_setting, subject
from ..tallies import interval_method

PEERS = Need(
    f"{REPLIES.what}; and people or a second model on the same items",
    lambda study, benchmark: any(peers_of(study, run) for run in measurable_models(study, benchmark)),
)
_METHOD = "An item is hard if at most a third of the peers are right, and easy if at least two thirds are."
_DETAILS = (
    "The peers are people where there are any, and else all other models of the same condition; never the run itself. "
    "The curves only describe, and get no test: bands measure difficulty roughly, so a slope remains within them even "
    f"where length has no effect. The finding averages the runs that have at least {FEWEST_QUOTED} replies on each "
    "side of their median length in every band that it quotes."
)


@analysis("Accuracy by reply length and difficulty", CurveOptions, PEERS, whole=True)
def length_bands(scope: Scope, options: CurveOptions) -> Result:
    lengths = Lengths(scope, options)
    bands, values = difficulty_bands(scope.study, lengths.scope.runs)
    runs = tuple(run.run for run in lengths.scope.runs)
    scored = outcomes(scope.study, scope.selection).name
    banded = scope.study.derive(("bands", scored, runs), f"WITH outcomes AS (FROM {scored}) FROM {bands}", **values)
    rows = f"(FROM {lengths.rows} JOIN {banded.name} USING (run, item))"
    query = f"SELECT run, band, length, count(*) AS n, fsum(score) AS total FROM {rows} GROUP BY ALL ORDER BY ALL"
    counts = lengths.scope.sql(query, **lengths.values)
    cells = length_curves(lengths, options, counts, rows, ["band"], **lengths.values)
    table = lengths.named(cells.assign(band=[BANDS[band] for band in cells["band"]]))
    peers = {peer.human for run in lengths.scope.runs for peer in peers_of(scope.study, run)}
    source = " or ".join(name for human, name in ((True, "people"), (False, "the other models")) if human in peers)
    notes = (f"Items are hard or easy by the scores of {source}.",) * bool(source)
    if left := lengths.counts["n"].sum() - table["n"].sum():
        notes += (f"Left out: {count(left, 'reply', 'replies')} to items of unknown difficulty.",)
    columns = (Column("band", "Difficulty"), *curve_columns(lengths))
    return lengths.result(
        table,
        columns,
        _finding(lengths, _halves(lengths, counts)),
        _METHOD,
        notes,
        intervals=interval_method(table),
        details=f"{bin_method(options)} {_DETAILS}",
    )


def _halves(lengths: Lengths, counts: pd.DataFrame) -> pd.DataFrame:
    """Each run's accuracy in each band, up to its median length and above it."""
    longer = counts["length"] > counts["run"].map(lower_medians(lengths.counts, ["run"]))
    sums = {"shorter": counts[~longer], "longer": counts[longer]}
    sums = {half: rows.groupby(["run", "band"])[["total", "n"]].sum() for half, rows in sums.items()}
    halves = pd.concat(
        {half: rows["total"] / rows["n"].where(rows["n"] >= FEWEST_QUOTED) for half, rows in sums.items()}, axis=1
    )
    return lengths.named(halves.sort_index().reset_index())


def _finding(lengths: Lengths, halves: pd.DataFrame) -> str:
    if halves.empty:
        return "No reply with a length is to an item that people or another model answered."
    halves = halves.dropna(subset="shorter")
    if (rows := first_setting(halves, "longer")).empty:
        return f"Replies are too few, or vary too little in {lengths.name}, to compare short and long ones."
    rows = _same_runs(rows)
    means = rows.groupby("band")[["shorter", "longer"]].mean().reset_index().to_numpy()
    rates = (f"{percent(shorter)} to {percent(longer)} on {BANDS[int(band)]} items" for band, shorter, longer in means)
    runs = rows["model"].nunique()
    whose = (
        f"the mean accuracy of {runs} runs" if runs > 1 else f"the accuracy of {subject(lengths.scope, rows.iloc[0])}"
    )
    finding = f"From replies up to a run's median length to longer ones, {whose} goes from {listing(rates)}."
    return in_setting(lengths.scope, halves, "longer", finding)


def _same_runs(halves: pd.DataFrame) -> pd.DataFrame:
    """Means over different runs cannot be set side by side, so bands that few runs fill go, and then runs with gaps."""
    runs = halves.groupby("band")["model"].transform("size")
    common = halves.loc[2 * runs > runs.max()]
    whole = common.loc[common.groupby("model")["band"].transform("size") == common["band"].nunique()]
    return whole if len(whole) else halves.loc[halves["band"] == halves["band"].mode().iloc[0]]
