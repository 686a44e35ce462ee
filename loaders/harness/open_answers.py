"""The published metrics of benchmarks with short open answers. Each scores a reply against its accepted answers."""

import functools
import re
from collections.abc import Callable, Sequence

from ..rules import NUMBER_WORDS

Metric = Callable[[str, Sequence[str]], float]

_MARKS = ';/[]"{}()=+\\_-><@`,?!'
_ARTICLES = ("a", "an", "the")
_DIGITS = {"none": "0"} | {word: str(number) for number, word in enumerate(NUMBER_WORDS[:11])}
# Spelt with or without the apostrophe, these are one word. A possessive is not.
_CONTRACTION = re.compile(r"\w+(n't|'ve)|(you|they|what|who|why)'(re|ll|d)|(he|that|there|what|where|who)'s|o'clock")


@functools.lru_cache(1 << 16)
def _vqa_form(text: str) -> str:
    text = " ".join(text.lower().split())
    grouped = bool(re.search(r"\d,\d", text))
    marks = {ord(mark): "" if grouped or f"{mark} " in text or f" {mark}" in text else " " for mark in _MARKS}
    words = re.sub(r"(?<!\d)\.(?!\d)", "", text.translate(marks)).split()
    words = [word.replace("'", "") if _CONTRACTION.fullmatch(word) else word for word in words]
    return " ".join(_DIGITS.get(word, word) for word in words if word not in _ARTICLES)


def vqa_accuracy(reply: str, references: Sequence[str]) -> float:
    """Antol et al. 2015: a third for each person who gave the answer, up to 1, leaving out each person in turn."""
    agreeing = [_vqa_form(each) for each in references].count(_vqa_form(reply))
    others = len(references) - agreeing
    return (agreeing * min(agreeing - 1, 3) + others * min(agreeing, 3)) / (3 * len(references))


def _edits(one: str, other: str) -> int:
    row = list(range(len(other) + 1))
    for letter in one:
        above, row = row, [row[0] + 1]
        for place, theirs in enumerate(other):
            row.append(min(above[place] + (letter != theirs), above[place + 1] + 1, row[place] + 1))
    return row[-1]


def anls(reply: str, references: Sequence[str]) -> float:
    """Biten et al. 2019: one less the share of characters to edit for the nearest reference, or 0 if under a half."""

    def similarity(reference: str) -> float:
        given, wanted = (" ".join(text.lower().split()) for text in (reply, reference))
        longest = max(len(reply), len(reference), 1)
        return 0.0 if abs(len(given) - len(wanted)) > longest / 2 else 1 - _edits(given, wanted) / longest

    return best if (best := max(map(similarity, references))) >= 0.5 else 0.0


def _amount(text: str) -> float | None:
    try:
        return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None


def relaxed_accuracy(reply: str, references: Sequence[str]) -> float:
    """Masry et al. 2022: a number within 5% of the reference; any other answer must be the same text."""
    given = _amount(reply := reply.strip())

    def right(reference: str) -> bool:
        if given is not None and (wanted := _amount(reference)):
            return abs(given - wanted) / abs(wanted) <= 0.05
        return reply.lower() == reference.lower()

    return float(any(map(right, references)))


def same_text(reply: str, references: Sequence[str]) -> float:
    return float(any(reply.strip().lower() == each.strip().lower() for each in references))


def contains_text(reply: str, references: Sequence[str]) -> float:
    """Liu et al. 2023, OCRBench."""
    given, *wanted = (text.lower().strip().replace("\n", " ") for text in (reply, *references))
    return float(any(each in given for each in wanted))


def contains_formula(reply: str, references: Sequence[str]) -> float:
    """In OCRBench's handwritten formulas, letter case counts and spaces do not."""
    given, *wanted = ("".join(text.split()) for text in (reply, *references))
    return float(any(each in given for each in wanted))
