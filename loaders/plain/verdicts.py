"""Which columns are scores, where their names alone would mislead or say too little."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from .. import names
from ..arrow import Cells, mask, pc, present
from ..frames.frame import Frame, Key
from ..names import normal
from ..values import as_error, as_label, as_score, as_text
from .score_names import Scores, is_no_verdict

_JUDGING = re.compile(r"(^|_)(judge|judged|eval|evaluation|grader|correct|right)(_result|_label|_output)?$")
_OF_THE_ITEM = re.compile(r"^(has|needs?|use|requires?|for|in|top|bottom|upper|lower|left)_")
_OUTCOMES = ("result", "outcome", "status")
_PLAIN_VERDICTS = {"correct", "incorrect", "wrong"}
_EVIDENCE = ("reply", "answer", "reference", "error")
# The two answers of a binary task, as patterns: yes first.
_YES_NO = (r"(?i)^\W*yes\b", r"(?i)^\W*no\b")
_VOCABULARIES = (_YES_NO, (r"(?i)^\W*true\b", r"(?i)^\W*false\b"), (r"^\s*1(\.0)?\s*$", r"^\s*0(\.0)?\s*$"))
_BINARY = re.compile(r"(?i)\W*(yes|no|true|false|[01])\b")
_NOT_SCORED = {
    "either": "'correct' and the replies have two values, so it may be the verdict or the reference; map it as one",
    "status": "'success' is true wherever there is a reply and no error, so it was not taken for a verdict",
    "confidence": "'score' is a fraction where the reply equals the reference, so it was taken for a confidence",
    "options": "its lists of scores each add up to 1, so they were taken to be those of the options",
    "probability": "'score' is a fraction beside labels of yes and no, so it may be a probability; if not, map it",
}
_UNSURE = "'correct' was taken for the verdict, but beside replies of two values it may be the reference; map it as one"
_FEWEST_MATCHES = 5
_MOST_OPTIONS = 26
_GLANCED, _SAMPLED = 100, 5000  # rows


def confirmed(frame: Frame, scores: Scores, roles: dict[str, Key]) -> tuple[Scores, dict[str, Key]]:
    """The scores that bear out their names; and the other columns, by what they turn out to be."""
    sampled = "reply" in roles and pa.types.is_list(frame.columns[roles["reply"]].type)
    if not sampled and (shares := [name for name, key in scores.items() if _is_distribution(frame.columns[key])]):
        kept, others = confirmed(frame, {name: key for name, key in scores.items() if name not in shares}, roles)
        return kept, others | {"options": scores[shares[0]]}
    suspects = {name for name, _ in scores} & {"grade", "success", "score", "correct"}
    if list(scores) == [("correct", "")] and (doubt := _may_be_reference(frame, scores["correct", ""], roles)):
        return scores if doubt == "unsure" else {}, {doubt: scores["correct", ""]}
    if not suspects or (suspects == {"correct"} and len(scores) == 1):
        return scores, {}
    frame = _sampled(frame, [*scores.values(), *(roles[role] for role in _EVIDENCE if role in roles)])
    read = {name: as_score(frame.columns[key])[0] for name, key in scores.items()}
    usable = {name for name, each in read.items() if each.null_count < frame.size}
    found: dict[str, tuple[str, str]] = {}
    if (name := ("grade", "")) in scores and name not in usable and (usable or "reply" not in roles):
        found["facet"] = name  # a year of school
    if (name := ("correct", "")) in scores and name not in usable and ("is_correct", "") in usable:
        found["reference"] = name
    if (name := ("success", "")) in usable and _is_status(frame, read[name], roles, [read[n] for n in usable - {name}]):
        found["status"] = name
    if (name := ("score", "")) in usable and _is_confidence(frame, read[name], roles):
        found["confidence"] = name
    elif name in usable and _is_probability(frame, read[name], roles):
        found["probability"] = name
    kept = {name: key for name, key in scores.items() if name not in found.values()}
    return kept, {meaning: scores[name] for meaning, name in found.items()}


def doubts(meanings: Iterable[str], scored: bool) -> list[str]:
    """What to tell the user of the columns that `confirmed` gave these meanings."""
    told = {"unsure": _UNSURE} if scored else _NOT_SCORED
    return [told[meaning] for meaning in meanings if meaning in told]


def _sampled(frame: Frame, keys: Iterable[Key]) -> Frame:
    rows = np.arange(frame.size) % (frame.size // _SAMPLED + 1) == 0  # `take` would first copy all the replies
    return Frame({key: frame.columns[key].filter(rows) for key in keys}, int(rows.sum()))


def _answer(roles: dict[str, Key]) -> Key:
    return roles.get("answer", roles["reply"])


class _Sides(NamedTuple):
    vocabulary: tuple[str, str]
    yes: np.ndarray
    no: np.ndarray


def _sides(cells: Cells) -> _Sides | None:
    """If most cells are one of two opposite answers."""
    starts = pc.utf8_slice_codeunits(as_text(cells), 0, 40)
    for vocabulary in _VOCABULARIES:
        yes, no = (mask(pc.match_substring_regex(starts, pattern)) for pattern in vocabulary)
        if (yes | no).mean() > (0.5 if vocabulary == _YES_NO else 0.8):
            return _Sides(vocabulary, yes, no)
    return None


def _may_be_reference(frame: Frame, correct: Key, roles: dict[str, Key]) -> Literal["either", "unsure"] | None:
    """In a binary task with no reference, `correct` may be the right answer.

    The two readings differ only on replies of no: as verdicts, a 0 makes these wrong, and as references right.
    """
    if "reference" in roles or "reply" not in roles:
        return None
    if not any(_BINARY.match(str(each)) for each in frame.columns[_answer(roles)][:_GLANCED].to_pylist()):
        return None
    sample = _sampled(frame, [correct, _answer(roles)]).columns
    if not (said := _sides(sample[_answer(roles)])) or not (given := _sides(sample[correct])):
        return None
    zeros, ones = int((said.no & given.no).sum()), int((said.no & given.yes).sum())
    echoes = zeros - ones > 2 * (zeros + ones) ** 0.5 and (said.yes & given.yes).sum() > (said.yes & given.no).sum()
    alike = said.vocabulary == given.vocabulary
    either = alike and (echoes or said.vocabulary == _YES_NO)
    if not (either or echoes or (alike and (zeros > ones or not said.yes.any()))):
        return None
    others = _sampled(frame, frame.columns.keys() - {correct, *roles.values()}).columns.values()
    if any(_bears_out(cells, said, given) for cells in others):
        return None
    return "either" if either else "unsure"


def _bears_out(cells: Cells, said: _Sides, given: _Sides) -> bool:
    """Whether this is a reference of an unusual name, against which the replies get just the given verdicts."""
    if not (truth := _sides(cells)) or not (truth.yes.any() and truth.no.any()):
        return False
    right = (said.yes & truth.yes) | (said.no & truth.no)
    return bool((right == given.yes)[said.yes | said.no].all())


def _is_distribution(cells: Cells) -> bool:
    """A list that adds up to 1 in every row holds the options' probabilities, or marks the right one."""
    if not pa.types.is_list(cells.type):
        return False
    lists = cells.slice(0, _SAMPLED).drop_null()
    values = np.asarray(pc.fill_null(as_score(pc.list_flatten(lists))[0], 0.0))
    sums = np.bincount(pc.list_parent_indices(lists), values, len(lists))
    return len(lists) >= _FEWEST_MATCHES and len(values) >= 2 * len(lists) and np.allclose(sums, 1, atol=0.02)


def _is_status(frame: Frame, success: Cells, roles: dict[str, Key], others: list[Cells]) -> bool:
    """`success` often says only that the call of the model returned."""
    fine = mask(pc.equal(success, 1))
    if "reply" not in roles:
        return False
    answered = present(as_label(frame.columns[roles["reply"]]))
    if "error" in roles:
        answered &= ~present(as_error(frame.columns[roles["error"]]))
    contradicted = any(mask(pc.equal(each, 0))[fine].any() for each in others)
    contradicted |= bool(_other_option(frame, roles)[fine].sum() >= _FEWEST_MATCHES)
    return bool(fine[answered].all()) and (contradicted or ("error" in roles and not others))


def _other_option(frame: Frame, roles: dict[str, Key]) -> np.ndarray:
    """Where references are a few letters or words: the replies that are another of these."""
    if "reference" not in roles:
        return np.zeros(frame.size, bool)
    reply, reference = (pc.utf8_lower(as_label(frame.columns[roles[role]])) for role in ("reply", "reference"))
    options = pc.unique(reference).drop_null()
    return mask(pc.and_(pc.is_in(reply, options), pc.not_equal(reply, reference))) & (len(options) <= _MOST_OPTIONS)


def _is_confidence(frame: Frame, score: Cells, roles: dict[str, Key]) -> bool:
    """No measure of correctness gives a fraction to most replies that equal their reference."""
    fractional = mask(pc.and_(pc.greater(score, 0), pc.less(score, 1)))
    if not {"reply", "reference"} <= roles.keys() or not fractional.any():
        return False
    same = mask(pc.equal(*(as_label(frame.columns[key]) for key in (_answer(roles), roles["reference"]))))
    return bool(same.sum() >= _FEWEST_MATCHES and np.mean(fractional[same]) > 0.8)


def _is_probability(frame: Frame, score: Cells, roles: dict[str, Key]) -> bool:
    """A classifier's output: no reply, a binary reference, and hardly a score that is 0 or 1."""
    if "reply" in roles or "reference" not in roles or not _sides(frame.columns[roles["reference"]]):
        return False
    return bool(mask(pc.and_(pc.greater(score, 0), pc.less(score, 1))).mean() > 0.8)


def by_content(frame: Frame, keys: Iterable[Key], has_replies: bool) -> Scores:
    """For a file with no usual score column: those such as `judge` or `result`, if all their values are verdicts."""
    found: Scores = {}
    for key in keys:
        name = "_".join(map(normal, key))
        if name not in _OUTCOMES and (
            not _JUDGING.search(name)
            or _OF_THE_ITEM.match(name)
            or is_no_verdict(name)
            or name in names.KNOWN - {"judge", "grader"}
        ):
            continue
        words = set(pc.unique(pc.utf8_lower(as_label(frame.columns[key]))).drop_null().to_pylist())
        binary = name == "result" and words == {"0", "1"}
        plain = words & _PLAIN_VERDICTS or (binary and has_replies and _has_open_answers(frame))
        if len(words) > 4 or (name in _OUTCOMES and not plain):
            continue
        scores, problem = as_score(frame.columns[key])
        if scores.null_count < frame.size and (not problem or words & _PLAIN_VERDICTS):
            found[name, ""] = key
    return found


def _has_open_answers(frame: Frame) -> bool:
    """With references of more than two kinds, a column of 0 and 1 cannot be the model's answer."""
    references = (cells for key, cells in frame.columns.items() if normal(key[-1]) in names.ROLES["reference"])
    return any(pc.count_distinct(as_label(cells)).as_py() > 2 for cells in references)
