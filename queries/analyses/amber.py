"""AMBER's four metrics of hallucination in descriptions (Wang et al. 2023), by condition."""

import math
import statistics
from typing import Any

import pandas as pd

from ...data.catalog import Run
from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result, Table, interval
from ...data.totals import AMBER, Series
from ...data.wording import count, listing, percent
from ...stats.means import t_summary
from ..analysis import analysis
from ..interventions import treatments, with_clean_runs
from ..needs import Need, benchmark_has
from ..places import place_of
from ..scope import Scope
from ..total_counts import Stated, whole_run_notes

_METHOD = "The figures are those of AMBER's scorer, averaged over any splits; only Cover is better when higher."
_DETAILS = (
    "CHAIR is the share of mentioned objects that are not there, Cover the share of the picture's objects that are "
    "mentioned, Hal the share of responses with a hallucination, and Cog the share of the listed plausible but absent "
    "objects that are mentioned."
)
_LONG_COLUMNS = (
    *RUN_COLUMNS,
    Column("metric", "Metric"),
    Column("value", "Mean", "rate"),
    interval("rate"),
    Column("splits", "Splits", "count"),
)
_FIELDS = ("run", "metric", "value", "low", "high", "splits", "n")

SCORED_BY_AMBER = Need(
    "AMBER's scores: its scorer's printed output in a .txt file, or statistics of splits",
    benchmark_has(lambda _, run: run.totals.named(*AMBER)),
    totals=True,
)


@analysis("AMBER", NoOptions, SCORED_BY_AMBER)
def amber(asked: Scope, _: NoOptions) -> Result:
    scope = with_clean_runs(asked, lambda each: each.run.totals.named(*AMBER))
    asked.note_only([])
    rows = [_row(run, series) for run in scope.runs for series in run.totals.named(*AMBER)]
    long = pd.DataFrame(rows, columns=_FIELDS)
    wide = long.groupby("run", sort=False, as_index=False)[["splits", "n"]].first()
    values = long.pivot(index="run", columns="metric", values="value").reindex(columns=AMBER).astype(float)
    wide = wide.join(values.rename(columns=str.lower), on="run")
    table = scope.named(wide)
    notes = whole_run_notes(scope)
    if silent := [scope.study.label(scope.study.runs[run]) for run in wide.loc[wide["cover"] < 0.01, "run"]]:
        notes.append(f"Almost no object is named by {listing(silent)}, so a low CHAIR or Hal there is no merit.")
    size = f", of {count(wide['n'].sum(), 'response')}" if len(wide) and wide["n"].notna().all() else ""
    return Result(
        table,
        (*RUN_COLUMNS, *(Column(name.lower(), name, "rate") for name in AMBER), _LONG_COLUMNS[-1]),
        _finding(scope, wide, table),
        _METHOD,
        Stated(len(wide), text=f"The scorer's figures for {count(len(wide), 'run')}{size}."),
        tuple(notes),
        {"intervals": Table("AMBER's metrics with intervals", scope.named(long), _LONG_COLUMNS)},
        intervals="Intervals are 95% t intervals over the splits." * bool((wide["splits"] > 1).any()),
        details=_DETAILS,
    )


def _row(run: Run, series: Series) -> dict[str, Any]:
    mean, splits = statistics.fmean(series.values), len(series.values)
    low, high, _ = t_summary(mean, statistics.stdev(series.values) / math.sqrt(splits) if splits > 1 else 0, splits)
    size = series.n * splits if series.n else math.nan
    values = (run.run, series.name, mean, float(low.clip(0, 1)), float(high.clip(0, 1)), splits, size)
    return dict(zip(_FIELDS, values, strict=True))


def _finding(scope: Scope, wide: pd.DataFrame, table: pd.DataFrame) -> str:
    if table.empty:
        return "No selected run has AMBER's scores."
    name, treated = scope.study.display.name, treatments(scope.study)
    cleans = [clean.run if (clean := treated[run].clean) else -1 for run in wide["run"]]
    before = wide.set_index("run")[["chair", "cover"]].reindex(cleans).reset_index(drop=True)
    if (rise := table["chair"] - before["chair"]).notna().any():
        top, clean = table.iloc[rise.abs().argmax()], before.iloc[rise.abs().argmax()]
        return (
            f"{name(top['model'])}'s CHAIR moves most under {name(top['condition'])}{place_of(scope, top)}, from "
            f"{percent(clean['chair'])} to {percent(top['chair'])}, as its Cover goes from {percent(clean['cover'])} "
            f"to {percent(top['cover'])}."
        )
    top = table.iloc[table["chair"].argmin()]
    return (
        f"Of the objects that {name(top['model'])} names, {percent(top['chair'])} are not there (CHAIR"
        f"{', the lowest of these runs' * (len(table) > 1)}), and it names {percent(top['cover'])} of those that are."
    )
