"""Rules that read an answer out of a reply, for runs that hold no verdicts. Each gives None where it finds none."""

import math
import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from .values import list_in

_MARKUP = re.compile(r"[*`$]|\\(?:text|mathrm|textbf|mathbf)\b|\\[()\[\]]")
_THINKING = re.compile(r"<think(?:ing)?>(?!.*<answer>)", re.DOTALL)  # that was cut off
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|<answer>(.*?)</answer>", re.DOTALL)
_STATED = re.compile(
    r"(?i)\b(?:answer|(?:correct|best|right) (?:option|choice))(?: is\b\s*:?| would be\b|\s*[:：=])\s*(?=(.+))"
)

_LONE_LETTER = re.compile(r"(?i)\W*(?:option |choice )?\(?([a-z])\W*")
_LEADING_LETTER = re.compile(r"(?:(?i:option|choice) )?(?:\(([A-Za-z])\)|([A-Z])(?:[.:)](?!\w)|\s*\n| [-–(]))")
# "A" and "I" before a word are English, unless that word speaks of the letter.
_ANY_LETTER = re.compile(r"(?<![\w'’°/-])(?:[B-HJ-Z]|[AI](?! (?!(?:is|or|and|because|since)\b)\w))(?![\w'’/-]|\.\w)")

NUMBER_WORDS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
).split()
_NUMBER = re.compile(
    r"(?<![\w.^])(?P<minus>[-−])?"
    r"(?P<size>(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)"
    r"(?:\s*/\s*(?P<under>\d+(?:\.\d+)?))?"
)
_FRACTION = re.compile(r"\\[dt]?frac\{(-?[\d.]+)\}\{([\d.]+)\}")
_MIXED = re.compile(r"(?<![\d.])(\d+) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}")
# A root, a constant or a power would be misread as the digits in it. Degrees are no power.
_SYMBOLIC = re.compile(r"sqrt|√|\\pi|π|\d\s*\^\{?-?\d")
_ASIDE = re.compile(r"\s\([^()]*[a-z]{3}[^()]*\)|\s(?:since|because)\b.*|,\s(?:or )?approx.*")
_POWER = re.compile(r"\^\{?-?\d+\}?(?=\W|$)")


def _readings(reply: str) -> tuple[str | None, str]:
    """What the reply last marks as its answer, if anything; and the whole of it, without thinking and markup."""
    spoken = _THINKING.split(reply.rpartition("</think>")[2].rpartition("</thinking>")[2])[0]
    text = _MARKUP.sub("", spoken).strip()
    if boxed := _BOXED.findall(text):
        return "".join(boxed[-1]).strip(), text
    return (stated[-1].strip() if (stated := _STATED.findall(text)) else None), text


def _bare(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).casefold().split()).rstrip(".!。").strip("\"'“”‘’{} ").rstrip(".!。")


def yes_no(reply: str) -> Literal["yes", "no"] | None:
    """The marked answer, or the opening word, or else the only one of the two words that the reply holds."""
    for text in filter(None, _readings(reply)):
        if opening := re.match(r"\W*(yes|no)\b(?!-\w|\s*(?:/|or\b))", text := text.lower()):
            return "yes" if opening[1] == "yes" else "no"
        if len(words := set(re.findall(r"\b(yes|no)\b(?!-\w| idea\b| way (?:to|of)\b)", text))) == 1:
            return "yes" if "yes" in words else "no"
    return None


def choice_letter(reply: str, options: Sequence[str] = ()) -> str | None:
    """The marked or opening letter, an option's own text, or else the only letter or option that the reply names."""
    letters = string.ascii_uppercase[: len(options) or 10]
    texts = [
        _bare(re.sub(rf"^\(?{letter}[.:)]\s+", "", option)) for letter, option in zip(letters, options, strict=False)
    ]
    for text in filter(None, _readings(reply)):
        found = _LONE_LETTER.fullmatch(text) or _LEADING_LETTER.match(text)
        listed = len({each[1] or each[2] for line in text.split("\n") if (each := _LEADING_LETTER.match(line))}) > 1
        several = re.match(r"\W*[A-Z]\W*(?:or|and|,)\W+[A-Z]\b", text)
        if several:
            return None
        if found and not listed and (letter := "".join(found.groups("")).upper()) in letters:
            return letter
        if texts.count(bare := _bare(text)) == 1:
            return letters[texts.index(bare)]
        named = set(_ANY_LETTER.findall(text)) & set(letters) or {
            letter
            for letter, option in zip(letters, texts, strict=False)
            if option and option in bare and re.search(rf"(?<![\w.-]){re.escape(option)}(?!\w|\.\d)", bare)
        }
        if len(named) == 1:
            return named.pop()
    return None


def _numbers(text: str) -> list[float]:
    text = _MIXED.sub(lambda each: f"{int(each[1]) * int(each[3]) + int(each[2])}/{each[3]}", text)
    text = _POWER.sub("", _FRACTION.sub(r"\1/\2", text.replace("{,}", ",")))
    found = [
        (-1 if each["minus"] else 1) * float(each["size"].replace(",", "")) / under
        for each in _NUMBER.finditer(text)
        if (under := float(each["under"] or 1))
    ]
    words = [] if found else re.findall(r"[a-z-]+", text.lower())
    return found or [float(NUMBER_WORDS.index(word)) for word in words if word in NUMBER_WORDS]


def number(reply: str) -> float | None:
    """The number that is marked as the answer, or else the last."""
    marked, text = _readings(reply)
    if marked and _numbers(bare := _ASIDE.sub("", marked)) and not _SYMBOLIC.search(bare):
        marked = bare
    if marked and (numbers := _numbers(result := re.split("=|≈|approx", marked)[-1]) or _numbers(marked)):
        return None if _SYMBOLIC.search(re.split(r"[,.;]\s|\s[a-z]{2}", result.strip())[0]) else numbers[0]
    return (_numbers(text) or [None])[-1]


@dataclass(frozen=True)
class Verdict:
    score: float | None  # None where the reference does not suit the rule
    found: bool = True  # whether the reply held an answer; if not, it is wrong


def _verdict(answer: object, accepted: Sequence[object]) -> Verdict:
    if not (accepted := [each for each in accepted if each is not None]):
        return Verdict(None)
    return Verdict(float(answer in accepted), answer is not None)


def _by_choice(reply: str, references: Sequence[str], options: Sequence[str]) -> Verdict:
    def letter(reference: str) -> str | None:
        plain = _LONE_LETTER.fullmatch(reference) or _LEADING_LETTER.match(reference)
        return choice_letter(reference, options) if plain or _bare(reference) in map(_bare, options) else None

    return _verdict(choice_letter(reply, options), [letter(each) for each in references])


def _by_yes_no(reply: str, references: Sequence[str], _: Sequence[str]) -> Verdict:
    words = {"yes": "yes", "true": "yes", "1": "yes", "no": "no", "false": "no", "0": "no"}
    return _verdict(words.get(_bare(reply)) or yes_no(reply), [words.get(_bare(each)) for each in references])


def _by_text(reply: str, references: Sequence[str], _: Sequence[str]) -> Verdict:
    marked, text = _readings(reply)
    accepted = [_bare(each) or None for each in references]
    return _verdict(_bare(text) if marked is None or _bare(text) in accepted else _bare(marked), accepted)


def _by_number(reply: str, references: Sequence[str], _: Sequence[str]) -> Verdict:
    plain = [each for reference in references if not _SYMBOLIC.search(each := reference.rpartition("####")[2])]
    accepted = [numbers[0] for each in plain if len(numbers := _numbers(each)) == 1]
    if (answer := number(reply)) is not None:
        answer = next((each for each in accepted if math.isclose(answer, each, rel_tol=1e-9)), answer)
    return _verdict(answer, accepted)


@dataclass(frozen=True)
class ScoringRule:
    title: str
    about: str
    _judge: Callable[[str, Sequence[str], Sequence[str]], Verdict]

    def judge(self, reply: str, reference: str, options: Sequence[str] = ()) -> Verdict:
        """A reference may list several accepted answers, as a list or a line each."""
        reference = reference.strip()
        alternatives = list_in(reference) or ([] if "####" in reference else reference.split("\n"))
        return self._judge(reply, list(dict.fromkeys([reference, *alternatives])), options)


RULES = {
    "choice": ScoringRule("choice letter", "the option that the reply picks, by its letter or its text", _by_choice),
    "yes-no": ScoringRule("yes/no", "the reply's yes or no", _by_yes_no),
    "exact": ScoringRule("exact match", "the reply's text, apart from case, spacing and a final stop", _by_text),
    "number": ScoringRule("numeric match", "the number that the reply marks as its answer, or its last", _by_number),
}
