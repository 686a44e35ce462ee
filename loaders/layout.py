"""Which column of a Frame plays which role, going by the usual names."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from . import names
from .arrow import pc
from .frames.frame import RECORD_KEY, Frame, Key
from .names import normal
from .values import as_text

_NESTED_ROLES = ("question", "reference", "picture", "options")  # also looked for inside objects
_CONTENT = ("text", "content", "value", "path", "message")  # the field that an object stands for


@dataclass(frozen=True)
class Layout:
    roles: dict[str, Key]  # by the names of names.ROLES
    scores: dict[tuple[str, str], Key]  # by (metric, judge)
    measures: dict[str, Key]
    fields: dict[str, Key]  # all else, by the name it would have as a facet
    counts_items: bool  # it has a column such as `total`


def layout_of(frame: Frame) -> Layout:
    keys = {tuple(map(normal, key)): key for key in reversed(frame.columns)}
    keys = dict(reversed(keys.items()))  # of two names that differ only in case, the first
    roles = _roles(frame, keys)
    scores = _scores(keys)
    measures = {
        measure: key for measure, wanted in names.MEASURES.items() if (key := _first(keys, wanted, nested=True))
    }
    reserved = {*names.NOT_FACETS, *names.SCORES, *names.JUDGE_GROUPS, *names.METRIC_GROUPS, "usage", ""}
    reserved |= {name for role, wanted in names.ROLES.items() for name in wanted if role != "item"}
    used = {*roles.values(), *scores.values(), *measures.values()}
    fields: dict[str, Key] = {}
    for name, key in sorted(keys.items(), key=lambda pair: len(pair[0])):
        if key in used or name[0] in reserved - {"label"} or name[-1] in (*names.NOT_FACETS, *names.ROLES["item"]):
            continue
        short = key[-1].strip().lower()
        fields[".".join(key).lower() if short in fields else short] = key
    return Layout(roles, scores, measures, fields, any((name,) in keys for name in names.TOTALS))


def _first(keys: dict[Key, Key], wanted: Iterable[str], nested: bool = False) -> Key | None:
    wanted = list(wanted)
    candidates = [(name, *content) for name in wanted for content in ((), *((each,) for each in _CONTENT))]
    if nested:
        candidates += [key for name in wanted for key in keys if key[-1] == name]
    return next((keys[candidate] for candidate in candidates if candidate in keys), None)


def _roles(frame: Frame, keys: dict[Key, Key]) -> dict[str, Key]:
    roles: dict[str, Key] = {}
    for role, wanted in names.ROLES.items():
        free = {name: key for name, key in keys.items() if key not in roles.values()}
        if key := _first(free, wanted, nested=role in _NESTED_ROLES):
            roles[role] = key

    # `answer` beside a reference is the model's; so is `text` beside a prompt, as LLaVA writes it.
    answer, text = keys.get(("answer",)), keys.get(("text",))
    if answer and answer not in roles.values():
        roles.setdefault("answer" if "reply" in roles else "reply", answer)
    if text:
        roles.setdefault("reply" if "question" in roles else "question", text)

    # A key is the id, unless it only numbers the records.
    if RECORD_KEY in frame.columns and "item" not in roles:
        roles["item"] = RECORD_KEY
    # Where a file holds several runs, an `id` that never repeats names the response and not the item.
    several = any(_distinct(frame, roles.get(role)) > 1 for role in ("model", "condition", "repeat", "rater"))
    if several and _distinct(frame, roles.get("item")) == frame.size:
        others = (keys.get((name,)) for name in names.ROLES["item"])
        if key := next((key for key in others if 1 < _distinct(frame, key) < frame.size), None):
            roles = {role: each for role, each in roles.items() if each != key} | {"item": key}
    return roles


def _distinct(frame: Frame, key: Key | None) -> int:
    if key is None:
        return 0
    cells = frame.columns[key]
    return pc.count_distinct(as_text(cells) if pa.types.is_list(cells.type) else cells).as_py()


def _scores(keys: dict[Key, Key]) -> dict[tuple[str, str], Key]:
    """In order of preference: plain verdicts and scores, objects of judges or metrics, then names like `llm_score`."""
    scores: dict[tuple[str, str], Key] = {}
    for head in (*names.SCORES, *names.JUDGE_GROUPS, *names.METRIC_GROUPS):
        inner = {name[1:]: key for name, key in keys.items() if name[0] == head and len(name) > 1}
        own = None if head in names.METRIC_GROUPS else _first(inner, ("value", *names.SCORES))
        if own:
            scores[head, ""] = own
        elif inner:
            for name, key in inner.items():
                if len(name) == 1 or name[-1] in ("value", *names.SCORES):
                    scores.setdefault((head, key[1]) if head in names.JUDGE_GROUPS else (key[1], ""), key)
        elif (head,) in keys:
            scores[head, ""] = keys[head,]
    if scores or not _first(keys, names.ROLES["reply"]):
        return scores
    judged = ("judge", "llm", "gpt", "eval", "evaluation", "grader", "final", "answer", "result")
    return {
        ("_".join(name), ""): key
        for name, key in keys.items()
        if (words := "_".join(name).split("_"))[-1] in names.SCORES
        and (words[-1] in names.VERDICTS or words[0] in judged)
    }
