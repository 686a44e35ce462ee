"""How well do agents operate devices? VGEBench's metrics, each with its interval."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...data.catalog import HUMANS
from ...data.episodes import METRICS, RATES
from ...data.options import option
from ...data.result import Column, Kind, Result, Table, interval
from ...data.wording import count, listing, percent
from ..analysis import analysis
from ..episode_estimates import Quantity
from ..episode_values import EPISODES, Episodes, leading_rows, setting_of
from ..experiments import mixed_intervals
from ..places import on_group
from ..scope import Scope
from ..tallies import CELL

_STEPS_OF = {"eir": "actions", "tir": "actions", "eer": "operations"}
_RATIOS = {"vsps": ("vsps", "1"), "gvpe": ("view_switches", "goals_achieved"), "distance": ("distance", "1")}
_FURTHER = ("psr", "distance")  # not in the paper's main table
_DETAILS = (
    "GVPE is all view switches over all goals reached. Lower is better for VSPS, GVPE and Avg Dist, the "
    "ratios. Episodes on one device are one cluster, where the files name the device."
)
_UNEVEN = (
    "The runs played different episodes, so their scores are not strictly comparable. "
    "The option `shared` keeps those that all played."
)
_SHARED = "Only the episodes that every selected run played."


@dataclass(frozen=True)
class EpisodeOptions:
    measure: Literal["sr", "ssr", "spl", "state_f1", "eir", "tir", "vsps", "gvpe", "eer", "psr", "distance"] = option(
        "sr", "the metric that is drawn, ranks the runs, and has its interval in the main table"
    )
    pooled: bool = option(False, "EIR, TIR and EER as shares of all steps, not as means over episodes")
    shared: bool = option(False, "only the episodes that every selected run played")


@analysis("Episodes", EpisodeOptions, EPISODES)
def episodes(scope: Scope, options: EpisodeOptions) -> Result:
    played = Episodes(scope, EPISODES, options.shared)
    scope = played.scope
    key = ("episode estimates", scope.selection, options.pooled, options.shared)  # the same whichever metric is drawn
    estimates, counts, uneven = scope.study.memo.get(
        key, lambda: (_estimates(played, options.pooled), played.counts(), played.is_uneven())
    )
    cells = estimates.loc[estimates["metric"] == "sr", [*CELL, "n", "unscored"]].reset_index(drop=True)
    wide = {
        name + suffix: own[column]
        for name in METRICS
        for own in [cells[list(CELL)].merge(estimates[estimates["metric"] == name], how="left")]
        for suffix, column in (("", "value"), ("_low", "low"), ("_high", "high"))
    }
    table = _ranked(scope.named(cells.assign(**wide)), options.measure)
    return Result(
        table,
        (*scope.columns(), *_columns(table, options.measure), Column("n", "Episodes", "count"), *_unscored(table)),
        _finding(scope, table, options.measure, uneven),
        _method(options.pooled),
        counts,
        (*[_UNEVEN] * uneven, *[_SHARED] * options.shared, *_notes(table, estimates, cells), *_mixed(scope)),
        {"intervals": _intervals(scope, estimates)},
        intervals=mixed_intervals(estimates[estimates["metric"].isin(RATES)], "rates", "t on the log scale for ratios"),
        details=_DETAILS,
    )


def _estimates(played: Episodes, pooled: bool) -> pd.DataFrame:
    """For each cell and metric: n (the episodes that define it), unscored, value, low, high, independent."""
    quantities = {name: Quantity(name) for name in RATES if name in played.given}
    if pooled:
        quantities |= {name: Quantity(f"{name} * {steps}", steps, "steps") for name, steps in _STEPS_OF.items()}
    quantities |= {name: Quantity(*sums, "ratio") for name, sums in _RATIOS.items() if sums[0] in played.given}
    found = played.estimates(quantities).drop(columns=["top", "bottom"])
    return found.rename(columns={"name": "metric", "episodes": "n", "undefined": "unscored"})


def _kind(name: str) -> Kind:
    return "rate" if METRICS[name].rate else "number"


def _columns(table: pd.DataFrame, chosen: str) -> list[Column]:
    columns: list[Column] = []
    for name, metric in METRICS.items():
        if name == chosen or (name not in _FURTHER and table[name].notna().any()):
            columns.append(Column(name, metric.label, _kind(name)))
        if name == chosen:
            columns.append(interval(_kind(name), f"{name}_low", f"{name}_high"))
    return columns


def _unscored(table: pd.DataFrame) -> list[Column]:
    return [Column("unscored", "Unscored", "count")] * bool(table["unscored"].any())


def _ranked(table: pd.DataFrame, name: str) -> pd.DataFrame:
    if "group" in table or "within" in table:
        return table
    setting = table.groupby(["benchmark", "condition"], sort=False).ngroup()
    order = np.lexsort((table[name] * (-1 if METRICS[name].rate else 1), setting))
    return table.iloc[order].reset_index(drop=True)


def _intervals(scope: Scope, estimates: pd.DataFrame) -> Table:
    """Rates and ratios differ in unit, so rates are in percent here."""
    rows = estimates.dropna(subset="value")
    rows = rows.assign(place=rows["metric"].map(list(METRICS).index)).sort_values(["place", *CELL])
    scale = np.where(rows["metric"].isin(RATES), 100, 1)
    rows = rows.assign(
        metric=[METRICS[name].label + " (%)" * METRICS[name].rate for name in rows["metric"]],
        **{name: rows[name] * scale for name in ("value", "low", "high")},
    )
    columns = (Column("value", "Value", "number"), interval("number"), Column("n", "Episodes", "count"))
    frame = scope.named(rows.drop(columns=["place", "unscored", "independent"]))
    return Table("Episode metrics with intervals", frame, (Column("metric", "Metric"), *scope.columns(), *columns))


def _finding(scope: Scope, table: pd.DataFrame, name: str, uneven: bool) -> str:
    metric, display = METRICS[name], scope.study.display.name
    known = table.dropna(subset=name)
    if table.empty:
        return "No episode is left in this selection."
    if known.empty:
        return f"No episode in this selection has a value for {metric.label}."
    rows = leading_rows(known).sort_values(name, ascending=not metric.rate, kind="stable")
    shown = percent if metric.rate else "{:,.2f}".format
    best, what = rows.iloc[0], f"{metric.meaning} ({metric.label})"
    if scope.by or scope.within:
        rows = rows[rows["model"] == _leader(rows, name)]
        best, worst = rows.iloc[0], rows.iloc[-1]
        ends = [shown(row[name]) + on_group(scope, row) for row in (worst, best)]
        span = f"runs from {ends[0]} to {ends[1]}" if len(rows) > 1 else f"is {ends[0]}"
        return f"For {display(best['model'])}{setting_of(scope, best)}, the {what} {span}."
    low, high = best[f"{name}_low"], best[f"{name}_high"]
    value = shown(best[name]) + (f" (95% interval {shown(low)} to {shown(high)})" if low == low else "")
    leaders = [display(model) for model in rows.loc[rows[name] == best[name], "model"]]
    if len(rows) == 1:
        sentence = f"For {leaders[0]}{setting_of(scope, best)}, the {what} is {value}"
    elif len(leaders) > 1:
        sentence = f"{listing(leaders)}{setting_of(scope, best)} share the best {what}, {shown(best[name])}"
    else:
        sentence = f"{leaders[0]}{setting_of(scope, best)} has the best {what}, {value}"
    alike = (known["benchmark"] == best["benchmark"]) & (known["condition"] == best["condition"])
    people = known[alike & (known["model"] == HUMANS) & (best["model"] != HUMANS)]
    if people.empty:
        return f"{sentence}."
    return f"{sentence}; people reach {shown(people[name].iloc[0])}{' on the episodes that they played' * uneven}."


def _leader(rows: pd.DataFrame, name: str) -> str:
    means = rows.groupby("model", sort=False)[name].mean()
    return str(means.idxmax() if METRICS[name].rate else means.idxmin())


def _method(pooled: bool) -> str:
    steps = "; EIR, TIR and EER are shares of all steps" if pooled else ""
    return f"Each metric is a mean over the episodes that define it, but GVPE is a ratio of sums{steps}."


def _notes(table: pd.DataFrame, estimates: pd.DataFrame, cells: pd.DataFrame) -> tuple[str, ...]:
    notes: list[str] = []
    if len(table) and (absent := [m.label for name, m in METRICS.items() if table[name].isna().all()]):
        notes.append(f"Undefined, for lack of scores, steps, state machines or goals reached: {listing(absent, 11)}.")
    defined = estimates[estimates["n"] > 0].merge(cells, on=list(CELL), suffixes=("", "_all"))
    fewer = (defined["n_all"] - defined["n"]).clip(lower=0).groupby(defined["metric"]).sum()
    if left := [
        f"{METRICS[name].label} in {fewer[name]:,}" for name in METRICS if fewer.get(name, 0) and name not in _FURTHER
    ]:
        notes.append(f"Of {count(cells['n'].sum(), 'episode')}, left out as undefined: {listing(left, 9)}.")
    return tuple(notes)


def _mixed(scope: Scope) -> list[str]:
    """A reader's note says which of a run's metrics it computed, and which the file gave."""
    notes = {(run.benchmark, run.note) for run in scope.runs}
    mixed = "These runs' metrics come from different sources, whose definitions may differ; `check` says which."
    return [mixed] * (len(notes) > len(scope.benchmarks))
