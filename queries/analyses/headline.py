"""What figure would the benchmark's authors quote, and does the harness's summary agree?"""

import math
from typing import Any

import pandas as pd

from ...data.catalog import Headline, Run
from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result
from ...data.wording import count, listing
from ..analysis import analysis
from ..needs import Need, benchmark_has
from ..scope import Scope

HEADLINES = Need(
    "the files of a harness: lmms-eval, lm-evaluation-harness, VLMEvalKit or Inspect",
    benchmark_has(lambda _, run: run.headlines),
)

_COLUMNS = (
    *RUN_COLUMNS,
    Column("metric", "Metric"),
    Column("printed", "From the rows", "number"),
    Column("printed_stated", "In the summary", "number"),
    Column("unit", "Unit"),
    Column("check", "Check"),
)
_FIELDS = (*(column.name for column in _COLUMNS), "value", "stated", "most", "text", "definition")
_METHOD = "Each figure is computed as the benchmark's harness defines it."
_AGREES, _DIFFERS = "agrees", "differs"


@analysis("Headline metric", NoOptions, HEADLINES)
def headline(scope: Scope, _: NoOptions) -> Result:
    """`value` and `stated` are fractions or points; `printed` and `printed_stated` are as papers print them."""
    table = pd.DataFrame([_row(run, each) for run in scope.runs for each in run.headlines], columns=_FIELDS)
    place = table.groupby(["benchmark", "metric"], sort=False).ngroup()
    table = table.assign(place=place, best=table["value"].fillna(table["stated"]))
    table = table.sort_values(["place", "best"], ascending=[True, False], kind="stable")
    table = table.drop(columns=["place", "best"]).reset_index(drop=True)
    definitions = table.groupby("definition", sort=False)["metric"].unique()
    details = " ".join(f"{listing(metrics)}: {text}" for text, metrics in definitions.items())
    notes = ["These figures are of whole runs: filters, scoring options and reviews do not change them."]
    if without := [scope.study.label(run) for run in scope.runs if not run.headlines]:
        notes.append(f"No headline metric is known for {listing(dict.fromkeys(without))}.")
    whole = scope.narrowed(where=(), apply_reviews="none").of_runs(run for run in scope.runs if run.headlines)
    return Result(table, _COLUMNS, _finding(scope, table), _METHOD, whole.counts(), tuple(notes), details=details)


def _row(run: Run, figure: Headline) -> dict[str, Any]:
    value, stated = (math.nan if each is None else each for each in (figure.value, figure.stated))
    scale = 100 if figure.most == 1 else 1
    unchecked = "summary only" if figure.value is None else "no summary"
    return {
        "benchmark": run.benchmark,
        "model": run.model,
        "condition": run.condition,
        "metric": figure.name,
        "printed": scale * value,
        "printed_stated": scale * stated,
        "unit": "" if figure.most is None else "%" if figure.most == 1 else f"points of {figure.most:,.0f}",
        "check": {True: _AGREES, False: _DIFFERS, None: unchecked}[figure.agrees],
        "value": value,
        "stated": stated,
        "most": figure.most or math.nan,
        "text": figure.text(stated if figure.value is None else value),
        "definition": figure.definition,
    }


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "None of the selected runs comes from a harness that defines a headline metric."
    first, display = table.iloc[0], scope.study.display
    rivals = ((table["benchmark"] == first["benchmark"]) & (table["metric"] == first["metric"])).sum()
    where = f" on {display.name(first['benchmark'])}" if table["benchmark"].nunique() > 1 else ""
    rank = f", the highest of {count(rivals, 'run')}" if rivals > 1 else ""
    agree, differ = ((table["check"] == each).sum() for each in (_AGREES, _DIFFERS))
    check = "no figure could be checked against a summary"
    if differ:
        check = f"the harness's own summary differs on {differ:,} of {count(agree + differ, 'figure')} checked"
    elif agree:
        check = "the harness's own summary agrees" + f" on the {agree:,} figures checked" * bool(agree > 1)
    name = display.run(first["model"], first["condition"])
    return f"{name} has {first['text']} for {first['metric']}{where}{rank}; {check}."
