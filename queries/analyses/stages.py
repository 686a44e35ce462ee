"""At which step does a model fail? Each probe, split by whether the model was right at baseline."""

import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import NoOptions
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Result, Table, interval
from ...data.wording import count, hundredths, percent
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..experiments import experiments, mixed_intervals
from ..group_tests import corrected, correction_method, tests_used
from ..grouping import MISSING, NO_VALUE, Grouping
from ..needs import Need, benchmark_has
from ..outcomes import PASS_MARK, baseline_of
from ..places import place_of
from ..scope import Scope
from ..sentences import deciding_p
from ..tallies import NOTHING_SCORED, tallies
from .contrasts import contrasts

RIGHT, WRONG, UNKNOWN = "right", "wrong", "no outcome"
PROBES = Need(
    "a probe: a condition with the role probe, such as OccludeBench's four stages",
    benchmark_has(lambda _, run: run.role == "probe" and bool(run.metrics)),
)
_ROWS = f"""
    SELECT outcomes.*, {{panel}} AS panel,
           CASE WHEN before >= $mark THEN 0 WHEN before < $mark THEN 1 ELSE {MISSING} END AS grp
    FROM outcomes JOIN item_groups USING (item)
    LEFT JOIN (
        SELECT probe AS run, item, avg(score) AS before
        FROM outcomes
        JOIN (SELECT unnest($probes::INTEGER[]) AS probe, unnest($baselines::INTEGER[]) AS run) USING (run)
        GROUP BY ALL
    ) USING (run, item)"""
_PASSES = Column("accuracy", "Passes", "rate")
_SPLIT = Column("baseline", "At baseline")
_RATES = (
    _SPLIT,
    Column("n", "n", "count"),
    Column("correct", "Passed", "count"),
    _PASSES,
    interval("rate"),
    Column("failure", "Fails", "rate"),
    Column("unscored", "Unscored", "count"),
    Column("p_adjusted", "Adjusted p, right against wrong", "p"),
)
_TESTS = (
    Column("accuracy_a", "When right", "rate"),
    Column("n_a", "n, right", "count"),
    Column("accuracy_b", "When wrong", "rate"),
    Column("n_b", "n, wrong", "count"),
    Column("difference", "Difference", "points"),
    interval("points"),
    *P_COLUMNS,
    Column("verdict", "Verdict"),
)
_DETAILS = (
    "Each probe has its own items and its own question. The items that a model got right and those it got wrong are "
    "different items, so the test is unpaired, and two-sided. They part at a model's first probe, by name, that it "
    "passes significantly less often when it was wrong."
)
_PARTS = "they part here"
_STRAY = 0.05  # of a probe of failures: items that a review or a later judge has since found right


@analysis("Probes, by the outcome at baseline", NoOptions, PROBES)
def stages(scope: Scope, _: NoOptions) -> Result:
    if scope.by and scope.within:
        raise EvalsightError("Probes are already split by the baseline's outcome: give --by or --within, not both.")
    probes = experiments(scope, lambda run: run.role == "probe" and bool(run.metrics))
    if not probes.runs:
        raise EvalsightError("None of the selected models was put to a probe.")
    scope.note_only(probes.runs)
    split = _split(probes)
    cells = tallies(split)
    table = split.named(cells).rename(columns={"group": "baseline"}).replace({"baseline": {NO_VALUE: UNKNOWN}})
    keys = [key for key in ("benchmark", "model", "condition", "within") if key in table]
    tests = _tests(split, keys)
    table = table.assign(failure=1 - table["accuracy"]).merge(tests[[*keys, "p", "p_adjusted"]], how="left", on=keys)
    names = (*RUN_COLUMNS[:2], Column("condition", "Probe", "name"), *split.columns()[3:-1])
    means = table[table["n"] > 0].groupby([key for key in [*keys, "baseline"] if key != "model"], sort=False)
    extras = {
        "tests": Table("Right against wrong at baseline", tests, (*names, *_TESTS)),
        "means": Table(
            "Mean of models",
            means["accuracy"].agg(accuracy="mean", models="count").reset_index(),
            (*names, _SPLIT, _PASSES, Column("models", "Models", "count")),
        ),
    }
    method = "Probes are split by the same model's outcome on the item at baseline"
    if used := tests_used(tests):
        method += f" ({used}). " + correction_method(tests, "each model's probes", scope.selection.correction)
    return Result(
        table,
        (*names, *_RATES),
        _finding(split, table, tests),
        method.removesuffix(".") + ".",
        probes.counts(),
        extras=extras,
        intervals=mixed_intervals(cells, "pass rates", "Newcombe for differences" * bool(used)),
        details=_DETAILS,
    )


def _split(probes: Scope) -> Scope:
    pairs = {run.run: baseline.run for run in probes.runs if (baseline := baseline_of(probes.study, run))}
    return probes.regrouped(
        _ROWS.format(panel="item_groups.grp" if probes.by else "item_groups.panel"),
        Grouping("baseline", (RIGHT, WRONG)),
        probes.by or probes.within,
        probes=list(pairs),
        baselines=list(pairs.values()),
        mark=PASS_MARK,
    )


def _tests(split: Scope, keys: list[str]) -> pd.DataFrame:
    tests = contrasts.compute(split, NoOptions()).table.drop(columns=["group_a", "group_b"])
    tests = tests.sort_values("condition", key=_by_number, kind="stable")
    tests = corrected(tests.reset_index(drop=True), ["benchmark", "model"], split.selection.correction)
    significant = tests["p_adjusted"] < ALPHA
    lower = significant & (tests["difference"] > 0)
    first = lower & (lower.groupby([tests[key] for key in keys if key != "condition"]).cumsum() == 1)
    verdict = significant.map({True: "significant", False: "not significant"}).mask(first, _PARTS)
    verdict = verdict.mask(tests["p"].isna(), "not tested")
    place = tests.groupby(["benchmark", "model"], sort=False).ngroup()
    return tests.assign(verdict=verdict).loc[place.sort_values(kind="stable").index].reset_index(drop=True)


def _by_number(names: pd.Series) -> pd.Series:
    """`step 2` before `step 10`."""
    return names.astype(str).str.lower().str.replace(r"[0-9]+", lambda number: number[0].zfill(20), regex=True)


def failures_only(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of probes that were put only to the items that a model got wrong, such as a test of seeing."""
    scored = table[table["n"] > 0]
    probe = [scored["benchmark"], scored["condition"]]
    right = scored["n"].where(scored["baseline"] == RIGHT, 0).groupby(probe).transform("sum")
    few = right <= _STRAY * scored["n"].groupby(probe).transform("sum")
    return scored[few & (scored["baseline"] == WRONG)]


def _finding(scope: Scope, table: pd.DataFrame, tests: pd.DataFrame) -> str:
    name = scope.study.display.name
    scored, tested = table.dropna(subset="accuracy"), tests.dropna(subset="p")
    if scored.empty:
        return NOTHING_SCORED
    if tested.empty:
        row = scored.sort_values("accuracy", kind="stable").iloc[0]
        among = "" if row["baseline"] == UNKNOWN else f" that it got {row['baseline']} at baseline"
        who = name(row["model"]) + place_of(scope, row)
        return f"{who} fails {name(row['condition'])} on {percent(row['failure'])} of the items{among}."
    parted = tested[tested["verdict"] == _PARTS]
    usual = parted[parted["condition"] == parted["condition"].mode().iloc[0]] if len(parted) else tested
    row = usual.sort_values("difference", kind="stable").iloc[-1]
    rates = (
        f"{name(row['model'])}{place_of(scope, row)} passes {percent(row['accuracy_a'])} where it was right and "
        f"{percent(row['accuracy_b'])} where it was wrong (95% interval of the difference {hundredths(row['low'])} "
        f"to {hundredths(row['high'])} points; {deciding_p(scope, row)})"
    )
    if parted.empty:
        return f"No probe is passed significantly less often after a failure. At {name(row['condition'])}, {rates}."
    models = tested["model"].nunique()
    who = f" for {usual['model'].nunique()} of {count(models, 'model')}" if models > 1 else ""
    who += ", in at least one group" * bool(scope.within)
    return f"Successes and failures first part at {name(row['condition'])}{who}. There, {rates}."
