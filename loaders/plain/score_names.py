"""Which columns are scores, going by their names alone, and which of them is the default."""

import re

from .. import names
from ..frames.frame import Key

Scores = dict[tuple[str, str], Key]  # by (metric, judge)

_HEADS = (*names.SCORES, *names.JUDGE_GROUPS, *names.METRIC_GROUPS)
_OWN = ("value", *names.SCORES)  # the field that an object stands for
_JUDGES = ("judge", "llm", "gpt", "eval", "evaluation", "grader", "final", "answer", "result")
_VAGUE = ("match", "reward")  # these give way to a name that ends in one of _SURE
_SURE = (*names.VERDICTS, "accuracy", "acc", "accuracy_reward", "acc_reward")
# These tell whether a reply came and could be read; or they are true where it is wrong; or they judge the reference.
_NO_VERDICT = re.compile(
    r"(format|json|syntax)_(is_)?(correct|success|passed)|(llm|gpt)_success"
    r"|(pars|extract|api|request|call|inference|generation).*_success"
    r"|(.*_)?(not|never|halluc\w+|toxic\w*|harmful|unsafe|refus\w+)_.*|(gt|gold|reference)_(is_)?correct"
)
# Never the default, given a choice.
_SECONDARY = re.compile(
    r"(^|_)format|^(judge|eval|grad|result).*_success$"
    r"|^(original|initial|baseline|previous|human|label|any|oracle|partial\w*|top_?([2-9]|\d\d+))_"
)


def is_no_verdict(name: str) -> bool:
    return bool(_NO_VERDICT.fullmatch(name))


def by_name(keys: dict[Key, Key], roles: dict[str, Key]) -> Scores:
    """Plain verdicts and scores, then objects of judges or metrics, then names like `llm_score`.

    `keys` gives each column by its normal name.
    """
    scores: Scores = {}
    heads = {name[0] for name in keys}
    for head in filter(heads.__contains__, _HEADS):
        inner = {name[1:]: key for name, key in keys.items() if name[0] == head and len(name) > 1}
        scores |= _members(head, inner) if inner else {(head, ""): keys[head,]}
    if not scores and "metric" in roles and "item" in roles and ("value",) in keys:
        return {("value", ""): keys["value",]}
    # Beside a plain verdict, `blind_correct` tells of the item.
    if "reply" in roles and not any(metric in names.VERDICTS for metric, _ in scores):
        scores |= _compounds({name: key for name, key in keys.items() if name[0] not in _HEADS}, alone=not scores)
    ordered = list(scores)
    if ordered and ordered[0][0] in _VAGUE:
        ordered.sort(key=lambda name: not names.normal(name[0]).endswith(_SURE))
    ordered.sort(key=lambda name: bool(_SECONDARY.search(names.normal(name[0]))))
    return {name: scores[name] for name in ordered if not is_no_verdict(name[0])}


def _members(head: str, inner: dict[Key, Key]) -> Scores:
    """Of an object: its own value, or else its judges or metrics. A time, a confidence or an option is neither."""
    own = [inner[each] for name in _OWN for each in ((name,), (name, "value")) if each in inner]
    if own and head not in names.METRIC_GROUPS:
        return {(head, ""): own[0]}
    scores: Scores = {}
    for name, key in sorted(inner.items(), key=lambda pair: pair[0][0] not in names.SCORES):
        if names.SIDE_FIGURE.search(name[0]) or not (len(name) == 1 or name[-1] in _OWN):
            continue
        if head in names.JUDGE_GROUPS:
            scores.setdefault((head, key[1]), key)
        elif len(name[0]) > 1:
            scores.setdefault((key[1], ""), key)
    return scores


def _compounds(keys: dict[Key, Key], alone: bool) -> Scores:
    """Beside another score, only a sure verdict of the reply counts."""
    found: Scores = {}
    for steps, key in keys.items():
        words = (name := "_".join(steps)).split("_")
        verdict, judged = words[-1] in names.VERDICTS, words[0] in _JUDGES
        if (verdict or (judged and words[-1] in names.SCORES)) if alone else (verdict and judged):
            found[name, ""] = key
    return found
