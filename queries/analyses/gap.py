"""Does an intervention close the gap between two groups of items?"""

from dataclasses import dataclass

import pandas as pd
from msgspec.structs import replace

from ...data.catalog import Run
from ...data.errors import EvalsightError
from ...data.options import NoOptions, option
from ...data.result import P_COLUMNS, Column, Result, interval
from ...data.wording import count, hundredths, listing, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..experiments import counts_in, experiments, left_out, role_column, role_of
from ..group_tests import corrected, correction_method, grouping_notes, tests_used
from ..grouping import Grouping
from ..needs import Need
from ..outcomes import baseline_of
from ..places import group_in_words, place_of
from ..scope import Scope
from ..two_groups import BETWEEN, dividing_facets, two_groups
from .conditions import CONDITIONS
from .contrasts import contrasts

GAP = Need(
    f"{CONDITIONS.what}; and a category for each item",
    lambda study, name: CONDITIONS.met(study, name) and bool(dividing_facets(list(study.facets(name).values()))),
)
_STRAY = 0.1  # a run that covers one group this much less than the other did not set out to cover it
_MOST = 0.9  # of a group's items, for a run to stand for the whole group
_THIN = "Scored on only part of a group, so the gap is over other items than the baseline's: {}."
_PLAN = ["run", "source", "panel", "code", "side"]
_ROWS = """
    SELECT response, plan.run, item, cluster, repeat, rater, score, panel, side AS grp
    FROM outcomes JOIN item_groups USING (item)
    JOIN plan USING (panel)
    WHERE outcomes.run = plan.source AND item_groups.grp = plan.code"""


@dataclass(frozen=True)
class Options:
    between: tuple[str, ...] = option((), BETWEEN, "GROUP")
    hold: bool = option(False, "take the second group from the baseline, even where the intervention covered it")
    margin: float | None = option(None, "test whether each gap is smaller than this many points", "POINTS")


@analysis("The gap between two groups, by condition", Options, GAP)
def gap(scope: Scope, options: Options) -> Result:
    study = scope.study
    named = scope.selection.condition
    chosen = experiments(
        scope,
        lambda run: (
            role_of(study, run) in ("intervention", "upper bound") or (run.role == "control" and run.condition in named)
        ),
    )
    baselines = {run: baseline_of(study, run) for run in chosen.runs}
    runs = sorted({*chosen.runs, *filter(None, baselines.values())}, key=lambda run: run.run)
    grouped, a, b = two_groups(chosen.of_runs(runs), options.between)
    assert grouped.by is not None
    plan, thin = _plan(grouped, baselines, (a, b), options.hold)
    labels = (grouped.by.label(a), grouped.by.label(b))
    sides = grouped.regrouped(_ROWS, Grouping(grouped.by.facet, labels), grouped.within, plan=plan)
    # A row that borrows a group has the repeats and shared pictures of both runs.
    sides = sides.of_runs(
        replace(run, clustered=True) if (baseline := baselines.get(run)) and baseline.clustered else run
        for run in grouped.runs
    )
    contrasted = contrasts.compute(sides, NoOptions())
    table = _with_sources(grouped, contrasted.table, plan)
    table = corrected(table, ["benchmark", "model"], scope.selection.correction)
    planned = set(plan["run"])
    used = grouped.of_runs(run for run in grouped.runs if run.run in planned)
    notes = [
        *_borrowing(grouped, table),
        *[_THIN.format(listing(map(study.label, thin)))] * bool(thin),
        *left_out(study, (run for run in grouped.runs if run.run not in planned), "lacking scores for a group"),
        *grouping_notes(grouped),
    ]
    scope.note_only(used.runs)
    first, second = (group_in_words(scope, grouped.by.facet, label) for label in labels)
    columns = (
        *role_column(table),
        Column("accuracy_a", first, "rate"),
        Column("n_a", f"n, {first}", "count"),
        Column("accuracy_b", second, "rate"),
        Column("n_b", f"n, {second}", "count"),
        Column("difference", "Gap", "points"),
        interval("points"),
        *P_COLUMNS,
        Column("equivalent", f"Within ±{options.margin or 0:g} points"),
        Column("borrowed", "From the baseline", "name"),
    )
    used_tests, family = tests_used(table), "each model's rows"
    method = f"The gap is {first} minus {second}" + f", with an unpaired {used_tests}" * bool(used_tests)
    method += f". {correction_method(table, family, scope.selection.correction)}"
    if options.margin is not None:
        table = _with_equivalence(table, options.margin)
        method += " A gap is within the margin if its whole interval is: two one-sided tests at 2.5%."
    return Result(
        table,
        (*(column for column in grouped.columns() if column.name != "group"), *columns),
        _finding(used, table, first, second),
        method,
        counts_in(used, "item IN (SELECT item FROM item_groups WHERE grp IN ($a, $b))", a=a, b=b),
        tuple(notes),
        intervals=contrasted.intervals,
        details=contrasted.details,
    )


def _plan(
    scope: Scope, baselines: dict[Run, Run | None], codes: tuple[int, int], hold: bool
) -> tuple[pd.DataFrame, list[Run]]:
    """For each run, panel and side: the run whose responses fill it. Also, the runs that fill a side only in part."""
    cells = scope.sql("SELECT run, panel, grp, count(DISTINCT item) FROM grouped WHERE score IS NOT NULL GROUP BY ALL")
    items = {tuple(key): size for *key, size in cells.to_numpy().tolist()}
    plan: list[tuple[int, ...]] = []
    thin: list[Run] = []
    for run in scope.runs:
        baseline = baselines.get(run) or run
        for panel in sorted(set(cells["panel"].tolist())):
            own, before = ([items.get((each.run, panel, code), 0) for code in codes] for each in (run, baseline))
            shares = [size / (whole or size or 1) for size, whole in zip(own, before, strict=True)]
            sources = [
                run if share > _STRAY * max(shares) and not (hold and side) else baseline
                for side, share in enumerate(shares)
            ]
            rows = [(run.run, source.run, panel, codes[side], side) for side, source in enumerate(sources)]
            if run in sources and all(row[1:4] in items for row in rows):
                plan += rows
                thin += [run for source, share in zip(sources, shares, strict=True) if source is run and share < _MOST]
    return pd.DataFrame(plan, columns=_PLAN, dtype="int32"), list(dict.fromkeys(thin))


def _with_sources(scope: Scope, table: pd.DataFrame, plan: pd.DataFrame) -> pd.DataFrame:
    """Add `role`, and `borrowed`: the group that is the baseline's, if any. Each model's rows come together."""
    assert scope.by is not None
    runs = scope.study.runs
    rows = plan.assign(own=plan["run"] == plan["source"]).sort_values("own").drop_duplicates(["run", "panel"])
    about = rows[["run", "panel"]].assign(
        role=[role_of(scope.study, runs[number]) for number in rows["run"]],
        borrowed=pd.Series([scope.by.label(code) for code in rows["code"]], rows.index, "str").mask(rows["own"]),
    )
    table = table.merge(scope.named(about), how="left")
    place = table.groupby(["benchmark", "model"], sort=False).ngroup()
    return table.loc[place.sort_values(kind="stable").index].reset_index(drop=True)


def _with_equivalence(table: pd.DataFrame, margin: float) -> pd.DataFrame:
    if not 0 < margin <= 100:
        raise EvalsightError("--margin is in points: above 0, and at most 100.")
    inside = (table["low"] > -margin / 100) & (table["high"] < margin / 100)
    return table.assign(equivalent=inside.map({True: "yes", False: "not shown"}))


def _borrowing(scope: Scope, table: pd.DataFrame) -> list[str]:
    name = scope.study.display.name
    return [
        f"The score on {name(str(group))} is the same model's baseline for: "
        f"{listing(map(name, rows['condition'].unique()), 8)}."
        for group, rows in table.groupby("borrowed", sort=False)
    ]


def _finding(scope: Scope, table: pd.DataFrame, first: str, second: str) -> str:
    changed = table[table["role"] != "baseline"].dropna(subset="p")
    if changed.empty:
        within = f" within one {scope.within.facet}" if scope.within else ""
        return f"Nothing can be tested: that needs an intervention, and scores on both {first} and {second}{within}."
    fair = changed[changed["role"] != "upper bound"]
    changed = fair if len(fair) else changed
    row = changed.sort_values("difference", key=abs, kind="stable").iloc[0]
    significant = int((changed["p_adjusted"] < ALPHA).sum())
    run = scope.study.display.run(row["model"], row["condition"]) + place_of(scope, row)
    run += "" if len(fair) else ", an upper bound"
    low, high = (hundredths(row[key], signed=True) for key in ("low", "high"))
    size = f"{points(row['difference'])} {'worse' if row['difference'] < 0 else 'better'} on {first}"
    return (
        f"The gap between {first} and {second} is significant in {significant:,} of "
        f"{count(len(changed), 'case')} with an intervention. It is narrowest for {run}: "
        f"{size if row['difference'] else 'the same accuracy on both'} (95% interval {low} to {high})."
    )
