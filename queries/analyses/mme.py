"""MME's official score (Fu et al. 2023)."""

import numpy as np
import pandas as pd

from ...data.mme import PART_OF, PARTS
from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result, interval
from ...data.study import Study
from ...data.wording import count, listing
from ...stats.intervals import effective_n, ratio, wilson
from ..analysis import analysis
from ..interventions import in_order
from ..needs import Need, runs_of
from ..outcomes import PASS_MARK
from ..places import place_of
from ..scope import Scope

TOTAL = "total"
_BEST = 200  # of one subtask
_COLUMNS = (
    *RUN_COLUMNS,
    Column("group", "Subtask", "name"),
    Column("score", "Score", "number"),
    interval("number"),
    Column("most", "Of", "count"),
    Column("accuracy", "Accuracy", "rate"),
    Column("accuracy_plus", "Accuracy+", "rate"),
    Column("n", "Questions", "count"),
    Column("pictures", "Pictures", "count"),
    Column("unscored", "Unscored", "count"),
)
_METHOD = "A subtask's score is its accuracy plus the share of pictures with both questions right, in percent."
_INTERVALS = "Intervals are 95% Wilson intervals, with pictures as the units."
_DETAILS = (
    "That share is accuracy+. Perception sums ten subtasks, and cognition four. Intervals are at the Korn-Graubard "
    "effective sample size. Repeats are averaged."
)


def _is_mme(study: Study, benchmark: str) -> bool:
    category = study.facets(benchmark).get("category")
    named = bool(category and category.values and all(value.lower() in PART_OF for value in category.values))
    paired = any(run.clustered and run.metrics for run in runs_of(study, benchmark))
    return named and paired and study.benchmarks[benchmark].yes_no


MME = Need("answers to MME: its folder of text files, or a harness's samples", _is_mme)


@analysis("MME score", NoOptions, MME, whole=True)
def mme(scope: Scope, _: NoOptions) -> Result:
    runs = in_order(scope.study, [run for run in scope.runs if _is_mme(scope.study, run.benchmark)])
    subtasks = _subtasks(scope.of_runs(runs))
    # A run that answered one question of each pair, as in entity masking, has no such score.
    whole = subtasks.groupby("run")["halves"].transform("sum") < subtasks.groupby("run")["pictures"].transform("sum")
    halved = dict.fromkeys(scope.study.runs[run].condition for run in subtasks.loc[~whole, "run"])
    subtasks = subtasks[whole]
    table = scope.named(_with_sums(subtasks, [run.run for run in runs]))
    notes = _notes(table)
    notes += [f"Left out, with no picture's two questions: {listing(halved)}."] * bool(halved)
    used = scope.of_runs(run for run in runs if run.run in set(subtasks["run"]))
    scope.note_only(used.runs)
    finding, counts = _finding(used, table), used.counts()
    return Result(table, _COLUMNS, finding, _METHOD, counts, tuple(notes), intervals=_INTERVALS, details=_DETAILS)


def _subtasks(scope: Scope) -> pd.DataFrame:
    return scope.sql(
        f"""
        WITH turns AS (
            SELECT run, value AS "group", cluster, count(score) AS n, count(*) - count(score) AS unscored,
                   fsum(score) AS correct, if(n > 0, (n > 1 AND min(score) >= $mark)::INTEGER, NULL) AS "both"
            FROM picked JOIN facets USING (item)
            WHERE facet = 'category'
            GROUP BY run, value, cluster, repeat, rater
        ), pictures AS (
            SELECT run, "group", sum(n) AS n, sum(unscored) AS unscored, fsum(correct) AS correct,
                   avg("both") AS "both", max(n) = 1 AS half
            FROM turns
            GROUP BY run, "group", cluster
        )
        SELECT run, "group", sum(n)::BIGINT AS n, sum(unscored)::BIGINT AS unscored, count("both") AS pictures,
               count(*) FILTER (half) AS halves, fsum(correct) / nullif(sum(n), 0) AS accuracy,
               avg("both") AS accuracy_plus, {_BEST / 2} * (accuracy + accuracy_plus) AS score,
               var_samp({_BEST / 2} * (correct / nullif(n, 0) + "both")) / nullif(count("both"), 0) AS variance
        FROM pictures
        GROUP BY run, "group"
        ORDER BY run, "group"
        """,
        mark=PASS_MARK,
    )


def _with_sums(subtasks: pd.DataFrame, runs: list[int]) -> pd.DataFrame:
    subtasks = subtasks.assign(most=_BEST * (subtasks["n"] > 0), part=subtasks["group"].str.lower().map(PART_OF))
    added = ["n", "unscored", "pictures", "halves", "score", "variance", "most"]
    parts = subtasks.groupby(["run", "part"], as_index=False)[added].sum(min_count=1)
    totals = parts[parts.duplicated("run", keep=False)].groupby("run", as_index=False)[added].sum(min_count=1)
    table = pd.concat([totals.assign(group=TOTAL), parts.assign(group=parts["part"]), subtasks], ignore_index=True)
    rate = np.clip(ratio(table["score"], table["most"]), 0, 1)
    size = effective_n(rate, ratio(table.pop("variance"), table["most"] ** 2), table["pictures"])
    low, high = wilson(rate, size)
    order = [TOTAL, *PARTS, *PART_OF]
    place = {
        "of_run": table["run"].map(runs.index),
        "of_group": table["group"].map(lambda name: order.index(str(name).lower())),
    }
    table = table.assign(low=low * table["most"], high=high * table["most"], **place).sort_values(list(place))
    first = ["run", "group", "part", "score", "low", "high", "most", "accuracy", "accuracy_plus"]
    return table[[*first, "n", "pictures", "halves", "unscored"]]


def _notes(table: pd.DataFrame) -> list[str]:
    notes: list[str] = []
    parts = table[table["group"].isin(list(PARTS))]
    if (
        parts["most"] < parts["group"].map({part: _BEST * len(names) for part, names in PARTS.items()}).astype(float)
    ).any():
        notes.append("Some subtasks are missing, so the sums cannot be set beside published ones.")
    if halves := parts["halves"].sum():
        notes.append(f"For {count(halves, 'picture')} only one question is scored, which earns no accuracy+.")
    return notes


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = table[table["group"].isin(list(PARTS))].dropna(subset="score")
    if rows.empty:
        return "No selected run has scored answers to both questions of a picture."
    conditions = rows["condition"].nunique()
    rows = rows[rows.groupby(["benchmark", "condition"], sort=False).ngroup() == 0]
    best = rows[rows["model"] == rows.groupby("model", sort=False)["score"].sum().idxmax()]
    name, first = scope.study.display.name, best.iloc[0]
    scores = listing(f"{row['score']:,.2f} of {row['most']:,} for {row['group']}" for _, row in best.iterrows())
    under = place_of(scope, first) + f" under {name(first['condition'])}" * (conditions > 1)
    return f"{name(first['model'])} scores {scores}{under}{', the highest sum' * (rows['model'].nunique() > 1)}."
