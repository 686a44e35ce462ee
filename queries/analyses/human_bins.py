"""How well does each model do on the items that people find hard, and on those they find easy?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import RUN_COLUMNS, Column, Result
from ...data.wording import percent
from ...stats.binning import tied_bins
from ..analysis import analysis
from ..people import NO_PAIRS, PEOPLE, Answers, Pairs, people_answers
from ..scope import Scope
from ..sentences import first_setting, in_setting, subject
from ..tallies import ACCURACY_COLUMNS, interval_method, tallies

_COLUMNS = (
    Column("least", "People's accuracy (%)", "rate", "most"),
    Column("people", "People's mean", "rate"),
    *ACCURACY_COLUMNS[:-1],
)
_DETAILS = (
    "People's accuracy on an item is the mean over its raters. Bins are of about equal size, but items with the same "
    "accuracy stay in one."
)


@dataclass(frozen=True)
class Options:
    bins: int = option(5, "bins of people's accuracy; ties can leave fewer", "N")


@analysis("Accuracy by people's difficulty", Options, PEOPLE, whole=True)
def human_bins(scope: Scope, options: Options) -> Result:
    if not 2 <= options.bins <= 100:
        raise EvalsightError("--bins must be from 2 to 100.")
    pairs = Pairs(scope)
    people = list(dict.fromkeys(pair.people for pair in pairs))
    # Bins are cut on all of people's items, so that every model has the same ones.
    bins = {run: _bins(Answers.of(rows), options.bins) for run, rows in people_answers(scope, people).items()}
    each = [bins[pair.people.run].loc[pair.answers.items].assign(run=pair.run.run) for pair in pairs]
    placed = (
        pd.concat(each) if each else pd.DataFrame(columns=["item", "bin", "people", "least", "most", "run"], dtype=int)
    )
    models = scope.of_runs(pair.run for pair in pairs)
    cells = tallies(models, ("run", "bin"), "(FROM picked JOIN placed USING (run, item))", placed=placed)
    about = placed.groupby(["run", "bin"])[["least", "most", "people"]].mean().reset_index()
    table = scope.named(about.merge(cells).assign(bin=lambda rows: rows["bin"] + 1))
    return Result(
        table,
        (*RUN_COLUMNS, *_COLUMNS),
        in_setting(scope, table, "accuracy", _finding(scope, table)),
        "Items are binned by people's accuracy.",
        pairs.counts(),
        pairs.notes(),
        intervals=interval_method(cells),
        details=_DETAILS,
    )


def _bins(answers: Answers, bins: int) -> pd.DataFrame:
    _, place, sizes = np.unique(answers.accuracy.round(9), return_inverse=True, return_counts=True)
    items = pd.DataFrame({"item": answers.items, "bin": tied_bins(sizes, bins)[place], "people": answers.accuracy})
    within = items.groupby("bin")["people"]
    return items.assign(least=within.transform("min"), most=within.transform("max")).set_axis(answers.items)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    rows = first_setting(table, "accuracy")
    if rows.empty:
        return NO_PAIRS
    if rows["bin"].nunique() == 1:
        return "People's accuracy varies too little between items to make two bins."
    hard, easy = (rows[rows["bin"] == end] for end in (rows["bin"].min(), rows["bin"].max()))
    alone = rows["model"].nunique() == 1
    who = f"{subject(scope, rows.iloc[0])} scores" if alone else "The models average"
    return (
        f"{who} {percent(hard['accuracy'].mean())} on the items that are hardest for people (who score "
        f"{percent(hard['people'].mean())} there) and {percent(easy['accuracy'].mean())} on the easiest "
        f"({percent(easy['people'].mean())})."
    )
