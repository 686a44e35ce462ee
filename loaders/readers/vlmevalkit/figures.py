"""The figures that VLMEvalKit derives from a table's verdicts, beside those that its summary states."""

from collections.abc import Iterator

import numpy as np

from ....data.catalog import Headline
from ...harness.columns import Numbers, texts
from ...harness.headlines import (
    MEAN,
    all_right,
    by_group,
    fraction,
    hallusion_figures,
    mean,
    mme_points,
    stated_only,
    yes_no_figures,
)
from ...values import as_number
from .sheets import Sheet
from .verdicts import Verdicts

Stated = dict[tuple[str, str], float]  # by the names of row and column


def stated_in(sheet: Sheet) -> Stated:
    """A summary is wide (a row for each split) or long (a row for each category). Its first text names a row."""
    if not sheet.records:
        return {}
    figures = {name: as_number(texts(sheet.cells(name))).to_pylist() for name in sheet.records[0]}
    naming = next((name for name, cells in figures.items() if all(each is None for each in cells)), "")
    rows = [name or "" for name in sheet.cells(naming)]
    return {
        (row, name): value
        for name, cells in figures.items()
        for row, value in zip(rows, cells, strict=True)
        if value is not None
    }


def headlines_of(dataset: str, verdicts: Verdicts | None, stated: Stated, circular: bool) -> Iterator[Headline]:
    splits = {row: value for (row, name), value in stated.items() if name == "Overall"}
    overall = stated.get(
        ("Overall", "acc"), splits.get("Overall", next(iter(splits.values())) if len(splits) == 1 else None)
    )
    if dataset.startswith("OCRBench") and verdicts and (points := stated.get(("", "Final Score"))) is not None:
        total = float(np.nansum(verdicts.scores))
        yield Headline("OCRBench score", total, points, float(len(verdicts.scores)), "The number of right answers.")
    if verdicts is None:
        yield stated_only("Overall", overall)
        return
    sheet, scores = verdicts.sheet, verdicts.scores
    if dataset == "MME" and sheet.has("category", "image_path"):
        parts = {"perception": stated.get(("", "perception")), "cognition": stated.get(("", "reasoning"))}
        yield from mme_points(list(map(str, sheet.cells("category"))), sheet.cells("image_path"), scores, parts)
    elif "POPE" in dataset and sheet.has("extracted"):
        yield from _pope(sheet, scores, stated)
    elif "Hallusion" in dataset and all(str(index).count("_") >= 5 for index in sheet.cells("index")):
        yield from _hallusion(sheet, scores, stated)
    elif dataset == "MMVP":  # each two rows ask one question of two pictures
        yield fraction("accuracy", mean(scores), stated.get(("", "Average")))
        pairs = all_right(np.arange(len(scores)) // 2, scores)
        yield fraction("pair accuracy", pairs, overall, "The share of pairs with both answers right.")
    elif dataset.startswith("DynaMath") and sheet.has("qid"):
        yield fraction("accuracy", mean(scores), splits.get("Average"))
        worst = all_right(sheet.cells("qid"), scores)
        yield fraction("worst-case accuracy", worst, splits.get("Worst Case"), "The share right in every variant.")
    else:
        name = "circular accuracy" if circular else "accuracy"
        definition = "The share of questions that are right in every rotation of their options." if circular else MEAN
        groups = by_group(sheet.cells("split"), scores)
        if len(groups) > 1 and (len(splits) > 1 or not stated):  # VLMEvalKit never pools splits
            for split, own in sorted(groups.items(), key=lambda pair: -len(pair[1])):
                yield fraction(f"{name}, {split}", mean(np.array(own)), splits.get(split), definition)
        else:
            yield fraction(name, mean(scores), overall, definition)
        yield stated_only("Avg ACC", stated.get(("", "Avg ACC")))


def _pope(sheet: Sheet, scores: Numbers, stated: Stated) -> Iterator[Headline]:
    """A question counts once for each split that it is in."""
    times = [str(category).count(",") + 1 for category in sheet.cells("category")]
    references, answers = (np.repeat(np.array(sheet.cells(name), object), times) for name in ("answer", "extracted"))
    columns = {"F1": "Overall", "precision": "precision", "recall": "recall"}
    yield from yes_no_figures(
        references, answers, {name: stated.get(("Overall", key)) for name, key in columns.items()}
    )
    definition = "The mean score, where a question counts once for each split that it is in."
    yield fraction("accuracy", mean(np.repeat(scores, times)), stated.get(("Overall", "acc")), definition)


def _hallusion(sheet: Sheet, scores: Numbers, stated: Stated) -> Iterator[Headline]:
    """An index ends in the numbers of its set, figure and question."""
    steps = [(record.get("l2-category"), str(record["index"]).split("_")) for record in sheet.records]
    places = [((category, each[3]), each[4], each[5]) for category, each in steps]
    yield from hallusion_figures(
        places, scores, {name: each for (row, name), each in stated.items() if row == "Overall"}
    )
