"""Does the ranking depend on who judges?"""

import numpy as np
import pandas as pd

from ...data.catalog import HUMANS
from ...data.options import NoOptions
from ...data.result import Column, Result
from ...data.wording import count, points
from ..analysis import analysis
from ..scope import Scope
from ..sentences import located
from ..tallies import ACCURACY_COLUMNS, interval_method, tallies
from ..verdicts import JUDGES, NO_JUDGES, as_judged, judged, left_out

_RULES = {"any": "any judge", "all": "all judges"}


@analysis("Accuracy under each judge", NoOptions, JUDGES)
def judge_rules(scope: Scope, _: NoOptions) -> Result:
    scope = as_judged(scope)
    own, name = judged(scope), scope.study.display.name
    names = {judge: f"only {name(judge)}" for judge in sorted({judge for run in own.runs for judge in run.judges})}
    pieces: list[pd.DataFrame] = []
    for rule, label in (_RULES | names).items():
        runs = [run for run in own.runs if rule in _RULES or rule in run.judges]
        pieces.append(tallies(scope.narrowed(judge=rule).of_runs(runs)).assign(judge=rule, rule=label))
    cells = pd.concat(pieces).sort_values(["run", "panel", "grp"], kind="stable")
    table = scope.named(cells)
    keys = [key for key in ("benchmark", "condition", "within", "group") if key in table]
    models = table[table["model"] != HUMANS]
    table["place"] = models.groupby([*keys, "judge"])["accuracy"].rank(method="min", ascending=False)
    return Result(
        table,
        (*scope.columns(), Column("rule", "Accepted by"), Column("place", "Place", "count"), *ACCURACY_COLUMNS),
        _finding(scope, table, keys),
        "Every run is scored again under each rule; places follow the accuracies, untested.",
        own.counts(),
        left_out(scope),
        intervals=interval_method(cells),
        details="Places are within one condition. `ranks` with --judge tests their gaps.",
    )


def _finding(scope: Scope, table: pd.DataFrame, keys: list[str]) -> str:
    scored = table.dropna(subset="accuracy")
    if scored.empty:
        return NO_JUDGES
    ends = scored.groupby([*keys, "model"], sort=False)["accuracy"].agg(["min", "max"]).reset_index()
    moved = ends.iloc[int((ends["max"] - ends["min"]).to_numpy().argmax())]
    if moved["max"] == moved["min"]:
        return "No accuracy changes with the choice of judge."
    shift = f"accuracy moves by up to {points(moved['max'] - moved['min'])} ({located(scope, moved)})"
    gaps = _gaps(scope, scored[scored["model"] != HUMANS], keys)
    if gaps.empty:
        return f"With the choice of judge, {shift}."
    swaps = gaps[(gaps["most"] > 1e-12) & (gaps["least"] < -1e-12)]
    if swaps.empty:
        return f"No two models change places with the choice of judge; {shift}."
    row = swaps.iloc[int((swaps["most"] - swaps["least"]).to_numpy().argmax())]
    return (
        f"The ranking changes with the judge, for {len(swaps):,} of {count(len(gaps), 'pair')}: {row['a']} is "
        f"{points(row['most'])} above {row['b']} under {row['most_under']}, and {points(row['least'])} below under "
        f"{row['least_under']}; {shift}."
    )


def _gaps(scope: Scope, models: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """For each pair of models, the extremes of a minus b over the rules."""
    pieces: list[pd.DataFrame] = []
    for _, members in models.groupby(keys, sort=False):
        wide = members.pivot(index="model", columns="rule", values="accuracy")
        display, condition = scope.study.display, members["condition"].iloc[0]
        labels = {row["model"]: located(scope, row) for _, row in members.drop_duplicates("model").iterrows()}
        a, b = np.triu_indices(len(wide), 1)
        gaps = pd.DataFrame(wide.to_numpy(float)[a] - wide.to_numpy(float)[b], columns=wide.columns).dropna(how="all")
        names = {
            "a": [labels[model] for model in wide.index[a[gaps.index]]],
            "b": [display.run(model, condition) for model in wide.index[b[gaps.index]]],
        }
        most = {"most": gaps.max(axis=1), "most_under": gaps.idxmax(axis=1)}
        pieces.append(pd.DataFrame(names | most | {"least": gaps.min(axis=1), "least_under": gaps.idxmin(axis=1)}))
    return pd.concat(pieces or [pd.DataFrame()], ignore_index=True)
