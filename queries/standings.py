"""Which model is best in each column of a table of accuracies, and which are not significantly worse."""

import dataclasses

import pandas as pd

from ..data.catalog import HUMANS
from ..data.result import Result
from ..data.study import Study
from ..stats.intervals import ALPHA
from .group_tests import corrected, correction_method
from .pairing import paired_test, pairs_within
from .scope import Scope
from .totals import compared

SETTING = ("benchmark", "condition", "within", "group")


def best_rows(table: pd.DataFrame, column: str = "accuracy") -> pd.Series:
    """The highest of at least two models in one setting, before rounding. People do not compete."""
    keys = [key for key in SETTING if key in table]
    if not keys or "model" not in table or table.duplicated([*keys, "model"]).any():
        return pd.Series(False, table.index)
    scores = table[column].where(table["model"] != HUMANS).astype(float)
    rivals = scores.groupby([table[key] for key in keys], dropna=False)
    return (scores >= rivals.transform("max") - 1e-12) & (rivals.transform("count") > 1)


def with_standings(study: Study, result: Result) -> tuple[Result, str]:
    """A Result of `accuracy` with the columns `best` and `tied`, and the sentences that name its tests.

    The best is picked from the data, so the correction is over all pairs of models, not only those with the best.
    """
    if result.origin.name != "accuracy" or not (best := best_rows(result.table)).any():
        return result, ""
    scope, table = Scope(study, result.origin.selection), result.table
    rivals = pairs_within([run for run in scope.runs if not run.human], "benchmark", "condition")
    tests = compared(scope, rivals, grouped=bool(scope.by or scope.within))
    tests = scope.named(tests.assign(run=tests["run_a"], other=[study.runs[run].model for run in tests["run_b"]]))
    keys = [key for key in SETTING if key in table]
    tests = corrected(tests.dropna(subset="p"), keys, scope.selection.correction)
    mirrored = tests.assign(model=tests["other"], other=tests["model"], difference=-tests["difference"])
    leaders = table.loc[best, [*keys, "model"]].rename(columns={"model": "other"})
    against = pd.concat([tests, mirrored]).merge(leaders)
    against["worse"] = (against["p_adjusted"] < ALPHA) & (against["difference"] < 0)
    verdicts = against.groupby([*keys, "model"], as_index=False)["worse"].any()
    worse = table[[*keys, "model"]].merge(verdicts, how="left")["worse"].set_axis(table.index)
    untested = worse.isna() & ~best & table["accuracy"].notna() & (table["model"] != HUMANS)
    said = ["Models that share no item with the best are not tested."] * bool(untested.any())
    if len(tests):
        family = "all pairs of models" + " in one group" * bool(scope.by or scope.within)
        said[:0] = [paired_test(tests), correction_method(tests, family, scope.selection.correction)]
    marked = table.assign(best=best, tied=worse.eq(False) & ~best)
    return dataclasses.replace(result, table=marked), " ".join(said)
