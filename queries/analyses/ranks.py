"""Which places could each model hold?"""

import dataclasses

import pandas as pd

from ...data.catalog import HUMANS
from ...data.options import NoOptions
from ...data.result import Column, Result
from ...data.wording import count, listing
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..group_tests import corrected, correction_method
from ..pairing import named_pairs, paired_test, pairs_within
from ..scope import Scope
from ..sentences import first_setting
from ..totals import compared, compared_method
from .accuracy import accuracy


@analysis("Accuracy and rank", NoOptions)
def ranks(scope: Scope, options: NoOptions) -> Result:
    result, grouped = accuracy.compute(scope, options), bool(scope.by or scope.within)
    pairs = pairs_within([run for run in scope.runs if not run.human], "benchmark", "condition")
    keys = [key for key in ("benchmark", "condition", "within", "group") if key in result.table]
    tests = named_pairs(scope, compared(scope, pairs, grouped)).rename(columns={"condition_a": "condition"})
    tests = corrected(tests, keys, scope.selection.correction)
    table = _with_ranges(result.table, tests[tests["p_adjusted"] < ALPHA], keys)
    if tests["p"].isna().all():
        return dataclasses.replace(result, table=table)
    details = (
        "A model's rank runs from 1 plus the number of models that are significantly better, to the last place less "
        "the number that are significantly worse. People are not ranked."
    )
    family = "the pairs of models in one condition" + " and group" * grouped
    correction = correction_method(tests, family, scope.selection.correction)
    names = scope.columns()
    return dataclasses.replace(
        result,
        table=table,
        columns=(*names, Column("rank", "Rank"), *result.columns[len(names) :]),
        finding=result.finding + ("" if grouped else _contenders(scope, table, tests)),
        method=f"Ranks are ranges. {paired_test(tests)} {correction}",
        details=f"{result.details} {details} {compared_method(tests)}",
    )


def _with_ranges(table: pd.DataFrame, significant: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    ranked = (table["model"] != HUMANS) & (table["n"] > 0)
    rows, a_leads = pd.MultiIndex.from_frame(table[[*keys, "model"]]), significant["difference"] > 0

    def times(is_a: pd.Series) -> pd.Series:
        """How often each row's model is the side that `is_a` names."""
        models = significant["model_a"].where(is_a, significant["model_b"])
        counts = significant.assign(model=models).groupby([*keys, "model"]).size()
        return pd.Series(counts.reindex(rows, fill_value=0).to_numpy(), index=table.index)

    best = (1 + times(~a_leads)).where(ranked)
    worst = (ranked.groupby([table[key] for key in keys]).transform("sum") - times(a_leads)).where(ranked)
    texts = [f"{a:.0f}" if a == b else f"{a:.0f}–{b:.0f}" for a, b in zip(best, worst, strict=True)]
    return table.assign(rank_best=best, rank_worst=worst, rank=pd.Series(texts, table.index, "str").where(ranked))


def _contenders(scope: Scope, table: pd.DataFrame, tests: pd.DataFrame) -> str:
    """Of the benchmark and condition that the finding is about."""
    first = first_setting(table, "accuracy").dropna(subset="rank")
    if tests.dropna(subset="p").merge(first[["benchmark", "condition"]].head(1)).empty:
        return ""
    if first["rank_worst"].iloc[0] == 1:
        leader = scope.study.display.name(first["model"].iloc[0])
        return f" {leader}'s lead{' over every other model' * (len(first) > 2)} is significant."
    rivals = first.loc[first["rank_best"] == 1, "model"].map(scope.study.display.name)
    if len(rivals) < 2:
        return ""
    if len(first) == 2:
        return " The gap is not significant."
    who = listing(rivals) if len(rivals) <= 3 else count(len(rivals), "model")
    return f" On this sample, first place is open {'between' if len(rivals) == 2 else 'among'} {who}."
