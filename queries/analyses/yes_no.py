"""On yes/no questions: what does a run say, and does hiding the entity change it?"""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.interventions import ENTITY_KINDS, ENTITY_SWAP
from ...data.options import option
from ...data.result import Column, Result, Table, interval
from ...data.wording import count, percent
from ...stats.intervals import ratio
from ..analysis import analysis
from ..answers import SAID_YES, YES_NO, answered, yes_no_runs
from ..experiments import mixed_intervals
from ..interventions import (
    CHANGE_COLUMNS,
    SHARED_NOTE,
    against_clean,
    change_details,
    change_intervals,
    change_method,
    on_fewer_items,
    significance,
    treatments,
)
from ..places import place_of
from ..scope import Scope
from ..tallies import CELL, beside_totals, tallies
from ..total_counts import CONFUSION, plus_totals, total_counts

_COLUMNS = (
    *(Column(name, name.upper(), "count") for name in CONFUSION),
    Column("unknown", "Unknown", "count"),
    Column("accuracy", "Accuracy", "rate"),
    Column("precision", "Precision", "rate"),
    Column("recall", "Recall", "rate"),
    Column("f1", "F1", "rate"),
    Column("yes_rate", "Yes rate", "rate"),
    interval("rate"),
    Column("unknown_rate", "Unknown rate", "rate"),
)
_CHANGE_COLUMNS = (
    Column("clean_yes_rate", "Clean yes rate", "rate"),
    Column("difference", "Change in yes rate", "points"),
    *CHANGE_COLUMNS[1:],
)
_SIZE_COLUMNS = (Column("n", "n", "count"), Column("unscored", "Unscored", "count"))
_METHOD = "Yes is the positive class."
_DETAILS = (
    "A reply that is neither yes nor no is unknown: it counts in accuracy, yes rate and "
    "unknown rate, and not in precision, recall or F1. The yes rate is over all scored replies. Precision and F1 are "
    "undefined without questions of both answers, and precision without a yes."
)


@dataclass(frozen=True)
class YesNoOptions:
    shared: bool = option(False, "only the items that every selected run has a score for")


@analysis("Yes and no", YesNoOptions, YES_NO)
def yes_no(scope: Scope, options: YesNoOptions) -> Result:
    asked = [run.run for run in scope.runs]
    scope = yes_no_runs(scope)
    totals = total_counts(scope).dropna(subset="tp")
    replies = answered(scope, "score", options.shared)
    counted = pd.concat([_confusion(replies), totals.drop(columns=["n", "unscored"])], ignore_index=True)
    yeses = answered(scope, SAID_YES, options.shared)
    cells = beside_totals(tallies(yeses), totals.assign(correct=totals["tp"] + totals["fp"]))
    cells = against_clean(yeses, cells)
    fewer, cells = on_fewer_items(cells), cells.drop(columns=["correct", "clean_run", "both", "gained", "lost"])
    cells = cells.rename(columns={"accuracy": "yes_rate", "own": "shared_yes_rate", "clean": "clean_yes_rate"})
    cells = _with_rates(cells.merge(counted, on=list(CELL)))
    kinds = pd.Series([treatments(scope.study)[run].kind for run in cells["run"]], dtype=object)
    table = scope.named(cells.assign(kind=kinds))
    columns = (*scope.columns(), *_COLUMNS, *_CHANGE_COLUMNS * bool(table["test"].notna().any()), *_SIZE_COLUMNS)
    extras = {"means": _means(scope, table)} if scope.by else {}
    finding = _finding(scope, table[cells["run"].isin(asked)], kinds, extras.get("means"))
    notes = _notes(table, kinds, fewer)
    notes += ("Totals name no items, so they stay whole.",) * (options.shared and len(totals) > 0)
    tests = change_method(scope, cells)
    return Result(
        table,
        columns,
        finding,
        f"{_METHOD} {'Tests are of the yes rate. ' * bool(tests)}{tests}".strip(),
        plus_totals(scope, replies.counts()),
        notes,
        extras,
        intervals=mixed_intervals(cells, "yes rates", change_intervals(cells)),
        details=f"{_DETAILS} {change_details(cells)}".strip(),
    )


def _confusion(replies: Scope) -> pd.DataFrame:
    return replies.sql(
        """
        SELECT run, panel, grp, coalesce(fsum(score), 0) AS correct,
               count(*) FILTER (cell = 'tp') AS tp, count(*) FILTER (cell = 'fp') AS fp,
               count(*) FILTER (cell = 'tn') AS tn, count(*) FILTER (cell = 'fn') AS fn
        FROM grouped
        GROUP BY ALL
        """
    )


def _with_rates(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.astype(dict.fromkeys(CONFUSION, int))
    tp, fp, tn, fn = (cells[name] for name in CONFUSION)
    unknown = cells["n"] - tp - fp - tn - fn
    # With no question whose answer is no, precision would be 1 whatever the run says.
    mixed = (fp + tn > 0) & (tp + fn > 0)
    rates: dict[str, Any] = {
        "accuracy": ratio(cells["correct"], cells["n"]),
        "precision": ratio(tp, (tp + fp) * mixed),
        "recall": ratio(tp, tp + fn),
        "f1": ratio(2 * tp, (2 * tp + fp + fn) * mixed),
        "neg_acc": ratio(tn, tn + fp),
        "fp_rate": ratio(fp, tn + fp),
        "fn_rate": ratio(fn, tp + fn),
        "unknown_rate": ratio(unknown, cells["n"]),
    }
    return cells.assign(unknown=unknown, **rates)


def _means(scope: Scope, table: pd.DataFrame) -> Table:
    """As papers quote POPE: the unweighted mean over its splits."""
    keys = [key for key in ("benchmark", "model", "condition", "within") if key in table]
    rates = ["accuracy", "precision", "recall", "f1", "yes_rate", "unknown_rate"]
    groups = table[table["n"] > 0].groupby(keys, sort=False)
    means = groups[rates].mean(skipna=False).assign(groups=groups.size()).reset_index()
    columns = (
        *scope.columns(),
        *(each for each in _COLUMNS if each.name in rates),
        Column("groups", "Groups", "count"),
    )
    return Table("Mean of groups", means, columns)


def _notes(table: pd.DataFrame, kinds: pd.Series, fewer: bool) -> tuple[str, ...]:
    scored = table[table["n"] > 0]
    keys = [key for key in ("benchmark", "within", "group") if key in table]
    swapped, unchanged = kinds == ENTITY_SWAP, table["tp"] + table["fn"] > 0
    notes = {
        "Runs were scored on different numbers of items, so their rates are not strictly comparable.": (
            (scored.groupby(keys)["items"].nunique() > 1).any()
        ),
        SHARED_NOTE: fewer,
        "After an entity swap the right answer is no.": (swapped & ~unchanged).any(),
        "The labels under entity swap still say yes, though the entity is gone: there, lower accuracy is better.": (
            (swapped & unchanged).any()
        ),
    }
    return tuple(note for note, applies in notes.items() if applies)


def _finding(scope: Scope, table: pd.DataFrame, kinds: pd.Series, means: Table | None) -> str:
    name, rows = scope.study.display.name, table[table["n"] > 0]
    if rows.empty:
        return "No selected run has a scored answer to a yes/no question."
    rows = rows[rows["benchmark"] == rows["benchmark"].iloc[0]]
    hidden = rows[kinds.reindex(rows.index).isin(ENTITY_KINDS)].dropna(subset="p")
    if len(hidden):
        # The condition that hides most, and the model that notices least.
        condition = hidden.groupby("condition")["yes_rate"].mean().idxmin()
        hidden = hidden[hidden["condition"] == condition]
        top = hidden.sort_values("shared_yes_rate", kind="stable").iloc[-1]
        most = f", the most of {count(models, 'model')}" if (models := hidden["model"].nunique()) > 1 else ""
        return (
            f"Under {name(top['condition'])}{place_of(scope, top)}, {name(top['model'])} still says yes to "
            f"{percent(top['shared_yes_rate'])} of questions{most}, against {percent(top['clean_yes_rate'])} with the "
            f"entity in view ({significance(scope, top)})."
        )
    conditions, rows = len({run.condition for run in scope.runs}), rows[rows["condition"] == rows["condition"].iloc[0]]
    over = ""
    if means and (groups := rows["group"].nunique()) > 1:
        # A mean that lacks a group, as an interrupted run's does, does not compete.
        whole = means.frame[means.frame["groups"] == groups].merge(
            rows[["benchmark", "model", "condition"]].drop_duplicates()
        )
        if len(whole):
            rows, over = whole, f" as a mean of {groups} groups"
    top = rows.sort_values("f1", ascending=False).iloc[0]
    where = over + place_of(scope, top) + f" under {name(top['condition'])}" * (conditions > 1)
    says = f"says yes to {percent(top['yes_rate'])} of questions"
    if pd.isna(top["f1"]):
        return f"{name(top['model'])} {says}{where}."
    if (unknown := top["unknown_rate"]) >= 0.0005:
        says += f"; F1 leaves out the {percent(unknown)} of its replies that are neither yes nor no"
    return (
        f"{name(top['model'])} has {'the highest F1,' if len(rows) > 1 else 'an F1 of'} {percent(top['f1'])}{where} "
        f"(precision {percent(top['precision'])}, recall {percent(top['recall'])}), and {says}."
    )
