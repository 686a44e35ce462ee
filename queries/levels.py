"""The accuracies that a figure can mark with a line. Each comes with the sentence that says what it is."""

import dataclasses

from ..data.errors import EvalsightError
from ..data.selection import Selection
from ..data.study import Study
from ..data.wording import percent
from .scope import Scope
from .tallies import tallies


def _whole(study: Study, selection: Selection, name: str) -> Scope:
    benchmarks = tuple(Scope(study, selection).benchmarks)
    if len(benchmarks) != 1:
        raise EvalsightError(f"The line '{name}' belongs to one benchmark. Choose it with --benchmark.")
    return Scope(study, dataclasses.replace(selection.ungrouped(), benchmark=benchmarks, model=(), condition=()))


def chance(study: Study, selection: Selection) -> tuple[float, str]:
    query = "SELECT coalesce(len(options), 0) AS choices FROM picked_items LEFT JOIN questions USING (item)"
    scope = _whole(study, selection, "chance")
    choices = scope.sql(query)["choices"]
    stated = {run.totals.chance for run in scope.runs if run.totals.chance is not None}
    if (choices.empty or (choices < 2).any()) and len(stated) == 1 and not scope.where:
        (rate,) = stated
        return rate, f"Chance ({percent(rate)}) is as the result files state it."
    if choices.empty or (choices < 2).any():
        raise EvalsightError("Not every item lists its options, so chance is unknown. Give it, as in chance=25.")
    rate = float((1 / choices).mean())
    return rate, f"Chance ({percent(rate)}) is a uniform guess among each item's options, over all items."


def people(study: Study, selection: Selection) -> tuple[float, str]:
    scope = _whole(study, selection, "people")
    runs = [run for run in scope.runs if run.human]
    if len(runs) > 1:
        chosen = [run for run in runs if run.condition in selection.condition]
        runs = chosen or [run for run in runs if run.role == "baseline"]
    cells = tallies(scope.of_runs(runs)).dropna(subset="accuracy") if len(runs) == 1 else None
    if cells is None or cells.empty:
        raise EvalsightError("This selection has no single run of people's answers. Give their score, as in people=92.")
    rate = float(cells["accuracy"].iloc[0])
    return rate, f"People score {percent(rate)} over all items."


LEVELS = {"chance": chance, "people": people}
