"""Is the gap between two runs real?"""

from dataclasses import dataclass

import pandas as pd

from ...data.catalog import HUMANS, Run
from ...data.errors import EvalsightError, unknown
from ...data.options import option
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Result, Table, interval
from ...data.wording import count, hundredths, listing, p_clause, percent, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..group_tests import corrected, correction_method
from ..mismatches import reworded_counts, reworded_items, unpaired_items
from ..needs import Need, runs_of
from ..outcomes import PASS_MARK
from ..pairing import differences_of, named_pairs, paired, paired_intervals, paired_method, paired_test, pairs_within
from ..scope import Scope
from ..sentences import could_miss, deciding_p, group_name, leading_gap

TWO_RUNS = Need(
    "two runs on the same items: a second result file, of another model or condition",
    lambda study, benchmark: len(runs_of(study, benchmark)) > 1,
)
_TOTALS = "Runs saved as totals cannot be paired; the analysis 'unpaired' compares them."
_NUMBERS = (
    Column("n", "n", "count"),
    Column("only_a", "Only A right", "count"),
    Column("only_b", "Only B right", "count"),
    Column("difference", "A − B", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("p_equivalence", "Equivalence p", "p"),
    Column("needed", "Items needed", "count"),
)


@dataclass(frozen=True)
class CompareOptions:
    pair: tuple[str, ...] = option((), "give it twice to compare just these runs: MODEL or MODEL@CONDITION", "RUN")
    margin: float | None = option(None, "test for equivalence: is the gap smaller than this many points?", "POINTS")
    gap: float | None = option(None, "say how many items a gap of this many points would need", "POINTS")


@analysis("Is the gap real?", CompareOptions, TWO_RUNS)
def compare(scope: Scope, options: CompareOptions) -> Result:
    for flag, value in (("--margin", options.margin), ("--gap", options.gap)):
        if value is not None and not 0 < value < 100:
            raise EvalsightError(f"{flag} is in points of accuracy, so it lies between 0 and 100; {value:g} does not.")
    asked, grouped = _pairs(scope, options.pair), bool(scope.by or scope.within)
    pairs = [(a, b) for a, b in asked if not (a.totals.tallies or b.totals.tallies)]
    across = any(a.condition != b.condition for a, b in pairs)
    whole = paired(scope, pairs)
    reworded = reworded_counts(scope, pairs)
    table = named_pairs(scope, paired(scope, pairs, grouped) if grouped else whole)
    family, keys = "a benchmark's pairs", ["benchmark"]
    if grouped:
        family, keys = "one pair's groups", [*keys, "model_a", "condition_a", "model_b", "condition_b"]
    elif not across:
        family, keys = "a benchmark's pairs in one condition", [*keys, "condition_a"]
    table = corrected(table, keys, scope.selection.correction)
    method = [paired_test(table), correction_method(table, family, scope.selection.correction)]
    if options.margin is not None:
        tests = table.assign(p=differences_of(table).equivalence_p(options.margin / 100))
        table["p_equivalence"] = corrected(tests, keys, scope.selection.correction)["p_adjusted"]
        method.append(f"Equivalence within {options.margin:g} points is by two one-sided tests, corrected alike.")
    if options.gap is not None:
        table["needed"] = differences_of(table).needed(options.gap / 100, table["n"])
        method.append(f"Items needed are for 80% power at {options.gap:g} points, uncorrected.")
    compared = scope.of_runs(dict.fromkeys(run for pair in pairs for run in pair))
    return Result(
        table,
        _columns(scope, table),
        _finding(scope, table, options),
        " ".join(method).strip(),
        compared.counts(),
        _notes(scope, whole, reworded) + (_TOTALS,) * (len(pairs) < len(asked)),
        _extras(scope, *pairs[0], whole, len(reworded) > 0) if len(pairs) == 1 else {},
        intervals=paired_intervals(table),
        details=paired_method(table),
    )


def _pairs(scope: Scope, keys: tuple[str, ...]) -> list[tuple[Run, Run]]:
    if not keys:
        return pairs_within(scope.runs, "benchmark", *([] if scope.selection.condition else ["condition"]))
    if len(keys) != 2 or keys[0] == keys[1]:
        raise EvalsightError("Give --pair twice, with two different runs: --pair A --pair B.")
    for key in keys:
        if all(run.key != key for run in scope.runs):
            raise unknown("run", key, (run.key for run in scope.runs))
    first, second = ([run for run in scope.runs if run.key == key] for key in keys)
    return [(a, b) for a in first for b in second if a.benchmark == b.benchmark]


def _columns(scope: Scope, table: pd.DataFrame) -> tuple[Column, ...]:
    """Conditions are named only where they vary."""
    several = len({*table["condition_a"], *table["condition_b"]}) > 1
    sides = [
        column
        for side in "ab"
        for column in (
            Column(f"model_{side}", side.upper(), "name"),
            Column(f"condition_{side}", f"Condition {side.upper()}", "name"),
        )[: 1 + several]
    ]
    test = [Column("test", "Test")] * (table["test"].nunique() > 1)
    return (RUN_COLUMNS[0], *sides, *scope.columns()[len(RUN_COLUMNS) :], *_NUMBERS, *test)


def _extras(scope: Scope, a: Run, b: Run, rows: pd.DataFrame, reworded: bool) -> dict[str, Table]:
    extras: dict[str, Table] = {}
    if scope.by or scope.within:
        overall = corrected(named_pairs(scope, rows), ["benchmark"], "none")
        extras["overall"] = Table("All shared items", overall, _columns(scope, overall))
    identifier = Column("id", "Item")
    if rows[["unpaired_a", "unpaired_b"]].to_numpy().any():
        columns = (identifier, Column("model", "No score from", "name"), RUN_COLUMNS[2], Column("reason", "Reason"))
        extras["unpaired"] = Table("Items left out of the pairing", scope.named(unpaired_items(scope, a, b)), columns)
    if reworded:
        columns = (identifier, Column("question_a", "Question in A"), Column("question_b", "Question in B"))
        extras["reworded"] = Table("Ids with different questions", reworded_items(scope, a, b), columns)
    return extras


def _notes(scope: Scope, rows: pd.DataFrame, reworded: pd.DataFrame) -> tuple[str, ...]:
    notes: list[str] = []
    if len(reworded):
        worst = reworded.sort_values(["reworded", "run_a", "run_b"], ascending=[False, True, True]).iloc[0]
        runs = listing(scope.study.label(scope.study.runs[worst[side]]) for side in ("run_a", "run_b"))
        more = f", and some in {count(len(reworded) - 1, 'more pair')}" if len(reworded) > 1 else ""
        notes.append(
            f"Warning: {runs} have different questions for {count(worst['reworded'], 'id')}{more}. "
            "Unless only the prompt changed, those ids pair different items."
        )
    left = rows["unpaired_a"] + rows["unpaired_b"]
    if left.any():
        number = count(left.max(), "item") if len(left) == 1 else f"up to {count(left.max(), 'item')} for one pair"
        notes.append(f"Left out of the pairing, as only one run has a score: {number}.")
    if not rows["independent"].all():
        notes.append(f"In the counts, a run is right on an item if its mean score there is at least {PASS_MARK:g}.")
    if scope.by and scope.by.multiple:
        notes.append(f"An item can have several values of {scope.by.facet}, and counts once under each.")
    return tuple(notes)


def _finding(scope: Scope, table: pd.DataFrame, options: CompareOptions) -> str:
    tested = table.dropna(subset="p")
    if table.empty and any(run.totals.tallies for run in scope.runs):
        return "Nothing can be paired: that needs two runs with a row for each item."
    if table.empty and not (scope.by or scope.within):
        return "Nothing can be paired: select two models of one condition, or name two conditions."
    if tested.empty:
        return "Nothing can be paired: no item has a score from two of these runs."
    row, found = leading_gap(tested)
    gap, missed = _gap(scope, row), could_miss(row["detectable"])
    if len(tested) == 1:
        verdict = f"{gap}." if found else f"{gap}, which is not significant; {missed}."
        return " ".join([verdict, *_follow_ups(row, options)])
    unit = "comparison" if scope.by or scope.within else "pair"
    if found:
        verdict = f"The gap is significant in {found:,} of {count(len(tested), unit)}."
        verdict += f" The widest significant one: {gap}."
    else:
        verdict = f"The gap is significant in none of {count(len(tested), unit)}. The clearest: {gap}; {missed}."
    if options.margin is not None:
        equivalent = int((tested["p_equivalence"] < ALPHA).sum())
        verdict += f" Equivalence within {options.margin:g} points is shown in {equivalent or 'none'} of them."
    if options.gap is not None:
        least, most = tested["needed"].agg(["min", "max"])
        span = f"{least:,.0f} to " * bool(least < most)
        verdict += f" A gap of {options.gap:g} points would need about {span}{count(most, 'item')}."
    return verdict


def _gap(scope: Scope, row: pd.Series) -> str:
    display = scope.study.display
    ahead, behind = ("b", "a") if row["difference"] < 0 else ("a", "b")
    first, second = (display.run(row[f"model_{side}"], row[f"condition_{side}"]) for side in (ahead, behind))
    low, high = (-row["high"], -row["low"]) if ahead == "b" else (row["low"], row["high"])
    facets = {"group": scope.selection.by, "within": scope.selection.within}
    places = [group_name(scope, facet, row[key]) for key, facet in facets.items() if key in row]
    where = " within ".join(places) or count(row["n"], "shared item")
    where += f" in {display.name(row['benchmark'])}" if len(scope.benchmarks) > 1 else ""
    evidence = f"95% interval {hundredths(low)} to {hundredths(high)}; {deciding_p(scope, row)}"
    if abs(row["difference"]) < 1e-12:
        return f"{first} and {second} both score {percent(row['accuracy_a'])} on {where} (gap's {evidence})"
    verb = "score" if row[f"model_{ahead}"] == HUMANS else "scores"
    return f"{first} {verb} {points(row['difference'])} above {second} on {where} ({evidence})"


def _follow_ups(row: pd.Series, options: CompareOptions) -> list[str]:
    sentences: list[str] = []
    if options.margin is not None:
        shown = "is" if row["p_equivalence"] < ALPHA else "is not"
        p = p_clause(row["p_equivalence"], "equivalence p")
        sentences.append(f"The gap {shown} shown to be under {options.margin:g} points ({p}).")
    if options.gap is not None:
        sentences.append(f"A gap of {options.gap:g} points would need about {count(row['needed'], 'item')}.")
    return sentences
