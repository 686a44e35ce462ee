"""How often is the judge wrong, and what is the accuracy once that is allowed for?"""

import numpy as np
import pandas as pd

from ...data.options import NoOptions
from ...data.result import Column, Result, Table, interval
from ...data.wording import count, listing, percent
from ...stats.audit import corrected
from ...stats.intervals import ratio, wilson
from ..analysis import analysis
from ..needs import Need, benchmark_has
from ..outcomes import PASS_MARK
from ..places import place_of
from ..reviews.auditing import as_judged, can_audit, drawn, sampled
from ..scope import Scope
from ..tallies import CELL, tallies

_COLUMNS = (
    Column("judged", "As judged", "rate"),
    Column("corrected", "Corrected", "rate"),
    interval("rate"),
    Column("labels", "Labels", "count"),
    Column("missed", "Wrongly rejected", "count"),
    Column("accepted", "Wrongly accepted", "count"),
    Column("unsure", "Can't tell", "count"),
    Column("n", "n", "count"),
)
_JUDGE_COLUMNS = (
    Column("judge", "Judge", "name"),
    Column("sensitivity", "Sensitivity", "rate"),
    interval("rate", "sensitivity_low", "sensitivity_high"),
    Column("right", "Labelled right", "count"),
    Column("specificity", "Specificity", "rate"),
    interval("rate", "specificity_low", "specificity_high"),
    Column("wrong", "Labelled wrong", "count"),
)
_METHOD = (
    "The corrected accuracy is the judged one plus the mean of label minus verdict in a blind random sample of "
    "replies (prediction-powered inference)."
)
_DETAILS = (
    "The sample was labelled without the verdict or the model's name in sight, and verdicts overridden while browsing "
    "play no part. Sensitivity is the share of replies labelled right that a judge accepts, and specificity the share "
    "labelled wrong that it rejects; both have Wilson intervals."
)
AUDITABLE = Need(
    "a result file that keeps both the replies and their verdicts",
    benchmark_has(lambda _, run: can_audit(run)),
)


@analysis("Accuracy corrected by a judge audit", NoOptions, AUDITABLE)
def audit(scope: Scope, _: NoOptions) -> Result:
    own = as_judged(scope)
    sample = sampled(own)
    used = sample[sample["counts"]]
    cells = tallies(own).merge(_disagreements(used), on=list(CELL))
    whole = (cells["accuracy"], cells["n"], np.minimum(cells["effective_n"], cells["n"]))
    up, down, labels = cells["up"], cells["down"], cells["labels"]
    table = scope.named(
        cells[[*CELL, "n", "labels", "missed", "accepted", "unsure"]].assign(
            judged=cells["accuracy"],
            corrected=corrected(*whole, up, down, labels)[0],
            low=corrected(*whole, up, down + cells["could_fall"], labels)[1],
            high=corrected(*whole, up + cells["could_rise"], down, labels)[2],
        )
    )
    audited = own.of_runs(run for run in own.runs if run.run in set(cells["run"]))
    scope.note_only(audited.runs)
    return Result(
        table,
        (*scope.columns(), *_COLUMNS),
        _finding(audited, table),
        _METHOD,
        audited.counts(),
        _notes(own, audited, sample),
        {"judges": Table("Each judge against the labels", _judges(own, used), (*scope.columns(), *_JUDGE_COLUMNS))},
        intervals="Its 95% interval joins Tango's score interval with Wilson's.",
        details=_DETAILS,
    )


def _disagreements(used: pd.DataFrame) -> pd.DataFrame:
    right, wrong, unsure = ((used["label"] == name).to_numpy(bool) for name in ("right", "wrong", "unsure"))
    score = used["score"].to_numpy(float)
    terms = used[list(CELL)].assign(
        labels=1,
        unsure=unsure,
        missed=right & (score < PASS_MARK),
        accepted=wrong & (score >= PASS_MARK),
        up=right * (1 - score),
        down=wrong * score,
        could_rise=unsure * (1 - score),
        could_fall=unsure * score,
    )
    return terms.groupby(list(CELL), as_index=False).sum()


def _judges(scope: Scope, used: pd.DataFrame) -> pd.DataFrame:
    """Where files name no judge, it is whatever gave the stored verdicts."""
    cell = ", ".join(f"used.{key}" for key in CELL)
    rows = scope.study.sql(
        f"""
        SELECT {cell}, coalesce(judge, 'stored verdict') AS judge,
               count(*) FILTER (label = 'right') AS "right", count(*) FILTER (label = 'wrong') AS wrong,
               count(*) FILTER (label = 'right' AND scores.score >= $mark) AS hits,
               count(*) FILTER (label = 'wrong' AND scores.score < $mark) AS rejections
        FROM used JOIN scores USING (response) JOIN runs ON runs.run = used.run
        WHERE scores.metric = coalesce($metric, runs.metric) AND scores.score IS NOT NULL
        GROUP BY ALL
        ORDER BY ALL""",
        used=used[["response", *CELL, "label"]].astype({"label": "string"}),
        metric=scope.selection.metric,
        mark=PASS_MARK,
    )
    for name, part, whole in (("sensitivity", "hits", "right"), ("specificity", "rejections", "wrong")):
        rows[name] = ratio(rows.pop(part), rows[whole])
        rows[f"{name}_low"], rows[f"{name}_high"] = wilson(rows[name], rows[whole])
    return scope.named(rows)


def _notes(scope: Scope, audited: Scope, sample: pd.DataFrame) -> tuple[str, ...]:
    replies = sample.drop_duplicates("response")
    waiting = int(replies["label"].isna().sum())
    early = int((replies["label"].notna() & ~replies["counts"]).sum())
    unsure = int((replies["label"][replies["counts"]] == "unsure").sum())
    void = [run for run in drawn(scope.study, scope.selection.metric).void if run in scope.runs]
    bare = [run for run in scope.runs if run not in audited.runs and run not in void]
    names = [listing(map(scope.study.label, runs)) for runs in (void, bare)]
    notes = {
        f"Still to label: {count(waiting, 'reply', 'replies')}.": waiting,
        f"Not counted until the replies drawn before them are labelled: {count(early, 'label')}.": early,
        f"On {count(unsure, 'reply', 'replies')} labelled 'can't tell' the verdict stands, and the interval allows "
        "for either answer.": unsure,
        f"The replies of {names[0]} have changed since the sample was drawn, so it needs drawing again.": void,
        f"No labels for {names[1]}.": bare,
    }
    return tuple(note for note, applies in notes.items() if applies)


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No reply in this selection has been labelled. The Judge audit page draws a sample to label."
    display = scope.study.display
    row = table.iloc[int(np.argmax((table["corrected"] - table["judged"]).abs().to_numpy()))]
    place = place_of(scope, row)
    differing = f"{row['missed'] + row['accepted']:,} of {count(row['labels'], 'label')}"
    opening = "The largest correction: " * (len(table) > 1)
    return (
        f"{opening}{display.run(row['model'], row['condition'])}{place} scores {percent(row['judged'])} as judged and "
        f"{percent(row['corrected'])} once corrected (95% interval {percent(row['low'])} to {percent(row['high'])}); "
        f"the verdict differs from {differing}."
    )
