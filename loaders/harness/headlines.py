"""Headline figures: computed from the rows, and set against those of the harness's summary."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ...data.catalog import Headline
from ...data.mme import PART_OF
from ...data.wording import listing
from .columns import Numbers

MEAN = "The mean score of the items."


def figure(value: Any) -> float | None:
    """Summaries also hold "N/A", null, [] and NaN where a figure would be."""
    return float(value) if type(value) in (int, float) and math.isfinite(value) else None


def mean(scores: Numbers) -> float | None:
    known = scores[~np.isnan(scores)]
    return float(known.mean()) if len(known) else None


def fraction(name: str, value: float | None, stated: float | None, definition: str = MEAN) -> Headline:
    """A summary may give it in percent."""
    if value is None:
        return stated_only(name, stated)
    if stated is not None and (stated > 1 or (value and Headline(name, value, stated / 100).agrees)):
        stated /= 100
    return Headline(name, value, stated, 1.0, definition)


def stated_only(name: str, stated: float | None) -> Headline:
    return Headline(name, None, stated, None, "As the harness's summary states it; it cannot be had from the rows.")


def known(headlines: Iterable[Headline]) -> tuple[Headline, ...]:
    return tuple(each for each in headlines if each.value is not None or each.stated is not None)


def by_group(keys: Iterable[Hashable], scores: Numbers) -> dict[Any, list[float]]:
    """The known scores of each key."""
    groups: dict[Hashable, list[float]] = defaultdict(list)
    for key, score in zip(keys, scores.tolist(), strict=True):
        if score == score:
            groups[key].append(score)
    return groups


def all_right(keys: Iterable[Hashable], scores: Numbers) -> float | None:
    """The share of keys whose items are all right."""
    return mean(np.array([min(own) for own in by_group(keys, scores).values()], float))


def mme_points(
    categories: Sequence[str], pictures: Sequence[Any], scores: Numbers, stated: Mapping[str, float | None]
) -> list[Headline]:
    """Fu et al. 2023: a subtask earns its accuracy plus its share of pictures with both questions right, in percent."""
    subtasks: dict[str, list[list[float]]] = defaultdict(list)
    for (category, _), pair in by_group(zip(categories, pictures, strict=True), scores).items():
        subtasks[category].append(pair)
    points: dict[str, float] = defaultdict(float)
    for category, pairs in subtasks.items():
        accuracy = sum(map(sum, pairs)) / sum(map(len, pairs))
        both = sum(len(pair) > 1 and min(pair) == 1 for pair in pairs) / len(pairs)
        points[PART_OF.get(category, "perception")] += 100 * (accuracy + both)
    definition = "Over its subtasks, the sum of accuracy and of the share of pictures with both questions right, in %."
    return [
        Headline(f"MME {part}", points[part], stated.get(part), most, definition)
        for part, most in (("perception", 2000.0), ("cognition", 800.0))
        if part in points
    ]


def yes_no_figures(references: Iterable[Any], answers: Iterable[Any], stated: Mapping[str, Any]) -> list[Headline]:
    """POPE's F1, precision and recall, where yes is the positive class and any other answer is no."""
    truth, said = (np.array([str(text).lower() == "yes" for text in each], bool) for each in (references, answers))
    hits = int((truth & said).sum())
    shares = {
        "F1": (2 * hits, truth.sum() + said.sum(), "The harmonic mean of precision and recall; yes is positive."),
        "precision": (hits, said.sum(), "The share of the answers yes that are right."),
        "recall": (hits, truth.sum(), "Of the questions whose answer is yes, the share answered yes."),
    }
    return [
        fraction(name, part / int(whole) if whole else None, stated.get(name), definition)
        for name, (part, whole, definition) in shares.items()
    ]


def hallusion_figures(
    places: Sequence[tuple[Hashable, Any, Any]], scores: Numbers, stated: Mapping[str, float]
) -> list[Headline]:
    """Guan et al. 2024. A place is an item's set, and its figure and its question within that."""
    figures = [fraction("aAcc", mean(scores), stated.get("aAcc"))]
    for name, step, unit in (("fAcc", 1, "figures"), ("qAcc", 2, "questions")):
        share = all_right([(each[0], each[step]) for each in places], scores)
        figures.append(fraction(name, share, stated.get(name), f"The share of {unit} that are right every time."))
    return figures


def checked(headlines: Sequence[Headline], summary: str) -> tuple[str, list[str]]:
    """For a file's report: what agrees with its summary, and a problem for each figure that does not."""
    problems = [
        f"the rows give {each.text(each.value)} for {each.name}, but {summary} says {each.text(each.stated)}"
        for each in headlines
        if each.value is not None and each.stated is not None and not each.agrees
    ]
    same = [f"{each.name} {each.text(each.stated or 0)}" for each in headlines if each.agrees]
    unchecked = [f"{each.name} {each.text(each.stated or 0)}" for each in known(headlines) if each.value is None]
    sentences = [f"Agrees with {summary}: {listing(same)}."] if same else []
    sentences += [f"The rows do not suffice to check {listing(unchecked)} in {summary}."] if unchecked else []
    return " ".join(sentences), problems


def partial_note(benchmark: str, size: int, more: str = "") -> str:
    """The same for all runs that were cut short, so that a result shows it once. Its table has their counts."""
    return f"A run of {benchmark} holds only some of its {size:,} items{more}."
