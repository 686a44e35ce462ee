"""Do more tool calls go with more right answers, and which tools are called?"""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import P_COLUMNS, Column, Result, Table
from ...data.wording import listing
from ...stats.intervals import ALPHA
from ...stats.mann_whitney import dominance
from ..analysis import analysis
from ..experiments import experiments, mixed_intervals
from ..group_tests import corrected, correction_method
from ..needs import Need, benchmark_has
from ..outcomes import PASS_MARK
from ..places import place_of
from ..scope import Scope
from ..sentences import deciding_p
from ..tallies import ACCURACY_COLUMNS, CELL, NOTHING_SCORED, tallies
from ..tool_calls import COUNTS, counted_by_item, tool_calls, uses_tools

TOOLS = Need("a run whose responses record their tool calls", benchmark_has(uses_tools))
_RUN_KEYS = ["benchmark", "model", "condition"]
_TEST_FIELDS = [*CELL, "n", "calls_right", "calls_wrong", "u", "delta", "low", "high", "test", "p"]
_METHOD = "Calls when right and when wrong get a Mann-Whitney test, which shows an association and not an effect."
_DETAILS = (
    "The test is two-sided; with repeats or shared pictures, the ranks get a cluster-robust test. Cliff's δ is above 0 "
    "if right answers take more calls. A model chooses how many calls to make, and hard items draw more."
)
_TESTS = (
    Column("n", "n", "count"),
    Column("calls_right", "Mean calls when right", "number"),
    Column("calls_wrong", "Mean calls when wrong", "number"),
    Column("u", "U", "number"),
    Column("delta", "Cliff's δ", "number"),
    Column("low", "95% interval", "number", "high"),
    *P_COLUMNS,
    Column("test", "Test"),
)
_MIX = (
    Column("tool", "Tool"),
    Column("calls", "Calls", "count"),
    Column("share", "Share of calls", "rate"),
    Column("responses", "Responses that call it", "count"),
)


@dataclass(frozen=True)
class Options:
    calls: Literal["logged", "executed"] = option("logged", "executed leaves out skipped calls and the final answer")


class _Calls:
    """The responses of the runs that use tools, each with its number of calls."""

    def __init__(self, scope: Scope, options: Options) -> None:
        self.scope = experiments(scope, lambda run: uses_tools(scope.study, run))
        self._table = tool_calls(scope.study)
        self.made = f"(FROM {self._table.name} WHERE executed OR $logged)"
        self.rows = f"""(
            SELECT grouped.*, if(list_contains($traced::INTEGER[], run), coalesce(made, 0), stated)::INTEGER AS calls
            FROM grouped
            LEFT JOIN (SELECT response, count(*) AS made FROM {self.made} GROUP BY ALL) USING (response)
            LEFT JOIN (
                SELECT response, max(value) AS stated
                FROM (
                    FROM measures
                    UNION ALL
                    SELECT response, facet, number FROM facets JOIN responses USING (item)
                    WHERE list_contains($lone::INTEGER[], run)
                )
                WHERE list_contains($counts, name) AND value BETWEEN 0 AND 1e9
                GROUP BY ALL
            ) USING (response)
        )"""
        traced = [run.run for run in self.scope.runs if run.has_tool_calls]
        self.values: dict[str, Any] = {"logged": options.calls == "logged", "traced": traced, "counts": list(COUNTS)}
        self.values["lone"] = [run.run for run in self.scope.runs if counted_by_item(scope.study, run)]


@analysis("Accuracy by number of tool calls", Options, TOOLS)
def tools(scope: Scope, options: Options) -> Result:
    calls = _Calls(scope, options)
    used = calls.scope
    if not used.runs:
        raise EvalsightError("None of the selected models has a run that calls tools.")
    cells = tallies(used, (*CELL, "calls"), f"(FROM {calls.rows} WHERE calls IS NOT NULL)", **calls.values)
    tests = corrected(used.named(_tests(calls)), ["benchmark"], scope.selection.correction)
    scope.note_only(used.runs)
    counts = used.counts()
    counted = "Every logged call counts, skipped ones and the final answer too."
    notes = [counted if options.calls == "logged" else "Skipped calls and the final answer are not counted."]
    notes *= bool(calls.values["traced"])
    if stated := [scope.study.label(run) for run in used.runs if run.run not in calls.values["traced"]]:
        notes.append(f"The number of calls is the file's own for {listing(stated)}.")
    if not scope.by and (lacking := counts.scored - cells["n"].sum()) > 0:
        notes.append(f"Left out, with no number of calls: {lacking:,} responses.")
    correction = correction_method(tests, "each benchmark's tests", scope.selection.correction)
    return Result(
        used.named(cells),
        (*used.columns(), Column("calls", "Calls", "count"), *ACCURACY_COLUMNS),
        _finding(used, tests),
        f"{_METHOD} {correction}",
        counts,
        tuple(notes),
        {
            "tests": Table("Calls when right and when wrong", tests, (*used.columns(), *_TESTS)),
            "mix": Table("Calls by tool", used.named(_mix(calls)), (*used.columns(), *_MIX)),
        },
        intervals=mixed_intervals(cells, "accuracy", "Cliff for δ"),
        details=_DETAILS,
    )


def _tests(calls: _Calls) -> pd.DataFrame:
    rows = calls.scope.sql(
        f"""
        SELECT run, panel, grp, cluster, calls, score >= $mark AS passed FROM {calls.rows}
        WHERE score IS NOT NULL AND calls IS NOT NULL
        """,
        mark=PASS_MARK,
        **calls.values,
    )
    tests: list[tuple[Any, ...]] = []
    for _, own in rows.groupby(list(CELL)):
        found = dominance(own["calls"], own["passed"], own["cluster"])
        means = (own.loc[own["passed"] == side, "calls"].mean() for side in (True, False))
        effect = (found.u, found.delta, found.low, found.high, found.test.name, found.test.p)
        tests.append((*(own[key].iloc[0] for key in CELL), len(own), *means, *effect))
    return pd.DataFrame(tests, columns=_TEST_FIELDS)


def _mix(calls: _Calls) -> pd.DataFrame:
    return calls.scope.sql(
        f"""
        SELECT run, panel, grp, tool, count(*) AS calls,
               count(*) / sum(count(*)) OVER (PARTITION BY run, panel, grp) AS share,
               count(DISTINCT response) AS responses
        FROM grouped JOIN {calls.made} USING (response, run)
        GROUP BY run, panel, grp, tool
        ORDER BY run, panel, grp, calls DESC, tool
        """,
        **calls.values,
    )


def ids_behind(scope: Scope, options: Options, row: pd.Series) -> list[str]:
    """The items behind a row that has a `tool`, or else a number of `calls`."""
    calls = _Calls(scope, options)
    run = next(
        each for each in calls.scope.runs if (each.benchmark, each.model, each.condition) == tuple(row[_RUN_KEYS])
    )
    rows = f"picked JOIN {calls.made} USING (response) WHERE tool" if "tool" in row else f"{calls.rows} WHERE calls"
    query = f"SELECT id FROM items WHERE item IN (SELECT item FROM {rows} = $wanted) ORDER BY item"
    wanted = row["tool"] if "tool" in row else int(row["calls"])
    return calls.scope.of_runs([run]).sql(query, wanted=wanted, **calls.values)["id"].tolist()


def _finding(scope: Scope, tests: pd.DataFrame) -> str:
    if tests.empty:
        return NOTHING_SCORED
    tested = tests.dropna(subset="p")
    if tested.empty:
        return "Nothing can be tested: that needs right and wrong answers, and numbers of calls that vary."
    found = tested[tested["p_adjusted"] < ALPHA]
    row = (found if len(found) else tested).sort_values("delta", key=abs, kind="stable").iloc[-1]
    run = scope.study.display.run(row["model"], row["condition"]) + place_of(scope, row)
    evidence = (
        f"{row['calls_right']:.2f} calls on average when right and {row['calls_wrong']:.2f} when wrong "
        f"({deciding_p(scope, row)})"
    )
    if found.empty:
        return (
            f"No run shows a significant link between calls and being right. The strongest is {run}, with {evidence}."
        )
    others = f"; the link is significant in {len(found)} of {len(tested)} tests" if len(tested) > 1 else ""
    return f"For {run}, more calls go with {'right' if row['delta'] > 0 else 'wrong'} answers: {evidence}{others}."
