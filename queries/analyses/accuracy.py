"""How good is each run, and on what?"""

import pandas as pd

from ...data.catalog import HUMANS
from ...data.options import NoOptions
from ...data.result import Column, Result, Table
from ...data.wording import count, listing, percent, points
from ..analysis import analysis
from ..grouping import NO_VALUE
from ..scope import Scope
from ..sentences import first_setting, group_name
from ..tallies import ACCURACY_COLUMNS, NOTHING_SCORED, interval_method, tallies


@analysis("Accuracy", NoOptions)
def accuracy(scope: Scope, _: NoOptions) -> Result:
    cells = tallies(scope)
    table = scope.named(cells)
    if scope.by or scope.within:
        means = _means(table)
        columns = (*scope.columns(), ACCURACY_COLUMNS[0], Column("models", "Models", "count"))
        extras = {"means": Table("Mean of models", means, columns)}
        finding = _group_finding(scope, _in_every_group(table) if len(means) else table)
    else:
        table, extras = _ranked(table), {}
        finding = _overall_finding(scope, table)
    return Result(
        table,
        (*scope.columns(), *ACCURACY_COLUMNS),
        finding,
        "",
        scope.counts(),
        _notes(scope, table),
        extras,
        intervals=interval_method(cells),
        details="Accuracy is the mean score of a run's scored responses.",
    )


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """Best first, within each benchmark and condition."""
    place = table.groupby(["benchmark", "condition"], sort=False).ngroup()
    ranked = table.assign(place=place).sort_values(["place", "accuracy"], ascending=[True, False], kind="stable")
    return ranked.drop(columns="place").reset_index(drop=True)


def _means(table: pd.DataFrame) -> pd.DataFrame:
    """The unweighted mean of the models' accuracies. It describes; it gets no interval and no test."""
    keys = [key for key in ("benchmark", "condition", "within", "group") if key in table]
    models = table[(table["model"] != HUMANS) & (table["n"] > 0)]
    return models.groupby(keys, sort=False)["accuracy"].agg(accuracy="mean", models="count").reset_index()


def _in_every_group(table: pd.DataFrame) -> pd.DataFrame:
    """Means over different models cannot be set side by side. All rows, if no model has a score in every group."""
    rows = first_setting(table.loc[table["model"] != HUMANS], "accuracy")
    groups = len(rows.drop_duplicates([key for key in ("within", "group") if key in rows]))
    whole = rows.loc[rows.groupby("model")["n"].transform("size") == groups]
    return whole if len(whole) else rows


def _setting(scope: Scope, row: pd.Series) -> str:
    name = scope.study.display.name
    benchmark = f" on {name(row['benchmark'])}" if len(scope.benchmarks) > 1 else ""
    several = len({run.condition for run in scope.runs}) > 1
    return benchmark + (f" under {name(row['condition'])}" if several else "")


def _overall_finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = first_setting(table, "accuracy")
    if rows.empty:
        return NOTHING_SCORED
    name = scope.study.display.name
    models, people = rows[rows["model"] != HUMANS], rows[rows["model"] == HUMANS]
    best = (models if len(models) else people).iloc[0]
    score = f"{percent(best['accuracy'])} (95% interval {percent(best['low'])} to {percent(best['high'])})"
    leaders = models.loc[models["accuracy"] == best["accuracy"], "model"]
    if len(models) < 2:
        sentence = f"{name(best['model'])} scores {score}{_setting(scope, best)}"
    elif len(leaders) > 1:
        sentence = f"{listing(map(name, leaders))} share the highest score{_setting(scope, best)}, {score}"
    else:
        second = models.iloc[1]
        lead = f"{points(best['accuracy'] - second['accuracy'])} above {name(second['model'])}"
        if best["items"] != second["items"]:
            lead += f", but on {count(best['items'], 'item')} against {second['items']:,.0f}"
        sentence = f"{name(best['model'])} scores highest{_setting(scope, best)}, {score}, {lead}"
    return sentence + (f"; people score {percent(people['accuracy'].iloc[0])}." if len(models) and len(people) else ".")


def _group_finding(scope: Scope, quoted: pd.DataFrame) -> str:
    key = "group" if scope.by else "within"
    means = quoted if (quoted["model"] == HUMANS).any() else _means(quoted)
    rows = first_setting(means.loc[means[key] != NO_VALUE], "accuracy").sort_values("accuracy", kind="stable")
    if rows.empty:
        return NOTHING_SCORED
    name = scope.study.display.name
    worst, best = rows.iloc[0], rows.iloc[-1]
    facet = scope.selection.by or scope.selection.within
    repeated = rows[key].duplicated().any()

    def group(row: pd.Series) -> str:
        label = group_name(scope, facet, row[key])
        return f"{label} within {name(row['within'])}" if repeated else label

    def tied(row: pd.Series) -> str:
        equal = rows[(rows["accuracy"] - row["accuracy"]).abs() < 1e-12]
        return f"{listing((group(each) for _, each in equal.iterrows()), most=3)} ({percent(row['accuracy'])})"

    least, most = rows["models"].agg(["min", "max"]) if "models" in rows else (1, 1)
    models = f"{least} to " * bool(least < most) + count(most, "model")
    subject = f"Averaged over {models}, accuracy" if most > 1 else "Accuracy"
    if most == 1 and len({run.model for run in scope.runs}) > 1 and (scored := quoted["model"].unique()).size == 1:
        subject = f"The accuracy of {name(scored[0])}"
    subject += _setting(scope, best)
    if len(rows) == 1:
        return f"{subject} is {percent(best['accuracy'])} on {group(best)}."
    if best["accuracy"] - worst["accuracy"] < 1e-12:
        return f"{subject} is {percent(best['accuracy'])} for every {facet}."
    return f"{subject} is lowest on {tied(worst)} and highest on {tied(best)}."


def _notes(scope: Scope, table: pd.DataFrame) -> tuple[str, ...]:
    notes: list[str] = []
    if scope.by and scope.by.multiple:
        notes.append(f"An item can have several values of {scope.by.facet}, and counts once under each.")
    keys = [key for key in ("benchmark", "condition", "within", "group") if key in table]
    if (table[table["n"] > 0].groupby(keys)["items"].nunique() > 1).any():
        notes.append("Runs were scored on different numbers of items, so their accuracies are not strictly comparable.")
    return tuple(notes)
