"""A task's metrics as scores. A metric is a number, or an object with a verdict or the means to one."""

import itertools
from typing import Any

import numpy as np

from ....data.catalog import Headline
from ...harness import rules
from ...harness.columns import is_score, numbers, texts
from ...harness.headlines import fraction, hallusion_figures, mean, mme_points, stated_only, yes_no_figures
from ...names import SIDE_FIGURE
from ...rows import column
from .objects import ANSWERS, REFERENCES, Scored, as_figure, field_of, mean_of_groups, objects_in, verdicts_in
from .samples import Record, Task
from .summary import Summary, metric_name

_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics", "input"}
_NOT_METRICS |= {"input_media", "token_counts", "submission", "doc_hash", "prompt_hash", "target_hash"}
_POPE = {"pope_f1_score": "F1", "pope_precision": "precision", "pope_recall": "recall"}
_MME = {"mme_perception_score": "perception", "mme_cognition_score": "cognition"}
_MME_OLD = {"mme_percetion_score": "perception"}  # as lmms-eval spelt it until 2024
_LIKELIHOOD_NOTE = (
    "A likelihood task has no replies: the answer shown is the likeliest option, which is what acc scores."
)


def score_task(task: Task, summary: Summary) -> Scored:
    stated, settings = summary.figures(task.name), summary.metrics(task.name)
    values = _values(task, list(settings))
    scored = Scored(notes=[_LIKELIHOOD_NOTE] if task.weighs_options else [])
    if parts := {name: part for name, part in (_MME | _MME_OLD).items() if name in values}:
        _mme(task, [values[name] for name in parts], {part: stated.get(name) for name, part in parts.items()}, scored)
        return scored
    if "pope_accuracy" in values:
        objects = objects_in(values["pope_accuracy"])
        figures = {short: stated.get(name) for name, short in _POPE.items()}
        scored.headlines += yes_no_figures(field_of(objects, REFERENCES), field_of(objects, ANSWERS), figures)
        values = {"pope_accuracy": values["pope_accuracy"]}
        stated = {name: stated[name] for name in values if name in stated}
    if "aAcc" in values and _hallusion(objects_in(values["aAcc"]), stated, scored):
        return scored
    if "naturalbench_Acc" in values:
        values = {"naturalbench_Acc": _naturalbench(objects_in(values["naturalbench_Acc"]))}
        scored.notes.append(rules.NATURALBENCH_NOTE)
    for name, cells in values.items():
        _score_metric(name, cells, stated.get(name), settings.get(name.partition(",")[0], {}), scored)
    scored.headlines += [stated_only(name, value) for name, value in stated.items() if name not in values]
    _unite_partial(values, scored)
    if scored.scores and not stated and _is_held_out(task, scored):
        return Scored(problems=["it has a submission, no references and only scores of 0, as a test split does"])
    return scored


def _is_held_out(task: Task, scored: Scored) -> bool:
    """Where the answers are withheld, many tasks still write a score, which is always 0."""
    targets = {str(row.get("target")) for row in task.rows}
    zeros = not any(np.nansum(each) for each in scored.scores.values())
    return zeros and "submission" in task.rows[0] and len(targets) == 1 and task.size > 1


def _values(task: Task, listed: list[str]) -> dict[str, list[Any]]:
    """By metric and filter, those that every item has first. Forks add numbers that are no metrics."""
    values: dict[str, list[Any]] = {}
    for filter_name, rows in task.filtered.items():
        present = dict.fromkeys(key for row in rows for key in row)
        named = dict.fromkeys(name for row in rows for name in row.get("metrics") or ())
        declared = {*listed, *named}
        named = named or ([*listed, *_MME] if present.keys() & listed else sorted(present, key=_is_side_figure))
        for metric in dict.fromkeys([*listed, *named]):
            if metric in present and metric in named and metric not in _NOT_METRICS:
                cells = [row.get(metric) for row in rows]
                # A number of NumPy's may be saved as text. Text in a field that nothing names a metric is just text.
                if metric in declared:
                    cells = [as_figure(each) if type(each) is str else each for each in cells]
                values[metric_name(metric, filter_name)] = cells
    lacking = {name: any(row and name.partition(",")[0] not in row for row in task.rows) for name in values}
    return dict(sorted(values.items(), key=lambda pair: lacking[pair[0]]))


def _is_side_figure(name: str) -> bool:
    """With no summary to order the metrics, one that is not about being right must not become the default."""
    return bool(SIDE_FIGURE.search(name) or "format" in name)


def _score_metric(name: str, cells: list[Any], stated: float | None, settings: Record, scored: Scored) -> None:
    is_object = any(type(each) is dict for each in cells)
    found = verdicts_in(name, objects_in(cells), stated, scored) if is_object else numbers(cells)
    if found is None or np.isnan(found).all():
        scored.headlines.append(stated_only(name, stated))
        return
    aggregation = str(settings.get("aggregation", "perplexity" if name == "perplexity" else "mean"))
    if set(found[~np.isnan(found)]) <= {0, 100}:
        found = found / 100
    if (
        not is_score(found)
        or settings.get("higher_is_better") is False
        or (not settings and stated is None and SIDE_FIGURE.search(name))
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
    if headline.agrees is False and is_object and (grouped := mean_of_groups(name, objects_in(cells), found, stated)):
        headline = grouped
        if not scored.scores:
            scored.notes.append(f"The summary's {name} weighs groups of items equally, and accuracy each item.")
    if headline.agrees is False and aggregation != "mean" and not scored.notes:
        if not scored.scores:
            ours, theirs = headline.text(headline.value or 0), f"{stated:,.6g}"
            scored.problems.append(f"its summary reaches {theirs} for {name} by a rule of its own; the mean is {ours}")
        headline = stated_only(name, stated)
    if not twin:
        scored.scores[name] = found
    if not twin or stated is not None:
        scored.headlines.append(headline)


def _mme(task: Task, parts: list[list[Any]], stated: dict[str, float | None], scored: Scored) -> None:
    """Each row has one of two keys, and both are one metric."""
    objects = objects_in([next(filter(None, each), None) for each in zip(*parts, strict=True)])
    scores = scored.scores["mme_score"] = numbers(each.get("score") for each in objects)
    categories = [str(each.get("category")) for each in objects]
    pictures = [f"{each.get('category')}/{each.get('question_id')}" if each else None for each in objects]
    replies = [each.strip().lower().replace(".", "") for each in task.replies]  # lmms-eval also takes a lone letter
    answers = [{"y": "yes", "n": "no"}.get(each) or rules.mme_answer(each) for each in replies]
    scored.more |= {"cluster": texts(pictures), "answer": texts(answers)}
    scored.headlines += mme_points(categories, pictures, scores, stated)


def _hallusion(objects: list[Record], stated: dict[str, float], scored: Scored) -> bool:
    """Unless a judge has left its verdicts in the objects."""
    if not all(
        {"model_prediction", "gt_answer", "set_id"} <= each.keys() and "correct" not in each for each in objects
    ):
        return False
    said = ["yes" in str(each["model_prediction"]).lower() for each in objects]
    truth = [str(each["gt_answer"]) == "1" for each in objects]
    scores = scored.scores["aAcc"] = np.equal(said, truth).astype(float)
    places = [
        (
            (each.get("category"), each.get("subcategory"), each["set_id"]),
            each.get("figure_id"),
            each.get("question_id"),
        )
        for each in objects
    ]
    scored.more["answer"], scored.more["reference"] = (texts(np.where(each, "yes", "no")) for each in (said, truth))
    scored.more["cluster"] = texts([str(each[0]) for each in places])
    scored.headlines += hallusion_figures(places, scores, stated)
    scored.notes.append(rules.HALLUSION_NOTE)
    return True


def _naturalbench(objects: list[Record]) -> list[bool | None]:
    return [each.get("score") == (int(each["id"]) % 4 in (0, 3)) if "id" in each else None for each in objects]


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
