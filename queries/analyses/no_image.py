"""How much of the score needs no picture, and which items are answered rightly without one?"""

import pandas as pd

from ...data.interventions import NO_IMAGE
from ...data.result import Column, Result, Table, interval
from ...data.wording import count, percent
from ..analysis import analysis
from ..chance import RETAINED_COLUMNS, RETAINED_DETAILS, ChanceOptions, chance_notes, with_retained
from ..experiments import mixed_intervals
from ..interventions import (
    CHANGE_COLUMNS,
    Treated,
    against_clean,
    change_details,
    change_method,
    is_scored,
    on_fewer_items,
    treatments,
    with_clean_runs,
)
from ..needs import Need
from ..outcomes import PASS_MARK
from ..places import place_of
from ..scope import Scope
from ..tallies import tallies

_METHOD = "The share kept is of the score above chance."
_COLUMNS = (
    Column("clean", "With the picture", "rate"),
    Column("accuracy", "Without", "rate"),
    interval("rate"),
    Column("chance", "Chance", "rate"),
    *RETAINED_COLUMNS,
    CHANGE_COLUMNS[0],
    CHANGE_COLUMNS[-1],
    Column("correct", "Right without", "count"),
    Column("n", "n", "count"),
    Column("unscored", "Unscored", "count"),
)
_ITEM_COLUMNS = (
    Column("benchmark", "Benchmark", "name"),
    Column("id", "Item"),
    Column("question", "Question"),
    Column("reference", "Reference"),
    Column("right", "Runs right without", "count"),
    Column("runs", "Of", "count"),
)


def _blind(each: Treated) -> bool:
    return each.kind == NO_IMAGE and is_scored(each.run)


BLIND = Need(
    "a run without pictures, under a condition such as no_image or text_only",
    lambda study, benchmark: any(_blind(each) for each in treatments(study) if each.run.benchmark == benchmark),
    totals=True,
)


@analysis("Accuracy without a picture", ChanceOptions, BLIND)
def no_image(scope: Scope, options: ChanceOptions) -> Result:
    scope = with_clean_runs(scope, _blind)
    blind = scope.of_runs(run for run in scope.runs if _blind(treatments(scope.study)[run.run]))
    cells = with_retained(scope, against_clean(scope, tallies(scope)), options.chance)
    fewer, cells = on_fewer_items(cells), cells[cells["run"].isin([run.run for run in blind.runs])]
    table, items = scope.named(cells.drop(columns=["clean_run", "own"])), _items(blind)
    notes = chance_notes(table)
    if fewer:
        notes.append("The score with the picture, the change and the share kept are of the items that both runs have.")
    if len(items) and (table["chance"] > 0).any():
        notes.append("A guess or a fixed answer gets some items right too; trust those that several models get right.")
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(blind, table, items),
        f"{_METHOD} {change_method(scope, cells)}".strip(),
        scope.counts(),
        tuple(notes),
        {"items": Table("Items answered rightly without a picture", items, _ITEM_COLUMNS)},
        intervals=mixed_intervals(cells, "accuracy", "Fieller for the share kept"),
        details=f"{RETAINED_DETAILS} {change_details(cells)}".strip(),
    )


def _items(blind: Scope) -> pd.DataFrame:
    """Those that most runs get right come first."""
    return blind.sql(
        """
        WITH marks AS (SELECT item, avg(score) AS score FROM picked WHERE score IS NOT NULL GROUP BY item, run),
        solved AS (SELECT item, count(*) FILTER (score >= $mark) AS "right", count(*) AS runs FROM marks GROUP BY item)
        SELECT benchmark, id, question, reference, "right", runs
        FROM solved JOIN items USING (item) JOIN questions USING (item)
        WHERE "right" > 0
        ORDER BY benchmark, "right" DESC, runs, item
        """,
        mark=PASS_MARK,
    )


def _finding(scope: Scope, table: pd.DataFrame, items: pd.DataFrame) -> str:
    rows = table.dropna(subset="accuracy")
    if rows.empty:
        return "No selected run has a score without a picture."
    rows = rows[rows["benchmark"] == rows["benchmark"].iloc[0]]
    top = rows.sort_values(["retained", "accuracy"], ascending=False).iloc[0]
    score = f"{scope.study.display.name(top['model'])} scores {percent(top['accuracy'])}{place_of(scope, top)}"
    sentence = f"Without a picture, {score}"
    if top["retained"] > 0:
        span = f" ({percent(top['retained_low'])} to {percent(top['retained_high'])})" * pd.notna(top["retained_low"])
        sentence += f" and keeps {percent(top['retained'])}{span} of its above-chance score"
    elif pd.notna(top["retained"]):
        sentence += " and keeps none of its above-chance score"
    sentence += ", the most of any run" * (len(rows) > 1 and not top["retained"] <= 0)
    own = items[items["benchmark"] == top["benchmark"]]
    if own.empty:
        return f"{sentence}."
    runs = [run for run in scope.runs if run.benchmark == top["benchmark"]]
    itemised = [run for run in runs if run.responses]
    every = int((own["right"] == len(itemised)).sum())
    overall = "over all groups, " * bool(scope.by or scope.within)
    if len(itemised) == 1:
        who = "it" if len(runs) == 1 else scope.study.display.name(itemised[0].model)
        return f"{sentence}; {overall}{who} gets {count(every, 'item')} right."
    where = f"in all {len(itemised)} runs" + " that are not totals" * (len(itemised) < len(runs))
    return f"{sentence}; {overall}{count(every, 'item')} {'is' if every == 1 else 'are'} right {where}."
