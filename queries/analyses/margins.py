"""How far does the evidence move a model from yes towards no?"""

import math
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ...data.catalog import Run
from ...data.options import option
from ...data.result import P_COLUMNS, Column, Result, Table, interval
from ...data.wording import percent
from ..analysis import analysis
from ..interventions import TRUTH, adjusted_by_model, adjustment_method, by_run_order, place_of, with_clean_runs
from ..measured import MEAN_METHOD, beside, measured_counts, shifted, significance, summarised
from ..needs import Need, benchmark_has
from ..scope import Scope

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
_METHOD = (
    "The margin is ln P(yes) − ln P(no), and P(yes) is renormalised over the two words. The shift is the clean run's "
    "margin minus this run's, so a positive one is a move towards no."
)
_MARGINS = f"""
    SELECT run, panel, grp, item, cluster, avg(margin) AS value
    FROM grouped
    JOIN (
        SELECT response, coalesce(
            any_value(value) FILTER (name = 'margin'),
            any_value(value) FILTER (name = 'logp_yes') - any_value(value) FILTER (name = 'logp_no')) AS margin
        FROM measures WHERE name IN ('margin', 'logp_yes', 'logp_no') GROUP BY response
    ) USING (response)
    WHERE margin IS NOT NULL
      AND item IN (SELECT item FROM questions WHERE $truth = 'any' OR coalesce({TRUTH}, $truth) = $truth)
    GROUP BY ALL"""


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
    spread = """
        median(value) AS median, quantile_cont(value, 0.25) AS q1, quantile_cont(value, 0.75) AS q3,
        min(value) AS least, max(value) AS most,
        avg(1 / (1 + exp(least(-value, 700)))) AS p_yes_mean,
        median(1 / (1 + exp(least(-value, 700)))) AS p_yes_median"""
    shares = "avg((value > 0)::INTEGER) AS share_over_0, avg((value > 1)::INTEGER) AS share_over_1"
    cells = summarised(scope, _MARGINS, spread, truth=options.truth)
    cells = beside(cells, shifted(scope, _MARGINS, shares, truth=options.truth))
    cells = adjusted_by_model(scope, by_run_order(scope, cells))
    table, bins = scope.named(cells), scope.named(_bins(scope, cells, options.truth))
    kept = [f"Only questions whose answer on the untouched picture is {options.truth}."] * (options.truth != "any")
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        f"{_METHOD} {MEAN_METHOD} {adjustment_method(scope, cells)}".strip(),
        measured_counts(scope, cells, "margin"),
        tuple(kept),
        {"bins": Table("Distribution of margins", bins, (*scope.columns(), *_BIN_COLUMNS))},
    )


def _bins(scope: Scope, cells: pd.DataFrame, truth: str) -> pd.DataFrame:
    """Of one width for all runs, with an edge at 0."""
    span = cells["most"].max() - cells["least"].min() if len(cells) else 0
    width = 2.0 ** math.ceil(math.log2(span / _BINS)) if span else 1.0
    bins = scope.sql(
        f"""
        SELECT run, panel, grp, floor(value / $width) * $width AS start, start + $width AS "end", count(*) AS n,
               n / sum(n) OVER (PARTITION BY run, panel, grp) AS share
        FROM ({_MARGINS})
        GROUP BY run, panel, grp, start
        ORDER BY start
        """,
        width=width,
        truth=truth,
    )
    return by_run_order(scope, bins)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No selected run has a margin on these questions."
    name, tested = scope.study.display.name, table.dropna(subset="p")
    if tested.empty:
        top = table.iloc[0]
        return f"The median margin of {name(top['model'])} is {top['median']:.2f}{place_of(scope, top)}."
    top = tested.iloc[tested["shift"].abs().argmax()]
    share = top["share_over_0"]
    return (
        f"{name(top['model'])}'s margin moves most under {name(top['condition'])}{place_of(scope, top)}: "
        f"{abs(top['shift']):.2f} towards {'no' if top['shift'] > 0 else 'yes'} on average, and towards no on "
        f"{percent(share)} of items ({significance(top['p_adjusted'])})."
    )
