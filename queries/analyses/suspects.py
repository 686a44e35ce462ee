"""Which items may be at fault themselves, and does the ranking depend on them?"""

import numpy as np
import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result, Table, interval
from ...data.study import Study
from ...data.wording import count, listing, percent, points
from ...stats.intervals import ratio
from ...stats.reversals import LEAST_LEAD, LEVEL, reversals
from ..agreed_answers import LEAST_AGREEING, MOST_CHANCE, SHORT, agreed_answers
from ..analysis import analysis
from ..needs import Need, runs_of
from ..outcomes import PASS_MARK
from ..scope import Scope
from ..slicing import marks_of, settings
from ..tallies import interval_method, tallies

OTHER_ANSWER, MATCHES, REVERSED = "same other answer", "right answer marked wrong", "weak beat strong"
_LEAST_MODELS = 3
_COLUMNS = (
    *RUN_COLUMNS,
    Column("accuracy", "All items", "rate"),
    Column("accuracy_without", "Without suspects", "rate"),
    interval("rate"),
    Column("change", "Change", "points"),
    Column("place", "Place", "count"),
    Column("place_without", "Place without", "count"),
)
_ITEM_COLUMNS = (
    RUN_COLUMNS[0],
    RUN_COLUMNS[2],
    Column("id", "Item"),
    Column("reason", "Why"),
    Column("reference", "Reference"),
    Column("answer", "Agreed answer"),
    Column("agreeing", "Given by", "count"),
    Column("strong_share", "Strong right", "rate"),
    Column("weak_share", "Weak right", "rate"),
    Column("question", "Question"),
)
_METHOD = (
    "An item is suspect if the stronger half of the models agree on an answer that is marked wrong, or if the weaker "
    "half beat them on it."
)
_DETAILS = (
    "The interval is that of the accuracy without suspects. The strong models are the better half. "
    "An item is suspect if no strong "
    f"model is right and two thirds of them, and at least {LEAST_AGREEING} models in all, give the same answer: the "
    f"extracted one, or a reply of at most {SHORT} characters. Unless that answer is the reference itself, the chance "
    f"of such agreement, given the options and how common the answer is on other items, must be at most "
    f"{MOST_CHANCE:.0%}. An item is also suspect if the share of weak models that are right exceeds that of strong "
    f"ones by {points(LEAST_LEAD)}, with a chance of at most {LEVEL:.1%} given how many are right, provided that such "
    "items are at least twice as many as chance would give. An item that every "
    "model fails in its own way is only hard. These are leads to read, not tests: models share mistakes, and dropping "
    "items on which strong models fail favours those models. Places are by score alone. People and probes are left out."
)


def _several_models(study: Study, benchmark: str) -> bool:
    runs = [run for run in runs_of(study, benchmark) if run.responses and not run.human]
    conditions = [run.condition for run in runs if run.role != "probe"]
    return any(conditions.count(each) >= _LEAST_MODELS for each in conditions)


MODELS = Need("the results of three or more models on the same items", _several_models)


@analysis("Ranking without suspect items", NoOptions, MODELS, whole=True)
def suspects(scope: Scope, _: NoOptions) -> Result:
    """The part `items` lists them."""
    usable = [each for each in settings(scope) if len(each.runs) >= _LEAST_MODELS]
    if not usable:
        raise EvalsightError("Suspect items need three or more models under one condition. Select more of them.")
    listed, cells, findings, notes = list[pd.DataFrame](), list[pd.DataFrame](), list[str](), list[str]()
    for setting in usable:
        where = _where(setting, usable)
        items, cautions = _suspects(setting, where)
        listed.append(items.drop(columns="item"))
        cells.append(_ranking(setting, items["item"].tolist()))
        notes += cautions
        findings += [_finding(scope, items, scope.named(cells[-1]), where)] if len(items) else []
    table, items = scope.named(pd.concat(cells)), pd.concat(listed, ignore_index=True)
    finding = findings[0] if findings else "No item looks suspect."
    if len(findings) > 1:
        finding += f" The list holds {len(items) - next(len(each) for each in listed if len(each)):,} more."
    scope.note_only(runs := [run for setting in usable for run in setting.runs])
    return Result(
        table.drop(columns="independent"),
        _COLUMNS,
        finding,
        _METHOD,
        scope.of_runs(runs).counts(),
        tuple(notes),
        {"items": Table("Suspect items", items, _ITEM_COLUMNS)},
        intervals=interval_method(table),
        details=_DETAILS,
    )


def _where(setting: Scope, every: list[Scope]) -> str:
    """What tells it from the others."""
    name, own = setting.study.display.name, setting.runs[0]
    others = [each.runs[0] for each in every]
    benchmark = f" of {name(own.benchmark)}" * any(run.benchmark != own.benchmark for run in others)
    conditions = {run.condition for run in others if run.benchmark == own.benchmark}
    return benchmark + f" under {name(own.condition)}" * (len(conditions) > 1)


def _suspects(setting: Scope, where: str) -> tuple[pd.DataFrame, list[str]]:
    """Of one benchmark and condition, the likeliest first; and what to bear in mind."""
    items, marks = marks_of(setting)
    scores = np.nan_to_num(ratio(marks.total.sum(axis=0), marks.n.sum(axis=0)), nan=-1)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= 0)]
    strong, weak = np.split(order, [(len(order) + 1) // 2])
    right, scored = marks.means >= PASS_MARK, marks.n > 0
    counts = [each[:, runs].sum(axis=1) for runs in (strong, weak) for each in (right, scored)]
    flagged, expected = reversals(*counts)
    notes: list[str] = []
    if flagged.any():
        telling = flagged.sum() >= 2 * expected
        notes.append(
            f"Weak models beat strong ones on {count(flagged.sum(), 'item')}{where}; chance alone gives {expected:,.1f}"
            + ("." if telling else ", so they are not listed.")
        )
        flagged &= telling
    rows = pd.DataFrame(dict(zip(("strong_right", "strong", "weak_right", "weak"), counts, strict=True)))
    rows = rows.assign(item=items, wrong=(scored & ~right).sum(axis=1), flagged=flagged)
    rows = rows.merge(agreed_answers(setting, [setting.runs[each] for each in strong], rows), how="left", on="item")
    rows = rows[rows["flagged"] | rows["text"].notna()]
    rows = rows.assign(
        benchmark=setting.runs[0].benchmark,
        condition=setting.runs[0].condition,
        reason=np.select([rows["matches"].eq(True), rows["text"].notna()], [MATCHES, OTHER_ANSWER], REVERSED),
        answer=rows["text"].str.strip() if rows["text"].notna().any() else None,
        strong_share=rows["strong_right"] / rows["strong"],
        weak_share=rows["weak_right"] / rows["weak"],
    ).sort_values(["matches", "chance", "weak_share", "item"], ascending=[False, True, False, True])
    query = (
        "SELECT item, id, reference, question FROM items LEFT JOIN questions USING (item) SEMI JOIN own USING (item)"
    )
    rows = rows.merge(setting.study.sql(query, own=rows[["item"]]), on="item")
    return rows[[*(column.name for column in _ITEM_COLUMNS), "chance", "item"]], notes


def _ranking(setting: Scope, suspect: list[int]) -> pd.DataFrame:
    kept = "(FROM picked WHERE item NOT IN (SELECT unnest($suspects::INTEGER[])))"
    before = tallies(setting, ["run"], "picked")[["run", "n", "accuracy"]]
    after = tallies(setting, ["run"], kept, suspects=suspect)
    after = after[["run", "n", "accuracy", "low", "high", "independent"]]
    table = before.merge(after, how="left", on="run", suffixes=("", "_without"))
    places = {
        f"place{suffix}": table[f"accuracy{suffix}"].round(12).rank(method="min", ascending=False)
        for suffix in ("", "_without")
    }
    return table.assign(change=table["accuracy_without"] - table["accuracy"], **places).sort_values(list(places))


def _finding(scope: Scope, items: pd.DataFrame, table: pd.DataFrame, where: str) -> str:
    causes = {
        OTHER_ANSWER: "strong models agree on another answer",
        MATCHES: "the reference itself is marked wrong",
        REVERSED: "weak models beat strong ones",
    }
    sizes = items["reason"].value_counts()
    why = listing(
        cause + f" ({sizes[reason]:,})" * (len(sizes) > 1) for reason, cause in causes.items() if reason in sizes
    )
    moved = table.loc[(table["place"] - table["place_without"]).abs() > 0, "model"].map(scope.study.display.name)
    order = f"{listing(moved)} {'changes' if len(moved) == 1 else 'change'} place" if len(moved) else "the order stays"
    level = table["accuracy"].dropna().iloc[: (table["accuracy"].count() + 1) // 2].mean()
    doubt = f" But the strong models average only {percent(level)}, so expect mostly shared mistakes."
    without = f"Without {'it' if len(items) == 1 else 'these items'}"
    return (
        f"{count(len(items), 'item')}{where} {'looks' if len(items) == 1 else 'look'} suspect: {why}."
        f"{doubt * bool(OTHER_ANSWER in sizes and level < 0.5)} {without}, {order}, and no score moves by more than "
        f"{points(table['change'].abs().max())}."
    )
