"""What kinds of wrong step do agents take, and what do their view switches do?"""

from collections.abc import Mapping

import pandas as pd

from ...data.episodes import ERRORS, SWITCHES
from ...data.options import NoOptions
from ...data.result import Column, Result, Table, interval
from ...data.wording import count, percent
from ..analysis import analysis
from ..episode_values import ERROR_TYPES, Episodes, group_of, leading_rows, setting_of
from ..scope import Scope
from ..tallies import CELL

_SHARE = (Column("share", "Share", "rate"), interval("rate"), Column("steps", "Steps", "count"))
_METHOD = (
    "Each step is replayed on its device's state machine, and has at most one error, the first that applies: the point "
    "is on no component; on one that leads no closer to the goal; on the right one with another action; or with other "
    "parameters; a wait changes nothing; a view switch ends with the target out of sight. Shares are of all a run's "
    "errors. Intervals are 95% Wilson intervals at the Korn-Graubard effective sample size, with the steps on one "
    "device (or else in one episode) as a cluster."
)


@analysis("Error types in episodes", NoOptions, ERROR_TYPES)
def episode_errors(scope: Scope, _: NoOptions) -> Result:
    played = Episodes(scope, ERROR_TYPES)
    scope = played.scope
    table = _shares(played, {kind: label for kind, (label, _) in ERRORS.items()})
    table = table.assign(stage=[ERRORS[kind][1] for kind in table["kind"]])
    switches = Table(
        "View switches", _shares(played, SWITCHES), (*scope.columns(), Column("label", "View switch"), *_SHARE)
    )
    unjudged = scope.sql(f"SELECT count(DISTINCT response) AS n FROM {played.rows} WHERE {_any_count()} IS NULL")["n"][
        0
    ]
    return Result(
        table,
        (*scope.columns(), Column("stage", "Stage"), Column("label", "Error"), *_SHARE),
        _finding(scope, table),
        _METHOD,
        scope.counts(),
        (f"{count(unjudged, 'episode')} left out, for lack of steps or a state machine.",) * bool(unjudged),
        {"switches": switches},
    )


def _any_count() -> str:
    return f"coalesce(errors, {', '.join(ERRORS)})"


def _shares(played: Episodes, labels: Mapping[str, str]) -> pd.DataFrame:
    counts = [f"coalesce({kind}, 0)" for kind in labels]
    query = f"""
        SELECT *, unnest(range({len(labels)})) AS place, unnest([{", ".join(counts)}]) AS part,
               {" + ".join(counts)} AS whole
        FROM {played.rows}"""
    cells = played.step_shares("place", query)
    kinds = [list(labels)[place] for place in cells["place"]]
    rows = cells[list(CELL)].assign(kind=kinds, label=[labels[kind] for kind in kinds], steps=cells["correct"])
    return played.scope.named(rows.assign(n=cells["n"], share=cells["accuracy"], low=cells["low"], high=cells["high"]))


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
    who = scope.study.display.name(top["model"]) + group_of(scope, top)
    return (
        f"Errors of {stage} are the commonest on average{setting_of(scope, top)}, "
        f"{low if low == high else f'{low} to {high}'} of a run's errors; the largest single share is "
        f"“{top['label']}”, {percent(top['share'])} for {who}."
    )
