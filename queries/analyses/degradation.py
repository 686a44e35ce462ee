"""How much accuracy is lost as the picture is degraded?"""

from dataclasses import dataclass

import pandas as pd

from ...data.interventions import CLEAN, ENTITY_KINDS, ENTITY_SWAP, NO_IMAGE
from ...data.options import option
from ...data.result import Column, Result
from ...data.wording import listing, p_clause, percent, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..interventions import (
    CHANGE_COLUMNS,
    RETAINED_COLUMNS,
    RETAINED_METHOD,
    SHARED_NOTE,
    Treated,
    against_clean,
    chance_notes,
    change_method,
    is_scored,
    on_fewer_items,
    place_of,
    treatments,
    with_clean_runs,
    with_retained,
)
from ..needs import Need
from ..scope import Scope
from ..tallies import ACCURACY_COLUMNS, interval_method, tallies


def _degraded(each: Treated) -> bool:
    """Swapping the entity changes the right answer, so it asks another question."""
    return bool(each.done and not each.done.harmless and each.kind != ENTITY_SWAP and is_scored(each.run))


DEGRADED = Need(
    "runs on degraded pictures, with conditions such as blur=2, drop_0.5 or no_image, or a severity column",
    lambda study, benchmark: any(_degraded(each) for each in treatments(study) if each.run.benchmark == benchmark),
    totals=True,
)


@dataclass(frozen=True)
class ChanceOptions:
    chance: float | None = option(None, "the accuracy of a guess, as a fraction (default: from the options)", "RATE")


@analysis("Accuracy as the picture degrades", ChanceOptions, DEGRADED)
def degradation(scope: Scope, options: ChanceOptions) -> Result:
    asked = scope.runs
    scope = with_clean_runs(scope, _degraded)
    cells = with_retained(scope, against_clean(scope, tallies(scope)), options.chance)
    treated = [treatments(scope.study)[run] for run in cells["run"]]
    kinds = [each.kind if _degraded(each) else CLEAN for each in treated]
    severities = [each.done.severity if each.done else None for each in treated]
    cells.insert(3, "kind", pd.Series(kinds, dtype="str"))
    severities = [0 if kind == CLEAN else each for kind, each in zip(kinds, severities, strict=True)]
    cells.insert(4, "severity", pd.Series(severities, dtype=float))
    cells["clean_condition"] = [each.clean and each.clean.condition for each in treated]
    table = scope.named(cells.drop(columns=["clean_run", "own", "both"]))
    notes = chance_notes(table[~table["kind"].isin([CLEAN, *ENTITY_KINDS])].dropna(subset="clean"))
    if alone := dict.fromkeys(each.run.model for each in treated if _degraded(each) and not each.clean):
        notes.append(
            f"No clean run is loaded for {listing(map(scope.study.display.name, alone))}, so nothing is tested."
        )
    if others := dict.fromkeys(run.condition for run in asked if is_scored(run) and run not in scope.runs):
        notes += [f"Left out, as no degradation of the picture: {listing(others)}."] * bool(scope.runs)
    notes += [SHARED_NOTE] * (fewer := on_fewer_items(cells))
    change = (*[Column("clean", "Clean, same items", "rate")] * fewer, *CHANGE_COLUMNS)
    columns = (*scope.columns(), *ACCURACY_COLUMNS[:2], *change, *RETAINED_COLUMNS[:1], *ACCURACY_COLUMNS[3:])
    method = f"{interval_method(cells)} Each run is set against the same model's clean run. "
    method += f"{change_method(scope, cells)} {RETAINED_METHOD}"
    return Result(table, columns, _finding(scope, table), method, scope.counts(), tuple(notes))


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    name = scope.study.display.name
    scored = table[(table["kind"] != CLEAN) & table["accuracy"].notna()]
    if scored.empty:
        return "No selected run has a score on degraded pictures. Choose such conditions, or none."
    scored = scored[scored["benchmark"] == scored["benchmark"].iloc[0]]
    tested = scored.dropna(subset="p")
    if tested.empty:
        low, high = (scored.sort_values("accuracy").iloc[place] for place in (0, -1))
        span = f"{percent(high['accuracy'])} under {name(high['condition'])} to {percent(low['accuracy'])}"
        return f"Accuracy runs from {span} under {name(low['condition'])}; there is no clean run to test it against."
    pictured = tested[tested["kind"] != NO_IMAGE]
    rows = next(each for each in (pictured.dropna(subset="severity"), pictured, tested) if len(each))
    falls = rows[(rows["p_adjusted"] < ALPHA) & (rows["difference"] < 0)]
    if falls.empty:
        unseen, where = points(rows["detectable"].median()), place_of(scope, rows.iloc[0][["benchmark"]])
        return f"No degraded run{where} is significantly worse than clean, but a fall under {unseen} could go unseen."
    worst = falls.sort_values("difference").iloc[0]
    sentence = (
        f"{name(worst['model'])} loses {points(worst['difference'])} under {name(worst['condition'])}"
        f"{place_of(scope, worst)}, from {percent(worst['clean'])} ({p_clause(worst['p_adjusted'], 'adjusted p')})"
    )
    if len(rows) == 1:
        return f"{sentence}."
    sentence = f"At worst, {sentence}"
    if len(falls) == len(rows):
        every = "both" if len(rows) == 2 else f"all {len(rows):,}"
        return f"{sentence}; {every} comparisons with a clean run show a significant fall."
    verb = "show" if len(falls) > 1 else "shows"
    return f"{sentence}; {len(falls):,} of the {len(rows):,} comparisons with a clean run {verb} a significant fall."
