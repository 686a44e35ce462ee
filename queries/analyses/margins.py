"""How far does the evidence move a model from yes towards no?"""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ...data.catalog import Run
from ...data.options import option
from ...data.result import P_COLUMNS, Column, Result, Table, interval
from ...data.study import Derived
from ...data.wording import percent
from ..analysis import analysis
from ..interventions import TRUTH, adjustment_method, by_run_order, significance, with_clean_runs
from ..measured import MEAN_DETAILS, MEAN_INTERVALS, item_values, measured_counts, with_shifts
from ..needs import Need, benchmark_has
from ..picking import as_grouped
from ..places import place_of
from ..scope import Scope
from ..sentences import decimal

_BINS = 24
_COLUMNS = (
    Column("mean", "Mean margin", "number"),
    interval("number"),
    Column("median", "Median", "number"),
    Column("p_yes_mean", "Mean P(yes)", "rate"),
    Column("p_yes_median", "Median P(yes)", "rate"),
    Column("shift", "Mean shift", "number"),
    interval("number", "shift_low", "shift_high"),
    Column("share_over_0", "Shift > 0", "rate"),
    Column("share_over_1", "Shift > 1", "rate"),
    *P_COLUMNS,
    Column("n", "n", "count"),
)
_BIN_COLUMNS = (Column("start", "From", "number"), Column("end", "To", "number"), Column("share", "Items", "rate"))
_METHOD = "The margin is ln P(yes) − ln P(no); its shift from clean (paired t test) is positive towards no."
_MARGINS = f"""
    SELECT run, item, cluster, avg(margin) AS value
    FROM {{outcomes}}
    JOIN (
        SELECT response, coalesce(
            any_value(value) FILTER (name = 'margin'),
            any_value(value) FILTER (name = 'logp_yes') - any_value(value) FILTER (name = 'logp_no')) AS margin
        FROM measures WHERE name IN ('margin', 'logp_yes', 'logp_no') GROUP BY response
    ) USING (response)
    WHERE margin IS NOT NULL
      AND item IN (SELECT item FROM questions WHERE $truth = 'any' OR coalesce({TRUTH}, $truth) = $truth)
    GROUP BY ALL"""
_QUARTILES, _P_YES = "quantile_cont(value, [0.25, 0.5, 0.75])", "1 / (1 + exp(least(-value, 700)))"
_SPREAD = f"""
    {_QUARTILES}[2] AS median, {_QUARTILES}[1] AS q1, {_QUARTILES}[3] AS q3, min(value) AS least, max(value) AS most,
    avg({_P_YES}) AS p_yes_mean, median({_P_YES}) AS p_yes_median"""
_SHARES = "avg((value > 0)::INTEGER) AS share_over_0, avg((value > 1)::INTEGER) AS share_over_1"


def _has_margins(run: Run) -> bool:
    return "margin" in run.measures or {"logp_yes", "logp_no"} <= set(run.measures)


MARGINS = Need(
    "a margin for each answer: a column margin, or logp_yes and logp_no",
    benchmark_has(lambda _, run: _has_margins(run)),
)


@dataclass(frozen=True)
class MarginOptions:
    truth: Literal["yes", "no", "any"] = option("yes", "only questions with this answer on the untouched picture")


@analysis("Decision margins", MarginOptions, MARGINS)
def margins(asked: Scope, options: MarginOptions) -> Result:
    scope = with_clean_runs(asked, lambda each: _has_margins(each.run))
    asked.note_only([])
    values = item_values(scope, _MARGINS, truth=options.truth)
    cells = with_shifts(scope, values, _SPREAD, _SHARES)
    table, bins = scope.named(cells), scope.named(_bins(scope, cells, values))
    kept = [f"Only questions whose answer on the untouched picture is {options.truth}."] * (options.truth != "any")
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        f"{_METHOD} {adjustment_method(scope, cells)}".strip(),
        measured_counts(scope, cells, values, "margin"),
        tuple(kept),
        {"bins": Table("Distribution of margins", bins, (*scope.columns(), *_BIN_COLUMNS))},
        intervals=MEAN_INTERVALS,
        details=f"P(yes) is renormalised over the two words. {MEAN_DETAILS}",
    )


def _bins(scope: Scope, cells: pd.DataFrame, values: Derived) -> pd.DataFrame:
    """Of one width for all runs, with an edge at 0."""
    span = cells["most"].max() - cells["least"].min() if len(cells) else 0
    width = 2.0 ** math.ceil(math.log2(span / _BINS)) if span else 1.0
    bins = scope.sql(
        f"""
        SELECT run, panel, grp, floor(value / $width) * $width AS start, start + $width AS "end", count(*) AS n,
               n / sum(n) OVER (PARTITION BY run, panel, grp) AS share
        FROM {as_grouped(values)}
        GROUP BY run, panel, grp, start
        ORDER BY start
        """,
        width=width,
    )
    return by_run_order(scope, bins)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No selected run has a margin on these questions."
    name, tested = scope.study.display.name, table.dropna(subset="p")
    if tested.empty:
        top = table.iloc[0]
        return f"The median margin of {name(top['model'])} is {decimal(top['median'])}{place_of(scope, top)}."
    top = tested.iloc[tested["shift"].abs().argmax()]
    share = top["share_over_0"]
    return (
        f"{name(top['model'])}'s margin moves most under {name(top['condition'])}{place_of(scope, top)}: "
        f"{abs(top['shift']):.2f} towards {'no' if top['shift'] > 0 else 'yes'} on average, and towards no on "
        f"{percent(share)} of items ({significance(scope, top)})."
    )
