"""The verdicts of a VLMEvalKit table: stored, or by its data set's rule."""

import re
from dataclasses import dataclass, field

import numpy as np

from ....data.wording import count
from ...arrow import pc
from ...harness import open_answers, rules
from ...harness.columns import Numbers, texts
from ...values import as_score, list_in
from .sheets import Record, Sheet

# Older versions write only the total of these data sets. By a data set's name: its metric, and what that is called.
_OPEN_METRICS: dict[str, tuple[open_answers.Metric, str]] = {
    r"TextVQA_\w+": (open_answers.vqa_accuracy, "the VQA score"),
    r"(Doc|Info)VQA_\w+": (open_answers.anls, "ANLS"),
    r"ChartQA_\w+": (open_answers.relaxed_accuracy, "relaxed accuracy (numbers within 5%)"),
    r"(OCRVQA|GQA)_\w+": (open_answers.same_text, "exact match"),
    r"OCRBench(_MINI)?": (open_answers.contains_text, "the rule that the reply contains a reference"),
}
_FORMULAS = "Handwritten Mathematical Expression Recognition"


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
            return _stored(sheet, sheet.cells(name))
    if sheet.has("index", "res", "answer_option", "answer_type"):
        scores = np.array([rules.mathvista_right(record) for record in sheet.records], dtype=float)
        return Verdicts(sheet, scores, [rules.MATHVISTA_NOTE])
    if sheet.has("index", "extracted", "answer"):
        same = [str(each["extracted"]).lower() == str(each["answer"]).lower() for each in sheet.records]
        note = "The file holds no verdicts, so an extracted answer is right if it equals the reference."
        return Verdicts(sheet, np.array(same, dtype=float), [note])
    return None


def _stored(sheet: Sheet, cells: list[str | None]) -> Verdicts | None:
    """The video data sets write -1 where the model or the judge gave no answer."""
    scores, problem = as_score(texts(None if each == "-1" else each for each in cells))
    if sheet.has("answer") and not any(sheet.cells("answer")) and not pc.sum(scores).as_py():
        return None  # a test split
    problems = [problem] if problem else []
    if failed := cells.count("-1"):
        problems.append(f"{count(failed, 'score')} of -1, which marks a call that failed, left unscored")
    return Verdicts(sheet, np.asarray(scores, dtype=float), problems=problems)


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
