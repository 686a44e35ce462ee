"""Metrics of lmms-eval that are objects: each holds a verdict, or the means to one."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....data.catalog import Headline
from ...harness import rules
from ...harness.columns import Columns, Numbers, numbers, texts
from ...harness.headlines import by_group, fraction, mean
from ...names import SCORES
from ...rows import column, json_cells
from ...values import number_of, verdict_of
from .samples import LABEL, Record

ANSWERS = ("pred_answer", "pred_parsed", "pred", "prediction", "extracted_answer", "extraction")
REFERENCES = ("answer", "ground_truth", "gt", "gt_answer")
# After the usual names: those of MathVision, MMT-Bench, TempCompass, HR-Bench and VSI-Bench's numeric questions.
_VERDICTS = (*SCORES, "scores", "overall", "rating", "gpt_score", "MRA:.5:.95:.05")


@dataclass
class Scored:
    scores: dict[str, Numbers] = field(default_factory=dict)  # the default first
    measures: dict[str, Numbers] = field(default_factory=dict)
    more: Columns = field(default_factory=dict)  # what the metrics tell of answers and items
    headlines: list[Headline] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    kept: list[int] | None = None  # the rows that stand for a question, where some only repeat one


def objects_in(cells: list[Any]) -> list[Record]:
    return [each if type(each) is dict else {} for each in cells]


def field_of(objects: list[Record], names: tuple[str, ...]) -> list[Any]:
    """Of each object, the first of these fields that it has. Kinds of question may differ in that."""
    present = set[str]().union(*objects)
    names = tuple(name for name in names if name in present)
    return [next((each[name] for name in names if name in each), None) for each in objects]


def as_figure(value: Any) -> Any:
    """A task that can ask several times lists its verdicts even when it asked once. Some write them as text."""
    value = value[0] if type(value) is list and len(value) == 1 else value
    if type(value) is not str:
        return value
    return number_of(value) if (verdict := verdict_of(value)) is None else verdict


def verdicts_in(name: str, objects: list[Record], stated: float | None, scored: Scored) -> Numbers | None:
    first = next((each for each in objects if each), {})
    if "parsed_pred" in first and "answer" in first:
        return _mmmu(name, objects, stated, scored)
    answers = [None if each is None else str(each) for each in field_of(objects, ANSWERS)]
    if any(answers):
        scored.more.setdefault("answer", texts(answers))
    # A judge of open answers on video gives a verdict and a mark out of 5, under both of its metrics.
    fields = ("Correctness", *_VERDICTS) if "acc" in name else _VERDICTS
    if not np.isnan(verdicts := numbers(map(as_figure, field_of(objects, fields)))).all():
        return verdicts
    if "prediction" in first and (folded := rules.circular(objects)):
        scored.kept = folded.rows
        scored.notes += [rules.CIRCULAR_NOTE, rules.MATCHED_NOTE]
        steps = dict(zip(folded.rows, folded.steps, strict=True))
        scored.more["steps"] = json_cells(map(steps.get, range(len(objects))))
        verdicts[folded.rows] = folded.scores
        return verdicts
    return _matched(name, objects, answers, stated, scored) if any(answers) else None


def _matched(
    name: str, objects: list[Record], answers: list[str | None], stated: float | None, scored: Scored
) -> Numbers | None:
    """Plain matching is the task's rule if it reproduces the summary, or if there are only letters to match."""
    pairs = list(zip(answers, field_of(objects, REFERENCES), strict=True))
    equal = numbers(None if right is None else str(given).lower() == str(right).lower() for given, right in pairs)
    attempts = {rules.EQUALITY_NOTE: equal}
    if any("A" in each and "prediction" in each for each in objects):
        attempts[rules.MATCHED_NOTE] = numbers(map(rules.choice_score, objects))
    for note, scores in attempts.items():
        reproduces = fraction(name, mean(scores), stated).agrees or mean_of_groups(name, objects, scores, stated)
        if reproduces and mean(scores):  # any rule that accepts nothing gives a 0
            scored.notes.append(note)
            return scores
    known = [(given or "", str(right)) for given, right in pairs if right is not None]
    if stated is None and known and all(len(given) < 2 and re.fullmatch("[A-Z]", right) for given, right in known):
        scored.notes.append(rules.LETTERS_NOTE)
        return equal
    return None


def mean_of_groups(name: str, objects: list[Record], scores: Numbers, stated: float | None) -> Headline | None:
    """The summary's figure, where that is the mean over the values of some label, as in MMStar and MLVU."""
    labels = filter(LABEL.search, next((each for each in objects if each), {})) if stated is not None else ()
    for label in labels:
        groups = by_group([str(each.get(label)) for each in objects], scores)
        value = mean(np.array([np.mean(own) for own in groups.values()], float))
        if (figure := fraction(name, value, stated, f"The mean over {label}, each counting equally.")).agrees:
            return figure
    return None


def _mmmu(name: str, objects: list[Record], stated: float | None, scored: Scored) -> Numbers:
    is_open = [each.get("question_type") == "open" for each in objects]
    verdicts = numbers(
        rules.mmmu_right(each["answer"], each.get("parsed_pred"), free)
        if each.get("answer") not in (None, "?")
        else None
        for each, free in zip(objects, is_open, strict=True)
    )
    if scored.scores:
        return verdicts
    scored.more["answer"] = texts([", ".join(rules.flattened(each.get("parsed_pred", ""))) for each in objects])
    if all(disciplines := [rules.MMMU_DISCIPLINE.get(str(each.get("subdomain"))) for each in objects]):
        scored.more[column("facet", "category")] = texts(disciplines)
    scored.notes.append(rules.MMMU_NOTE)
    gained = int(np.nansum(verdicts[is_open]))
    if gained and fraction(name, mean(np.where(is_open, 0, verdicts)), stated).agrees:
        scored.problems.append(f"the summary counts no open answer as right, and MMMU's rule accepts {gained:,}")
    return verdicts
