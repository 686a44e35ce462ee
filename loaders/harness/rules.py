"""Benchmarks' own rules, for files that hold no verdict."""

import re
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...data.catalog import Step
from ..values import list_in
from .columns import Numbers

MMMU_NOTE = (
    "The file holds no verdicts, so MMMU's rule was applied to the parsed answers: the same letter; for an open "
    "question, the same number to two decimals, or text that contains the reference."
)
MATHVISTA_NOTE = (
    "The file holds no verdicts, so MathVista's rule was applied to the extracted answers: the same option or number."
)
EQUALITY_NOTE = (
    "The file holds no verdicts; an answer is right if it equals the reference, which gives the summary's figure."
)
CIRCULAR_NOTE = "Scored circularly: a question is right only if every rotation of its options is answered right."
MATCHED_NOTE = "The file holds no verdicts, so replies were matched to options by letter or text, with no judge."
LETTERS_NOTE = (
    "The file holds no verdicts; an answer is right if the letter that the harness extracted is the reference."
)
HALLUSION_NOTE = (
    "The file holds no verdicts, so lmms-eval's rule for HallusionBench was applied: a reply that contains yes says "
    "yes, and any other no."
)
NATURALBENCH_NOTE = (
    "NaturalBench's `score` is the answer given, so it was compared with the reference: of each four questions, the "
    "first and last have the answer yes or A."
)

_ROTATION = 1_000_000  # added to a question's index for each rotation
_DISCIPLINES = {
    "Art and Design": "Art Art_Theory Design Music",
    "Business": "Accounting Economics Finance Manage Marketing",
    "Science": "Biology Chemistry Geography Math Physics",
    "Health and Medicine": "Basic_Medical_Science Clinical_Medicine Diagnostics_and_Laboratory_Medicine Pharmacy "
    "Public_Health",
    "Humanities and Social Science": "History Literature Psychology Sociology",
    "Tech and Engineering": "Agriculture Architecture_and_Engineering Computer_Science Electronics Energy_and_Power "
    "Materials Mechanical_Engineering",
}
MMMU_DISCIPLINE = {subject: name for name, subjects in _DISCIPLINES.items() for subject in subjects.split()}


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def flattened(value: Any) -> list[str]:
    """lmms-eval lists an answer for each reply, and an open answer is itself a list of candidates."""
    return [text for each in value for text in flattened(each)] if isinstance(value, list) else [str(value)]


def mmmu_right(reference: Any, parsed: Any, is_open: bool) -> bool:
    references, answers = flattened(reference), flattened(parsed)
    if not is_open:
        return any(answer in references for answer in answers)
    references = [member for each in references for member in list_in(each) or [each]]
    return any(_same_open_answer(each, answer) for each in references for answer in answers)


def _same_open_answer(reference: str, answer: str) -> bool:
    reference, answer = reference.strip().lower(), answer.strip().lower()
    wanted, given = (_number(each.replace(",", "")) for each in (reference, answer))
    if wanted is not None or given is not None:
        return wanted is not None and given is not None and round(wanted, 2) == round(given, 2)
    return reference in (answer.split() if len(reference) < 2 else answer)


def chosen_letter(reply: str, options: Mapping[str, str]) -> str | None:
    """The one option whose letter stands alone in a reply; failing that, the one whose text it contains."""
    letters = options.keys() & set(re.split(r"[\s.()\[\],:;!*#{}]+", reply))
    if len(letters) != 1:
        letters = {letter for letter, text in options.items() if text.lower() in reply.lower()}
    return letters.pop() if len(letters) == 1 else None


def lettered(record: Mapping[str, Any]) -> dict[str, str]:
    """The options of a record that has a field for each letter."""
    given = ((letter, record.get(letter)) for letter in string.ascii_uppercase)
    return {letter: str(text) for letter, text in given if text is not None and str(text) not in ("", "nan")}


def choice_score(record: Mapping[str, Any]) -> float:
    letter = chosen_letter(str(record.get("prediction") or ""), lettered(record))
    return float(letter == record["answer"]) if record.get("answer") else np.nan


def _choices(record: Mapping[str, Any]) -> dict[str, str]:
    return dict(zip(string.ascii_uppercase, list_in(record.get("choices") or "") or [], strict=False))


def mathvista_right(record: Mapping[str, Any]) -> bool:
    answer, reference = (record.get("res") or "").strip(), (record.get("answer") or "").strip()
    if record.get("question_type") == "multi_choice":
        return (letter := chosen_letter(answer, _choices(record))) is not None and letter == record.get("answer_option")
    if record.get("answer_type") == "integer" and not re.fullmatch(r"[-+]?\d+", answer):
        return False
    if record.get("answer_type") in ("integer", "float"):
        return _number(answer) is not None and _number(answer) == _number(reference)
    return bool(answer) and answer == reference


def extracted_right(record: Mapping[str, Any]) -> bool:
    """Whether the answer that a judge extracted is the reference: its option, its text or its number."""
    answer, reference = (record.get("res") or "").strip(), (record.get("answer") or "").strip()
    if options := _choices(record):
        return chosen_letter(answer, options) == reference
    given, wanted = _quotient(answer), _quotient(reference)
    return answer.lower() == reference.lower() or (
        given is not None and wanted is not None and abs(given - wanted) < 1e-6
    )


def _quotient(text: str) -> float | None:
    """A number, or a fraction with a stroke or in LaTeX."""
    over, _, under = re.sub(r"\\frac\{(.*?)\}\{(.*?)\}", r"\1/\2", text.strip("$")).partition("/")
    top, bottom = _number(over), _number(under or "1")
    return top / bottom if top is not None and bottom else None


def mme_answer(reply: str) -> str | None:
    """MME's reading of a reply: the yes or no among its first four characters."""
    start = reply.lower()[:4]
    return "yes" if "yes" in start else "no" if "no" in start else None


@dataclass(frozen=True)
class Circular:
    """Questions that were asked once for each rotation of their options (Liu et al. 2023, MMBench)."""

    rows: list[int]  # for each question, the place of its first rotation
    scores: Numbers
    steps: list[list[Step]]


def circular(records: Sequence[Mapping[str, Any]]) -> Circular | None:
    """From records with index, answer, prediction and a field for each letter. None if nothing was rotated."""
    indexes = [str(record.get("index")) for record in records]
    if not all(index.isdecimal() for index in indexes):
        return None
    rotations: dict[int, list[int]] = defaultdict(list)
    for index, place in sorted(zip(map(int, indexes), range(len(records)), strict=True)):
        rotations[int(records[place].get("g_index") or index % _ROTATION)].append(place)
    groups = list(rotations.values())
    rotated = [[set(lettered(records[place]).values()) for place in each[:2]] for each in groups if len(each) > 1]
    if not rotated or sum(bool(first) and first == second for first, second in rotated) < len(rotated) / 2:
        return None

    def step(number: int, record: Mapping[str, Any]) -> Step:
        right = f", where {record['answer']} is right" if record.get("answer") else ""
        return Step("reply", f"rotation {number}{right}", str(record.get("prediction") or ""))

    return Circular(
        [each[0] for each in groups],
        np.array([np.min([choice_score(records[place]) for place in each]) for each in groups]),
        [[step(number, records[place]) for number, place in enumerate(each, 1)] for each in groups],
    )
