"""How high does a model rank the entity that was asked about, with it in view and without?"""

import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import NoOptions
from ...data.result import P_COLUMNS, Column, Result
from ...data.wording import UNDEFINED, percent
from ..analysis import analysis
from ..interventions import TRUTH, adjustment_method, significance, with_clean_runs
from ..measured import MEAN_DETAILS, MEAN_INTERVALS, item_values, measured_counts, with_shifts
from ..needs import Need, benchmark_has
from ..places import place_of
from ..scope import Scope

_COLUMNS = (
    Column("mrr_text", "MRR"),
    Column("interval_text", "95% interval"),
    Column("mrr_valid_text", "MRR, ranked only"),
    Column("mean_rank", "Mean rank", "number"),
    Column("median_rank", "Median rank", "number"),
    Column("mean_prob_text", "Mean probability"),
    Column("mrr_change", "Change in MRR", "rate"),
    Column("median_rank_change", "Change in median rank", "rate"),
    *P_COLUMNS,
    Column("n", "n", "count"),
    Column("unranked", "Unranked", "count"),
)
_METHOD = "MRR is the mean of 1 / rank, where a missing rank counts 0; changes from clean have a paired t test."
_DETAILS = (
    "Ranks count from 1. A question whose answer is no has no target, and a request that ended in an error has no "
    "rank. Changes are relative to the clean run, on the items for which both have the figure."
)
_RANKS = f"""
    SELECT run, item, cluster, avg(coalesce(1 / nullif(rank, 0), 0)) AS value, avg(1 / nullif(rank, 0)) AS valid,
           avg(rank) AS rank, min(rank) AS best, avg(prob) AS prob
    FROM {{outcomes}}
    LEFT JOIN (SELECT response, value AS rank FROM measures WHERE name = 'target_rank') USING (response)
    LEFT JOIN (SELECT response, value AS prob FROM measures WHERE name = 'target_prob') USING (response)
    WHERE coalesce(rank, score) IS NOT NULL OR response NOT IN (SELECT response FROM responses WHERE failed)
    GROUP BY ALL
    HAVING item IN (SELECT item FROM responses JOIN measures USING (response) WHERE name = 'target_rank')
        OR item NOT IN (SELECT item FROM questions WHERE {TRUTH} = 'no')"""
_SUMMARY = """
    avg(valid) AS mrr_valid, avg(rank) AS mean_rank, median(rank) AS median_rank,
    avg(prob) AS mean_prob, count(*) - count(rank) AS unranked, min(best) AS best_rank"""
_CHANGE = """
    {average}(own_{name}) FILTER (clean_{name} IS NOT NULL)
    / nullif({average}(clean_{name}) FILTER (own_{name} IS NOT NULL), 0) - 1"""
_CHANGES = f"""
    avg(own_value) AS shared_mrr, {_CHANGE.format(average="avg", name="value")} AS mrr_change,
    {_CHANGE.format(average="avg", name="rank")} AS mean_rank_change,
    {_CHANGE.format(average="median", name="rank")} AS median_rank_change,
    {_CHANGE.format(average="avg", name="prob")} AS mean_prob_change"""

RANKS = Need(
    "the rank of the target token for each answer, in a column target_rank",
    benchmark_has(lambda _, run: "target_rank" in run.measures),
)


@analysis("Target rank and MRR", NoOptions, RANKS)
def target_rank(asked: Scope, _: NoOptions) -> Result:
    scope = with_clean_runs(asked, lambda each: "target_rank" in each.run.measures)
    asked.note_only([])
    scope = scope.of_runs(run for run in scope.runs if "target_rank" in run.measures)
    values = item_values(scope, _RANKS)
    cells = with_shifts(scope, values, _SUMMARY, _CHANGES, ("value", "rank", "prob")).rename(columns={"mean": "mrr"})
    if (cells["best_rank"] < 1).any():
        raise EvalsightError("Some target_rank is under 1. Count ranks from 1, and leave a missing one blank.")
    table = scope.named(_with_texts(cells.assign(low=cells["low"].clip(lower=0), high=cells["high"].clip(upper=1))))
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(scope, table),
        f"{_METHOD} {adjustment_method(scope, cells)}".strip(),
        measured_counts(scope, cells, values, "reciprocal rank"),
        intervals=MEAN_INTERVALS,
        details=f"{_DETAILS} {MEAN_DETAILS}",
    )


def _with_texts(cells: pd.DataFrame) -> pd.DataFrame:
    """These figures are small, so they are shown with more decimals than other numbers."""

    def text(name: str, form: str = ".4f") -> pd.Series:
        return pd.Series([format(each, form) if pd.notna(each) else UNDEFINED for each in cells[name]], dtype="str")

    return cells.assign(
        mrr_text=text("mrr"),
        interval_text=(text("low") + " to " + text("high")).where(cells["low"].notna(), UNDEFINED),
        mrr_valid_text=text("mrr_valid"),
        mean_prob_text=text("mean_prob", ".3g"),
    )


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No selected run has a target rank on these items."
    name, tested = scope.study.display.name, table.dropna(subset=["p", "mrr_change"])
    if tested.empty:
        top = table.iloc[table["mrr"].argmax()]
        return f"{name(top['model'])} has an MRR of {top['mrr']:.4f}{place_of(scope, top)}."
    top = tested.iloc[tested["mrr_change"].abs().argmax()]
    return (
        f"{name(top['model'])}'s MRR {'falls' if top['mrr_change'] < 0 else 'rises'} most under "
        f"{name(top['condition'])}{place_of(scope, top)}: by {percent(abs(top['mrr_change']))} of its clean value, to "
        f"{top['shared_mrr']:.4f} ({significance(scope, top)})."
    )
