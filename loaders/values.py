"""What a cell means: as text, as an id, as a number, as a score."""

import ast
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ..data.wording import count, listing
from .arrow import Cells, map_distinct, pc

_RIGHT = {"true", "yes", "correct", "right", "pass", "passed", "success", "✓", "✔", "wahr", "vrai"}
_WRONG = {"false", "no", "incorrect", "wrong", "fail", "failed", "failure", "✗", "✘", "falsch", "faux"}
_WRONG |= {"wrong_format", "not_attempted", "not attempted"}  # ScreenSpot-Pro and SimpleQA count these against a model
_WORDS = dict.fromkeys(_RIGHT, 1.0) | dict.fromkeys(_WRONG, 0.0)
_NO_VALUE = {"", "nan", "null", "none", "na", "n/a", "#n/a", "<na>", "-", "–"}
# A letter is a verdict only if the whole column keeps to one such alphabet, and shows the second letter of it:
# C alone could be a grade, or the third option.
_ALPHABETS = (
    {"c": 1.0, "i": 0.0, "p": 0.5, "n": 0.0},
    {"n": 0.0, "y": 1.0},
    {"f": 0.0, "t": 1.0},
    {"f": 0.0, "p": 1.0},
)
_MOST_VERSIONS = 24  # more distinct numbers than this are measurements, however they are padded
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")
_PLAIN = r"^-?(0|[1-9]\d{0,30})(\.\d{1,40})?(e[-+]?\d{1,2})?$"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_BLANK, _NO_TEXT = pa.scalar(""), pa.scalar(None, pa.string())


def text_of(value: Any) -> str | None:
    """A workbook's 120.0 is "120"."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return None if math.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
    return str(value)


def as_text(cells: Cells, separator: str = "\n") -> Cells:
    if pa.types.is_list(cells.type):
        return pc.binary_join(cells, separator)
    if pa.types.is_floating(cells.type):
        return map_distinct(cells, text_of, pa.string())
    return cells if pa.types.is_string(cells.type) else cells.cast(pa.string())


def as_label(cells: Cells, separator: str = ", ") -> Cells:
    """Trimmed text; blank is null. Words such as "None" and "NA" are labels like any other."""
    return without_empty(pc.utf8_trim_whitespace(as_text(cells, separator)))


def without_empty(texts: Cells) -> Cells:
    """Null for each empty text. Long texts are copied only if there is one."""
    empty = pc.equal(texts, _BLANK)
    return pc.if_else(empty, _NO_TEXT, texts) if pc.any(empty).as_py() else texts


def composed(labels: Cells) -> Cells:
    """An accent is one character with its letter, though macOS stores two."""
    if pc.all(pc.string_is_ascii(labels)).as_py() is not False:
        return labels
    return map_distinct(labels, lambda text: unicodedata.normalize("NFC", text), pa.string())


def folded(text: str) -> str:
    """Without what differs between two typings of one word: letter case, spacing, width and a final stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def one_spelling(labels: Cells, problems: list[str]) -> Cells:
    """Names that differ only as typing does get their commonest spelling. Short ones, such as `a` and `A`, stay."""
    labels = composed(labels)
    tally = sorted(pc.value_counts(labels.drop_null()).to_pylist(), key=lambda row: -row["counts"])
    usual: dict[str, str] = {}
    spelling: dict[str, str] = {}
    for name in (row["values"] for row in tally):
        spelling[name] = usual.setdefault(plain, name) if len(plain := folded(name)) > 3 else name
    if not (changed := [f"{name!r} as {new!r}" for name, new in spelling.items() if name != new]):
        return labels
    problems.append(f"names spelled in several ways were read as one: {listing(changed)}")
    return map_distinct(labels, spelling.get, pa.string())


def as_id(cells: Cells) -> Cells:
    """Ids are text, so 007 is not 7. A column that is all whole numbers written as 7.0 loses that ending."""
    ids = as_label(cells)
    if pc.all(pc.ends_with(ids, ".0")).as_py():
        return pc.replace_substring_regex(ids, r"^(\d+)\.0$", r"\1")
    return ids


def is_blank(cells: Cells) -> Cells:
    return pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))


def as_error(cells: Cells) -> Cells:
    """An error message, or null for the ways of saying that there was none."""
    fine = _NO_VALUE | {"false", "0", "no", "ok", "{}", "[]"}
    return map_distinct(as_text(cells), lambda text: None if text.strip().lower() in fine else text, pa.string())


def number_of(text: str, decimal_comma: bool = False) -> float | None:
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", unicodedata.normalize("NFKC", text).strip().lower())
    if not decimal_comma and _THOUSANDS.fullmatch(text):
        return float(text.replace(",", ""))
    return float(text.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(text) else None


def _is_plain(cells: Cells) -> bool:
    """Numbers, or text that is all numbers as a program prints them. Such need no reading cell by cell."""
    if pa.types.is_string(cells.type):
        return bool(pc.all(pc.match_substring_regex(cells, _PLAIN)).as_py())
    return not pa.types.is_list(cells.type)


def as_number(cells: Cells) -> Cells:
    """Null where a cell is no finite number. A decimal comma is understood."""
    if not _is_plain(cells):
        texts = as_text(cells)
        # 1,250 is a thousand and more, unless the column also has such as 0,5.
        decimal = pc.any(pc.match_substring_regex(texts, r"^\s*-?(0,\d+|\d+,(\d{1,2}|\d{4,}))\s*$")).as_py()
        cells = map_distinct(texts, lambda text: number_of(text, bool(decimal)), pa.float64())
    numbers = cells.cast(pa.float64(), safe=False)
    return pc.if_else(pc.is_finite(numbers), numbers, None)


def as_count(cells: Cells) -> Cells:
    """Counts are whole, so 1.200 is twelve hundred."""
    if pa.types.is_string(cells.type):
        grouped = pc.match_substring_regex(cells, r"^\s*[1-9]\d{0,2}(\.\d{3})+\s*$")
        padded = pc.all(pc.ends_with(cells, ".000")).as_py()  # as a program prints whole numbers to three places
        cells = cells if padded else pc.if_else(grouped, pc.replace_substring(cells, ".", ""), cells)
    return as_number(cells)


def is_numeric(cells: Cells) -> bool:
    """Numbers, or text that is all numbers and loses nothing as numbers: not 007, nor 1.1 beside 1.10."""
    if not pa.types.is_string(cells.type):
        return pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
    if _spellings(cells[:_MOST_VERSIONS]) is None:  # as most texts show at once
        return False
    if _is_plain(cells) and pc.count_distinct(pc.abs(cells.cast(pa.float64()))).as_py() > _MOST_VERSIONS:
        return True
    spellings = _spellings(cells) or {}
    clash = any(len(each) > 1 for each in spellings.values())
    return bool(spellings) and not (clash and len(spellings) <= _MOST_VERSIONS)


def _spellings(cells: Cells) -> dict[float, set[str]] | None:
    """The ways in which each number is written; None if a cell is no number."""
    spellings: dict[float, set[str]] = defaultdict(set)
    for text in pc.unique(as_label(cells)).drop_null():
        if (word := text.as_py()).lower() in _NO_VALUE:
            continue
        if (number := number_of(word)) is None or re.match(r"0\d", word):
            return None
        spellings[number].add(re.sub(r"[.,]0+$", "", word) if number else "0")
    return spellings


def as_score(
    cells: Cells, values: Mapping[str, float] | None = None, scale: tuple[float, float] | None = None
) -> tuple[Cells, str | None]:
    """Scores in 0..1, null where unscored; and what to tell the user about values of unknown meaning.

    `values` gives the scores of words or numbers outright. `scale` is the two numbers that count as 0 and as 1.
    """
    if not values and not scale and _is_plain(cells):
        given = cells.cast(pa.float64(), safe=False)
        if pc.all(pc.and_(pc.greater_equal(given, 0.0), pc.less_equal(given, 1.0))).as_py():
            return pc.abs(given), None  # for -0.0
    texts = as_text(cells)
    tally = {row["values"]: row["counts"] for row in pc.value_counts(texts.drop_null()).to_pylist()}
    stated = {_word(text): score for text, score in (values or {}).items()}
    words = {text: _word(text) for text in tally}
    scores = {text: stated[word] for text, word in words.items() if word in stated}
    numbers = _numbers_of({text: word for text, word in words.items() if word not in stated}, scale)
    if not scale and set(numbers.values()) <= {0, 100}:
        numbers = {text: number / 100 for text, number in numbers.items()}
    # On a scale of 1 to 5, or of -1 and 1, a 1 does not mean what it means here.
    above = sum(tally[text] for text, number in numbers.items() if number > 1)
    rescaled = above > max(0.01 * sum(tally.values()), 1) or set(numbers.values()) == {-1, 1}
    if rescaled and not scale:
        span = f"{min(numbers.values()):g} to {max(numbers.values()):g}"
        return pa.nulls(len(cells), pa.float64()), f"its scores run from {span}, not 0 to 1, so all are unscored"
    scores |= {text: number for text, number in numbers.items() if 0 <= number <= 1}
    strange = [text for text, word in words.items() if text not in scores and word not in _NO_VALUE]
    problem = (
        f"{count(sum(tally[text] for text in strange), 'value')} of unknown meaning as a score "
        f"({listing(repr(text[:20]) for text in strange)}) left unscored"
    )
    return map_distinct(texts, scores.get, pa.float64()), problem if strange else None


def verdict_of(value: Any) -> float | None:
    """One value as right or wrong, also where it was saved as text."""
    if isinstance(value, str):
        value = _WORDS.get(word := _word(value), number_of(word))
    return float(value) if value in (0, 1) else None


def _word(text: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0$", r"\1", folded(text))


def _numbers_of(words: Mapping[str, str], scale: tuple[float, float] | None) -> dict[str, float]:
    given = set(words.values()) - _NO_VALUE
    letters = next((each for each in _ALPHABETS if given <= each.keys() and list(each)[1] in given), {})
    known = _WORDS | letters
    worst, best = scale or (0, 1)

    def meaning(word: str) -> float | None:
        if word in known:
            return known[word]
        if (number := number_of(word.removesuffix("%"), decimal_comma=True)) is None:
            return None
        return number / 100 if word.endswith("%") else (number - worst) / (best - worst) + 0.0

    return {text: number for text, word in words.items() if (number := meaning(word)) is not None}


def list_in(text: str) -> list[str] | None:
    """The members of a list written as text, in Python's or JSON's quotes."""
    if not (text.startswith("[") and text.endswith("]")) or len(text) > 100_000:
        return None
    try:
        members = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return None
    return [str(member) for member in members] if isinstance(members, list) else None


def as_list(cells: Cells) -> Cells:
    """Lists of text. A cell that is no list is a list of one."""
    if pa.types.is_list(cells.type):
        return cells

    def members(text: str) -> list[str]:
        return [text] if (found := list_in(text)) is None else found

    return map_distinct(as_label(cells), members, pa.list_(pa.string()))


def holds_lists(cells: Cells) -> bool:
    if not pa.types.is_string(cells.type):
        return pa.types.is_list(cells.type)
    if not pc.any(pc.starts_with(cells, "[")).as_py():  # far quicker than compiling the pattern
        return False
    return bool(pc.any(pc.match_substring_regex(cells, r"""^\[(['"]|\]$)""")).as_py())
