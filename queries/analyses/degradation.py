"""How much accuracy is lost as the picture is degraded?"""

import pandas as pd

from ...data.interventions import CLEAN, ENTITY_KINDS, ENTITY_SWAP
from ...data.result import Column, Result
from ...data.wording import listing, percent, points
from ...stats.intervals import ALPHA
from ..analysis import analysis
from ..chance import RETAINED_COLUMNS, RETAINED_DETAILS, ChanceOptions, chance_notes, with_retained
from ..experiments import mixed_intervals
from ..interventions import (
    CHANGE_COLUMNS,
    SHARED_NOTE,
    Treated,
    against_clean,
    change_details,
    change_intervals,
    change_method,
    is_scored,
    on_fewer_items,
    treatments,
    with_clean_runs,
)
from ..needs import Need
from ..places import place_of
from ..scope import Scope
from ..sentences import could_miss, deciding_p
from ..tallies import ACCURACY_COLUMNS, tallies


def _degraded(each: Treated) -> bool:
    """Swapping the entity changes the right answer, so it asks another question."""
    return bool(each.done and not each.done.harmless and each.kind != ENTITY_SWAP and is_scored(each.run))


DEGRADED = Need(
    "runs on degraded pictures, with conditions such as blur=2, drop_0.5 or no_image, or a severity column",
    lambda study, benchmark: any(_degraded(each) for each in treatments(study) if each.run.benchmark == benchmark),
    totals=True,
)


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
    return Result(
        table,
        columns,
        _finding(scope, table),
        change_method(scope, cells),
        scope.counts(),
        tuple(notes),
        intervals=mixed_intervals(cells, "accuracy", change_intervals(cells)),
        details=f"{change_details(cells)} {RETAINED_DETAILS}".strip(),
    )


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
    falls = (tested["p_adjusted"] < ALPHA) & (tested["difference"] < 0)
    if not falls.any():
        unseen, where = (
            could_miss(tested["detectable"].median(), "a fall"),
            place_of(scope, tested.iloc[0][["benchmark"]]),
        )
        return f"No degraded run{where} is significantly worse than clean, but {unseen}."
    # The page is about graded damage, which hiding the entity or the whole picture would always outdo.
    graded = tested["severity"].notna()
    among = graded if (falls & graded).any() else pd.Series(True, tested.index)
    worst = tested[falls & among].sort_values("difference").iloc[0]
    sentence = (
        f"{name(worst['model'])} loses {points(worst['difference'])} under {name(worst['condition'])}"
        f"{place_of(scope, worst)}, from {percent(worst['clean'])} ({deciding_p(scope, worst)})"
    )
    size, fallen = int(among.sum()), int((falls & among).sum())
    if size == 1:
        return f"{sentence}."
    share = f"{fallen:,} of the {size:,}" if fallen < size else "both" if size == 2 else f"all {size:,}"
    opening = "At worst" if among.all() else "At worst among graded degradations"
    which = "comparisons with a clean run" if among.all() else "comparisons of that kind"
    return f"{opening}, {sentence}; {share} {which} {'show' if fallen > 1 else 'shows'} a significant fall."
