"""What kinds of wrong step do agents take, and what do their view switches do?"""

from collections.abc import Mapping, Sequence

import pandas as pd

from ...data.catalog import HUMANS
from ...data.episodes import ERRORS, SWITCHES
from ...data.options import NoOptions
from ...data.result import Column, Result, Table, interval
from ...data.wording import count, percent
from ..analysis import analysis
from ..episode_estimates import Quantity
from ..episode_values import ERROR_TYPES, Episodes, leading_rows, setting_of
from ..places import on_group
from ..scope import Scope
from ..tallies import CELL

_SHARE = (Column("share", "Share", "rate"), interval("rate"), Column("steps", "Steps", "count"))
_METHOD = "Each step has at most one error, and shares are of all a run's errors."
_INTERVALS = "Intervals are 95% Wilson intervals at the Korn-Graubard effective sample size."
_DETAILS = (
    "The steps on one device, or else in one episode, are a cluster. Each step is replayed on its device's state "
    "machine, and its error is the first that applies: the point is on no component; on one that leads no closer to "
    "the goal; on the right one with another action; or with other parameters; a wait changes nothing; a view switch "
    "ends with the target out of sight."
)


@analysis("Error types in episodes", NoOptions, ERROR_TYPES)
def episode_errors(scope: Scope, _: NoOptions) -> Result:
    played = Episodes(scope, ERROR_TYPES)
    scope = played.scope
    table = _shares(played, {kind: [kind] for kind in ERRORS})
    table = table.assign(
        label=[ERRORS[kind][0] for kind in table["kind"]], stage=[ERRORS[kind][1] for kind in table["kind"]]
    )
    switches = _shares(played, {kind: [kind] for kind in SWITCHES})
    switches = switches.assign(label=[SWITCHES[kind] for kind in switches["kind"]])
    stages = _shares(played, {stage: [k for k in ERRORS if ERRORS[k][1] == stage] for _, stage in ERRORS.values()})
    lacking = f"SELECT count(DISTINCT response) FROM {played.rows} WHERE coalesce(errors, {', '.join(ERRORS)}) IS NULL"
    unjudged = int(scope.sql(lacking).to_numpy()[0, 0])
    return Result(
        table,
        (*scope.columns(), Column("stage", "Stage"), Column("label", "Error"), *_SHARE),
        _finding(scope, table),
        _METHOD,
        scope.counts(),
        (f"{count(unjudged, 'episode')} left out, for lack of steps or a state machine.",) * bool(unjudged),
        {
            "switches": Table("View switches", switches, (*scope.columns(), Column("label", "View switch"), *_SHARE)),
            "stages": Table("Errors by stage", stages, (*scope.columns(), Column("kind", "Stage"), *_SHARE)),
        },
        intervals=_INTERVALS,
        details=_DETAILS,
    )


def _shares(played: Episodes, kinds: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Each is the sum of some counts of steps, as a share of all of them."""
    parts = {name: " + ".join(f"coalesce({kind}, 0)" for kind in own) for name, own in kinds.items()}
    whole = f"nullif({' + '.join(parts.values())}, 0)"
    cells = played.estimates({name: Quantity(part, whole, "steps") for name, part in parts.items()})
    cells = cells[cells["bottom"] > 0].rename(columns={"name": "kind", "top": "steps", "bottom": "n", "value": "share"})
    return played.scope.named(cells[[*CELL, "kind", "steps", "n", "share", "low", "high"]].astype({"n": int}))


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No step in this selection is known to be an error."
    rows = leading_rows(table)
    cell = [key for key in ("model", "within", "group") if key in rows]
    stages = rows.groupby([*cell, "stage"], sort=False)["share"].sum().reset_index()
    stage = stages.groupby("stage")["share"].mean().idxmax()
    shares = stages.loc[stages["stage"] == stage, "share"]
    low, high = percent(shares.min()), percent(shares.max())
    top = rows.nlargest(1, "share").iloc[0]
    who = scope.study.display.name(top["model"]) + on_group(scope, top)
    whose = "people's" if top["model"] == HUMANS else "a model's"
    return (
        f"Errors of {stage} are the commonest on average{setting_of(scope, top)}, "
        f"{low if low == high else f'{low} to {high}'} of {whose} errors; the largest single share is "
        f"“{top['label']}”, {percent(top['share'])} for {who}."
    )
