"""Which columns are scores, where their names alone would mislead or say too little."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from .. import names
from ..arrow import Cells, mask, pc, present
from ..frames.frame import Frame, Key
from ..names import normal
from ..values import as_error, as_label, as_score, as_text

Scores = dict[tuple[str, str], Key]  # by (metric, judge)

_JUDGING = re.compile(r"(^|_)(judge|judged|eval|evaluation|grader|correct|right)(_result|_label|_output)?$")
_OF_THE_ITEM = re.compile(r"^(has|needs?|use|requires?|for|in|top|bottom|upper|lower|left)_")
# These tell whether a reply came and could be read, and nothing of whether it is right.
_OF_THE_PIPELINE = re.compile(
    r"(format|json|syntax)_(is_)?(correct|success|passed)|(pars|extract|api|request|call|inference|generation).*_success"
)
_SECONDARY = re.compile(
    r"(^|_)format|^(judge|eval|grad|result).*_success$|^(original|initial|baseline|previous)_"
)  # never the default, given a choice
_OUTCOMES = ("result", "outcome", "status")
_PLAIN_VERDICTS = {"correct", "incorrect", "wrong"}
_EVIDENCE = ("reply", "reference", "error")
_FEWEST_MATCHES = 5
_MOST_OPTIONS = 26
_SAMPLED = 5000  # rows


def confirmed(frame: Frame, scores: Scores, roles: dict[str, Key]) -> tuple[Scores, dict[str, Key]]:
    """The scores that bear out their names; and the other columns, by what they turn out to be."""
    ordered = sorted(scores, key=lambda name: bool(_SECONDARY.search(name[0].lower())))
    scores = {name: scores[name] for name in ordered if not _OF_THE_PIPELINE.fullmatch(name[0])}
    suspects = {name for name, _ in scores} & {"grade", "success", "score", "correct"}
    if list(scores) == [("correct", "")] and _may_be_reference(frame, scores["correct", ""], roles):
        return {}, {"either": scores["correct", ""]}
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
    kept = {name: key for name, key in scores.items() if name not in found.values()}
    return kept, {meaning: scores[name] for meaning, name in found.items()}


def _sampled(frame: Frame, keys: Iterable[Key]) -> Frame:
    rows = np.arange(frame.size) % (frame.size // _SAMPLED + 1) == 0  # `take` would first copy all the replies
    return Frame({key: frame.columns[key].filter(rows) for key in keys}, int(rows.sum()))


def _may_be_reference(frame: Frame, correct: Key, roles: dict[str, Key]) -> bool:
    """Beside replies of yes and no, with no reference, a `correct` of yes and no may be the right answer."""
    if "reference" in roles or "reply" not in roles or frame.columns[correct].type != pa.string():
        return False
    sample = _sampled(frame, [correct, roles["reply"]]).columns
    said, replied = (
        mask(pc.match_substring_regex(as_text(sample[key]), r"(?i)^\W*(yes|no)\b")).mean()
        for key in (correct, roles["reply"])
    )
    return bool(said > 0.5 and replied > 0.5)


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
    same = mask(pc.equal(*(as_label(frame.columns[roles[role]]) for role in ("reply", "reference"))))
    return bool(same.sum() >= _FEWEST_MATCHES and np.mean(fractional[same]) > 0.8)


def by_content(frame: Frame, keys: Iterable[Key], has_replies: bool) -> Scores:
    """For a file with no usual score column: those such as `judge` or `result`, if all their values are verdicts."""
    found: Scores = {}
    for key in keys:
        name = "_".join(map(normal, key))
        if name not in _OUTCOMES and (
            not _JUDGING.search(name)
            or _OF_THE_ITEM.match(name)
            or _OF_THE_PIPELINE.fullmatch(name)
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
