"""A task's metrics as scores. A metric is a number, or an object with a verdict or the means to one."""

import itertools
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ....data.catalog import Headline
from ...harness import rules
from ...harness.columns import Columns, Numbers, is_score, numbers, texts
from ...harness.headlines import fraction, mean, mme_points, stated_only, yes_no_figures
from ...names import SCORES
from ...rows import column, json_cells
from .samples import Record, Task
from .summary import Summary, metric_name

_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics", "input"}
_NOT_METRICS |= {"input_media", "token_counts", "submission", "doc_hash", "prompt_hash", "target_hash"}
_ANSWERS = ("pred_answer", "pred_parsed", "pred", "prediction", "extracted_answer", "extraction")
_REFERENCES = ("answer", "ground_truth", "gt", "gt_answer")
_COST = re.compile(r"(^|_)(latency|seconds|time|energy|joules|cost|confidence)(_|$)")
_POPE = {"pope_f1_score": "F1", "pope_precision": "precision", "pope_recall": "recall"}
_MME = {"mme_perception_score": "perception", "mme_cognition_score": "cognition"}
_MME_OLD = {"mme_percetion_score": "perception"}  # as lmms-eval spelt it until 2024
_LIKELIHOOD_NOTE = (
    "A likelihood task has no replies: the answer shown is the likeliest option, which is what acc scores."
)


@dataclass
class Scored:
    scores: dict[str, Numbers] = field(default_factory=dict)  # the default first
    measures: dict[str, Numbers] = field(default_factory=dict)
    more: Columns = field(default_factory=dict)  # what the metrics tell of answers and items
    headlines: list[Headline] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    kept: list[int] | None = None  # the rows that stand for a question, where some only repeat one


def score_task(task: Task, summary: Summary) -> Scored:
    stated, settings = summary.figures(task.name), summary.metrics(task.name)
    values = _values(task, list(settings))
    scored = Scored(notes=[_LIKELIHOOD_NOTE] if task.weighs_options else [])
    if parts := {name: part for name, part in (_MME | _MME_OLD).items() if name in values}:
        _mme(task, [values[name] for name in parts], {part: stated.get(name) for name, part in parts.items()}, scored)
        return scored
    if "pope_accuracy" in values:
        objects = _objects(values["pope_accuracy"])
        figures = {short: stated.get(name) for name, short in _POPE.items()}
        scored.headlines += yes_no_figures(_field(objects, _REFERENCES), _field(objects, _ANSWERS), figures)
        values = {"pope_accuracy": values["pope_accuracy"]}
        stated = {name: stated[name] for name in values if name in stated}
    for name, cells in values.items():
        _score_metric(name, cells, stated.get(name), settings.get(name.partition(",")[0], {}), scored)
    scored.headlines += [stated_only(name, value) for name, value in stated.items() if name not in values]
    _unite_partial(values, scored)
    return scored


def _values(task: Task, listed: list[str]) -> dict[str, list[Any]]:
    """By metric and filter, those that every item has first. Forks add numbers that are no metrics."""
    values: dict[str, list[Any]] = {}
    for filter_name, rows in task.filtered.items():
        present = dict.fromkeys(key for row in rows for key in row)
        named = dict.fromkeys(name for row in rows for name in row.get("metrics") or ())
        named = named or ([*listed, *_MME] if present.keys() & listed else sorted(present, key=_is_side_figure))
        for metric in dict.fromkeys([*listed, *named]):
            if metric in present and metric in named and metric not in _NOT_METRICS:
                values[metric_name(metric, filter_name)] = [row.get(metric) for row in rows]
    lacking = {name: any(row and name.partition(",")[0] not in row for row in task.rows) for name in values}
    return dict(sorted(values.items(), key=lambda pair: lacking[pair[0]]))


def _is_side_figure(name: str) -> bool:
    """With no summary to order the metrics, one that is not about being right must not become the default."""
    return bool(_COST.search(name) or "format" in name)


def _objects(cells: list[Any]) -> list[Record]:
    return [each if type(each) is dict else {} for each in cells]


def _field(objects: list[Record], names: tuple[str, ...]) -> list[Any]:
    """The first of these fields that the objects have."""
    first = next((each for each in objects if each), {})
    name = next((name for name in names if name in first), "")
    return [each.get(name) for each in objects]


def _single(value: Any) -> Any:
    """A task that can ask several times lists its verdicts even when it asked once. Some write them as text."""
    value = value[0] if type(value) is list and len(value) == 1 else value
    return {"true": 1, "false": 0}.get(value.lower()) if type(value) is str else value


def _score_metric(name: str, cells: list[Any], stated: float | None, settings: Record, scored: Scored) -> None:
    is_object = any(type(each) is dict for each in cells)
    found = _from_objects(name, _objects(cells), stated, scored) if is_object else numbers(cells)
    if found is None or np.isnan(found).all():
        scored.headlines.append(stated_only(name, stated))
        return
    aggregation = str(settings.get("aggregation", "mean"))
    if set(found[~np.isnan(found)]) <= {0, 100}:
        found = found / 100
    if (
        not is_score(found)
        or settings.get("higher_is_better") is False
        or (not settings and stated is None and _COST.search(name))
    ):
        scored.measures[name] = found
        headline = Headline(
            name, mean(found), stated, None, "The mean over the items; it is no share of right answers."
        )
        scored.headlines.append(headline if headline.agrees or aggregation == "mean" else stated_only(name, stated))
        return
    # lmms-eval repeats one object under each figure that it derives from it.
    twin = is_object and any(np.array_equal(found, each, equal_nan=True) for each in scored.scores.values())
    headline = fraction(name, mean(found), stated)
    if headline.agrees is False and aggregation != "mean" and not scored.notes:
        if not scored.scores:
            ours, theirs = headline.text(headline.value or 0), f"{stated:,.6g}"
            scored.problems.append(f"its summary reaches {theirs} for {name} by a rule of its own; the mean is {ours}")
        headline = stated_only(name, stated)
    if not twin:
        scored.scores[name] = found
    if not twin or stated is not None:
        scored.headlines.append(headline)


def _from_objects(name: str, objects: list[Record], stated: float | None, scored: Scored) -> Numbers | None:
    first = next((each for each in objects if each), {})
    if "parsed_pred" in first and "answer" in first:
        return _mmmu(name, objects, stated, scored)
    answers = [None if each is None else str(each) for each in _field(objects, _ANSWERS)]
    if any(answers):
        scored.more.setdefault("answer", texts(answers))
    if not np.isnan(verdicts := numbers(map(_single, _field(objects, (*SCORES, "scores"))))).all():
        return verdicts
    if "prediction" in first and (folded := rules.circular(objects)):
        scored.kept = folded.rows
        scored.notes += [rules.CIRCULAR_NOTE, rules.MATCHED_NOTE]
        steps = dict(zip(folded.rows, folded.steps, strict=True))
        scored.more["steps"] = json_cells(map(steps.get, range(len(objects))))
        verdicts[folded.rows] = folded.scores
        return verdicts
    # Plain equality is not known to be the task's rule, unless it reproduces the summary.
    pairs = zip(answers, _field(objects, _REFERENCES), strict=True)
    equal = numbers(None if right is None else str(given).lower() == str(right).lower() for given, right in pairs)
    if any(answers) and fraction(name, mean(equal), stated).agrees:
        scored.notes.append(rules.EQUALITY_NOTE)
        return equal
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
    parsed = (each.get("parsed_pred") for each in objects)
    scored.more["answer"] = texts([", ".join(map(str, each)) if type(each) is list else str(each) for each in parsed])
    if all(disciplines := [rules.MMMU_DISCIPLINE.get(str(each.get("subdomain"))) for each in objects]):
        scored.more[column("facet", "category")] = texts(disciplines)
    scored.notes.append(rules.MMMU_NOTE)
    gained = int(np.nansum(verdicts[is_open]))
    if gained and fraction(name, mean(np.where(is_open, 0, verdicts)), stated).agrees:
        scored.problems.append(f"the summary counts no open answer as right, and MMMU's rule accepts {gained:,}")
    return verdicts


def _mme(task: Task, parts: list[list[Any]], stated: dict[str, float | None], scored: Scored) -> None:
    """Each row has one of two keys, and both are one metric."""
    objects = _objects([next(filter(None, each), None) for each in zip(*parts, strict=True)])
    scores = scored.scores["mme_score"] = numbers(each.get("score") for each in objects)
    categories = [str(each.get("category")) for each in objects]
    pictures = [f"{each.get('category')}/{each.get('question_id')}" if each else None for each in objects]
    scored.more |= {"cluster": texts(pictures), "answer": texts([rules.yes_or_no(each) for each in task.replies])}
    scored.headlines += mme_points(categories, pictures, scores, stated)


def _unite_partial(values: dict[str, list[Any]], scored: Scored) -> None:
    """Metrics that share out the items among them, as ChartQA's two splits do, are a facet."""
    has = {name: np.array([each is not None for each in values[name]]) for name in scored.scores}
    partial = [name for name in has if not has[name].all()]
    if len(partial) < 2 or (np.sum([has[name] for name in partial], axis=0) != 1).any():
        return
    words = [name.partition(",")[0].split("_") for name in partial]
    before, after = _shared_start(words), _shared_start([each[::-1] for each in words])
    labels = ["_".join(each[before : len(each) - after] or each) for each in words]
    which = np.argmax([has[name] for name in partial], axis=0)
    facet = "split" if after and words[0][-1] == "split" else "subset"
    scored.more[column("facet", facet)] = texts(labels).take(which)
    if len(partial) == len(has):
        united = np.array([scored.scores[name] for name in partial])[which, np.arange(len(which))]
        scored.scores = {"score": united} | scored.scores


def _shared_start(names: list[list[str]]) -> int:
    return len(list(itertools.takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))))
