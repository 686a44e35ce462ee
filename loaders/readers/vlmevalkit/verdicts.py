"""The verdicts of a VLMEvalKit table, and the figures that VLMEvalKit derives from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ....data.catalog import Headline
from ...harness import open_answers, rules
from ...harness.columns import Numbers, texts
from ...harness.headlines import (
    MEAN,
    by_group,
    fraction,
    hallusion_figures,
    mean,
    mme_points,
    stated_only,
    yes_no_figures,
)
from ...values import as_number, as_score, list_in
from .sheets import Record, Sheet

FAILED_CALL = "Failed to obtain answer via API"
GUESSED = "randomly generate"

# Older versions write only the total of these data sets. By a data set's name: its metric, and what that is called.
_OPEN_METRICS: dict[str, tuple[open_answers.Metric, str]] = {
    r"TextVQA_\w+": (open_answers.vqa_accuracy, "the VQA score"),
    r"(Doc|Info)VQA_\w+": (open_answers.anls, "ANLS"),
    r"ChartQA_\w+": (open_answers.relaxed_accuracy, "relaxed accuracy (numbers within 5%)"),
    r"(OCRVQA|GQA)_\w+": (open_answers.same_text, "exact match"),
    r"OCRBench(_MINI)?": (open_answers.contains_text, "the rule that the reply contains a reference"),
}
_FORMULAS = "Handwritten Mathematical Expression Recognition"

Stated = dict[tuple[str, str], float]  # by the names of row and column


@dataclass(frozen=True)
class Verdicts:
    sheet: Sheet
    scores: Numbers
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def verdicts_of(sheet: Sheet, dataset: str) -> Verdicts | None:
    if sheet.has("index", "eval_match"):
        return Verdicts(sheet, np.array([_vqa_score(dataset, each) for each in sheet.cells("eval_match")]))
    for name in ("hit", "score", "verifier_match", "is_correct", "correct"):
        if sheet.has("index", name):
            scores, problem = as_score(texts(sheet.cells(name)))
            return Verdicts(sheet, np.asarray(scores, dtype=float), problems=[problem] if problem else [])
    if sheet.has("index", "res", "answer_option", "answer_type"):
        scores = np.array([rules.mathvista_right(record) for record in sheet.records], dtype=float)
        return Verdicts(sheet, scores, [rules.MATHVISTA_NOTE])
    if sheet.has("index", "extracted", "answer"):
        same = [str(each["extracted"]).lower() == str(each["answer"]).lower() for each in sheet.records]
        note = "The file holds no verdicts, so an extracted answer is right if it equals the reference."
        return Verdicts(sheet, np.array(same, dtype=float), [note])
    return None


def _vqa_score(dataset: str, cell: str | None) -> float:
    """From a match for each reference. The column eval_score is always their mean, which for ANLS is a distance."""
    matches = [float(each) for each in re.findall(r"(?<![\w.])\d[\d.e-]*", re.sub(r"True|False", _digit, cell or ""))]
    if not matches:
        return np.nan
    if "DocVQA" in dataset or "InfoVQA" in dataset:
        return similarity if (similarity := 1 - min(matches)) >= 0.5 else 0.0
    return max(matches) if "ChartQA" in dataset or "OCRVQA" in dataset else float(np.mean(matches))


def _digit(truth: re.Match[str]) -> str:
    return "1" if truth[0] == "True" else "0"


def by_own_metric(sheet: Sheet, dataset: str) -> Verdicts | None:
    """For predictions on a data set that is scored with no judge. A test split has no references."""
    found = next((each for name, each in _OPEN_METRICS.items() if re.fullmatch(name, dataset)), None)
    if not found or not any(sheet.cells("answer")):
        return None
    usual, title = found

    def score(record: Record) -> float:
        metric = open_answers.contains_formula if record.get("category") == _FORMULAS else usual
        reference = record["answer"]
        return metric(record["prediction"] or "", list_in(reference) or [reference]) if reference else np.nan

    note = f"The file holds no verdicts, so its replies were scored by {dataset}'s own metric: {title}."
    return Verdicts(sheet, np.array([score(record) for record in sheet.records]), [note])


def matched_answers(sheet: Sheet) -> Verdicts | None:
    """For a table whose judge only extracted the answers, or whose replies pick among options."""
    if not sheet.has("res") and sheet.has("answer", "A", "B"):
        return Verdicts(sheet, np.array([rules.choice_score(each) for each in sheet.records]), [rules.MATCHED_NOTE])
    if not sheet.has("index", "res", "answer"):
        return None
    scores = np.array([rules.extracted_right(record) for record in sheet.records], dtype=float)
    return Verdicts(sheet, scores, [rules.EQUALITY_NOTE])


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
