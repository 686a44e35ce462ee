"""Which column of a Frame plays which role, going by the user's settings and then by the usual names."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
import pyarrow as pa

from ...data.config import FileSettings
from ...data.errors import unknown
from .. import names
from ..arrow import pc
from ..frames.frame import RECORD_KEY, Frame, Key
from ..names import normal
from ..values import as_text
from .score_names import Scores, by_name
from .verdicts import by_content, confirmed, doubts

_NESTED_ROLES = ("question", "reference", "picture", "options")  # also looked for inside objects
_CONTENT = ("text", "content", "value", "path", "message")  # the field that an object stands for
_HOLDERS = ("result", "results", "output", "prediction", "inference", "generation")  # objects that may hold the reply
_LISTED_REPLIES = ("responses", "completions")
_GRADES = (("model",), ("content",), ("score",))


@dataclass(frozen=True)
class Layout:
    roles: dict[str, Key]  # by the names of names.ROLES
    scores: dict[tuple[str, str], Key]  # by (metric, judge)
    measures: dict[str, Key]
    fields: dict[str, Key]  # all else, by the name it would have as a facet
    counts_items: bool  # it has a column such as `total`
    settings: dict[str, Key] = field(default_factory=dict)  # such as `temperature`
    values: dict[str, float] = field(default_factory=dict)  # the user's meanings of the words in score columns
    scale: tuple[float, float] | None = None
    mapped: bool = False  # its scores are surely those of items: the user named them, or they list their graders
    doubts: list[str] = field(default_factory=list)  # of columns that are named as scores


def column_name(key: Key) -> str:
    """As the settings and the Files page spell it."""
    return "(key)" if key == RECORD_KEY else ".".join(key)


def column_named(frame: Frame, name: str) -> Key:
    spelled = {column_name(key): key for key in frame.columns}
    loosely = {normal(text): key for text, key in reversed(spelled.items())}
    if (key := spelled.get(name) or loosely.get(normal(name))) is None:
        raise unknown("column", name, spelled)
    return key


def layout_of(frame: Frame, settings: FileSettings = FileSettings()) -> Layout:  # noqa: B008
    chosen = _chosen(frame, settings)
    taken = {key for each in chosen.values() for key in each}
    keys = {tuple(map(normal, key)): key for key in reversed(frame.columns) if key not in taken}
    keys = dict(reversed(keys.items()))  # of two names that differ only in case, the first
    roles = _roles(frame, keys, {role: each for role, each in chosen.items() if role in names.ROLES})
    if graded := "model" not in chosen and _lists_graders(frame, roles):
        del roles["model"]
    if "score" in chosen:
        scores, others = {(column_name(key), ""): key for key in chosen["score"]}, {}
    else:
        scores, others = _likely_scores(frame, keys, roles, settings)
    if "reference" in others and "reference" not in chosen:
        roles.setdefault("reference", others["reference"])
    roles = {role: key for role, key in roles.items() if role != "judge" or key not in scores.values()}
    wanted = names.MEASURES | ({"order": names.ORDER} if "rater" in roles else {})
    found = {name: chosen.get(name, [_first(keys, usual, nested=True)]) for name, usual in wanted.items()}
    measures = {name: key for name, each in found.items() for key in each if key}
    fields = _fields(keys, {*roles.values(), *scores.values(), *measures.values()}, chosen)
    fields |= {"grade": others["facet"]} if "facet" in others else {}
    measures |= {"confidence": others["confidence"]} if "confidence" in others else {}
    return Layout(
        roles=roles,
        scores=scores,
        measures=measures,
        fields=fields,
        counts_items=any((name,) in keys for name in (*names.TOTALS, *names.TRAINING)),
        settings={name: keys[name,] for name in names.SETTINGS if (name,) in keys},
        values=settings.values,
        scale=settings.scale,
        doubts=doubts(others, scored=bool(scores)),
        mapped=graded or bool(chosen.get("score") or settings.columns.models),
    )


def _lists_graders(frame: Frame, roles: dict[str, Key]) -> bool:
    """In MM-Vet's grades, `model` lists the judge that gave each score."""
    listed = (key in frame.columns and pa.types.is_list(frame.columns[key].type) for key in _GRADES)
    return "reply" not in roles and "model" in roles and all(listed)


def _chosen(frame: Frame, settings: FileSettings) -> dict[str, list[Key]]:
    """The roles that the user has settled, each with its columns, if any."""
    given = msgspec.structs.asdict(settings.columns)
    return {
        "item" if role == "id" else role: [
            column_named(frame, name) for name in ([each] if isinstance(each, str) else each) if name
        ]
        for role, each in given.items()
        if each is not None and role != "models"
    }


def _fields(keys: dict[Key, Key], used: set[Key], chosen: dict[str, list[Key]]) -> dict[str, Key]:
    reserved = {*names.NOT_FACETS, *names.SCORES, *names.JUDGE_GROUPS, *names.METRIC_GROUPS, "usage", "tool_calls", ""}
    reserved |= {name for role, wanted in names.ROLES.items() for name in wanted if role != "item"}
    reserved |= {"category"} if chosen.get("category") == [] else set()
    reserved -= {"label", "setting"}
    fields = {"category": chosen["category"][0]} if chosen.get("category") else {}
    for name, key in sorted(keys.items(), key=lambda pair: len(pair[0])):
        if key in used or name[0] in reserved or name[-1] in (*names.NOT_FACETS, *names.ROLES["item"]):
            continue
        short = key[-1].strip().lower()
        fields.setdefault(".".join(key).lower() if short in fields else short, key)
    return fields


def _first(keys: dict[Key, Key], wanted: Iterable[str], nested: bool = False) -> Key | None:
    steps = {step for key in keys for step in key}
    wanted = [name for name in wanted if name in steps]
    candidates = [(name, *content) for name in wanted for content in ((), *((each,) for each in _CONTENT))]
    if nested:
        candidates += [key for name in wanted for key in keys if key[-1] == name]
    return next((keys[candidate] for candidate in candidates if candidate in keys), None)


def _roles(frame: Frame, keys: dict[Key, Key], chosen: dict[str, list[Key]]) -> dict[str, Key]:
    roles = {role: each[0] for role, each in chosen.items() if each}
    steps = {step for name in keys for step in name}
    for role, wanted in names.ROLES.items():
        if role in chosen or steps.isdisjoint(wanted):
            continue
        free = {name: key for name, key in keys.items() if key not in roles.values()}
        if key := _first(free, wanted, nested=role in _NESTED_ROLES):
            roles[role] = key
    _add_replies(frame, keys, roles)
    _correct_ids(frame, keys, roles, chosen)
    return {role: key for role, key in roles.items() if chosen.get(role) != []}


def _add_replies(frame: Frame, keys: dict[Key, Key], roles: dict[str, Key]) -> None:
    """Those whose names mean a reply only in some company."""
    held = {name[1:]: key for name, key in keys.items() if name[0] in _HOLDERS and key not in roles.values()}
    if "reply" not in roles and (key := _first(held, names.ROLES["reply"])):
        roles["reply"] = key
    # `answer` beside a reference is the model's; so is `text` beside a prompt, as LLaVA writes it.
    answer, text = keys.get(("answer",)), keys.get(("text",))
    if answer and answer not in roles.values():
        roles.setdefault("answer" if "reply" in roles else "reply", answer)
    if text:
        roles.setdefault("reply" if "question" in roles else "question", text)
    for name in _LISTED_REPLIES:
        if (key := keys.get((name,))) and ("repeat" in roles or pa.types.is_list(frame.columns[key].type)):
            roles.setdefault("reply", key)


def _correct_ids(frame: Frame, keys: dict[Key, Key], roles: dict[str, Key], chosen: dict[str, list[Key]]) -> None:
    """How often its values repeat can show that a column does not tell apart what its name says."""

    def distinct(role: str) -> int:
        return _distinct(frame, roles.get(role))

    numbers_samples = "repeat" in roles and normal(roles["repeat"][-1]).startswith("sample_")
    unsettled = "item" not in roles and not chosen.keys() & {"item", "repeat"}
    if numbers_samples and unsettled and distinct("repeat") == frame.size:
        roles["item"] = roles.pop("repeat")
    # A `setting` that never varies for an item describes the item, as indoors and outdoors do.
    is_setting = "condition" not in chosen and normal(roles.get("condition", ("",))[-1]) == "setting"
    if is_setting and distinct("condition") > 1 and distinct("item") == distinct("question") == frame.size:
        del roles["condition"]
    if RECORD_KEY in frame.columns:
        roles.setdefault("item", RECORD_KEY)
    # Where a file holds several runs, an `id` that never repeats names the response and not the item.
    several = any(distinct(role) > 1 for role in ("model", "condition", "repeat", "rater"))
    if several and "item" not in chosen and distinct("item") == frame.size:
        others = (keys.get((name,)) for name in names.ROLES["item"])
        if key := next((key for key in others if 1 < _distinct(frame, key) < frame.size), None):
            for role in [role for role, each in roles.items() if each == key]:
                del roles[role]
            roles["item"] = key


def _distinct(frame: Frame, key: Key | None) -> int:
    if key is None:
        return 0
    cells = frame.columns[key]
    return pc.count_distinct(as_text(cells) if pa.types.is_list(cells.type) else cells).as_py()


def _likely_scores(
    frame: Frame, keys: dict[Key, Key], roles: dict[str, Key], settings: FileSettings
) -> tuple[Scores, dict[str, Key]]:
    scores, others = by_name(keys, roles), {}
    taken = {key for role, key in roles.items() if role != "judge"}
    if list(scores) == [("success", "")] and "reply" in roles:  # it must not hide a verdict of a less usual name
        rest = {name: key for name, key in keys.items() if name[0] != "success" and key not in taken}
        scores |= by_name(rest, roles) or by_content(frame, rest.values(), True)
    if not settings.values and not settings.scale:
        scores, others = confirmed(frame, scores, roles)
    if not scores and roles.keys() & {"reply", "question"}:
        # With no reply, it could be an item table, whose `answer_correct` tells of the item.
        free = (key for name, key in keys.items() if key not in taken and ("reply" in roles or name == ("result",)))
        scores = by_content(frame, free, "reply" in roles)
    return scores, others
