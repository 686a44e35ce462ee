"""A file of samples: a row for each document and filter, with what was asked and what was replied."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from ....data.wording import count
from ...arrow import names_in, pc
from ...frames.json_files import load
from ...harness.columns import Columns, described, number_columns, numbers, texts
from ...rows import column
from ...source import BadFile
from ...values import list_in, text_of
from .summary import Summary

Record = dict[str, Any]

_NAME = re.compile(
    r"(?:.*?(?P<before>\d{8}_\d{6})_)?samples_(?P<task>.+?)(?:_(?P<after>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d[.\d]*).*)?"
)
# The fields of a metric's object that describe the item, and not the reply.
LABEL = re.compile(
    r"category|domain|subject|type|task|skill|source|split|level|difficulty|topic|duration|^(metadata|videoID|video_id)$"
)
_TOKENS = {"tokens": "output_tokens", "input_tokens": "input_tokens", "reasoning_tokens": "reasoning_tokens"}


@dataclass(frozen=True)
class Name:
    task: str | None = None
    stamp: str | None = None

    @property
    def time(self) -> str | None:
        digits = re.sub(r"\D", "", self.stamp or "")
        return re.sub(r"(....)(..)(..)(..)(..)(..).*", r"\1-\2-\3 \4:\5:\6", digits) or None


def name_of(path: Path) -> Name:
    match = _NAME.fullmatch(path.stem)
    return Name(match["task"], match["before"] or match["after"]) if match else Name()


@dataclass(frozen=True)
class Task:
    path: Path
    name: str | None
    rows: list[Record]  # one for each document
    filtered: dict[str, list[Record]]  # by filter, the documents' rows in the same order; {} where one has none
    arguments: Record  # of the command, where the file has them
    problems: list[str]

    @property
    def size(self) -> int:
        return len(self.rows)

    @cached_property
    def weighs_options(self) -> bool:
        """It is a likelihood task, whose results are pairs of a log-probability and a flag."""
        first = self.rows[0].get("filtered_resps")
        pair = first[0] if isinstance(first, list) and first else None
        return isinstance(pair, list) and len(pair) == 2 and str(pair[1]) in ("True", "False")

    @cached_property
    def replies(self) -> list[str]:
        return [_first_text(row.get("resps") or row.get("filtered_resps")) for row in self.rows]


def read_task(path: Path, summary: Summary) -> Task:
    content, problems = load(path)
    name, arguments = name_of(path).task or summary.task_ending(path.stem), {}
    if isinstance(content, dict):  # lmms-eval 0.1 and 0.2 wrote one document
        config = content.get("model_configs") or content.get("config") or {}
        name, arguments = config.get("task") or path.stem, content.get("args") or {}
        content = content.get("logs", [content])
    rows = [row for row in content if isinstance(row, dict) and "doc_id" in row]
    # Some forks hold the metrics' values, and not just their names, under `metrics`.
    rows = [row["metrics"] | row if type(row.get("metrics")) is dict else row for row in rows]
    if not rows:
        raise BadFile(path, "It holds no samples.")
    if nameless := len(content) - len(rows):
        problems.append(f"{count(nameless, 'row')} with no doc_id left out")
    by_filter = _by_filter(rows, summary.filters(name))
    if again := len(rows) - sum(map(len, by_filter.values())):
        problems.append(f"{count(again, 'row')} replaced by a later one of the same doc_id")
    documents: dict[Any, Record] = {}
    for each in reversed(by_filter.values()):
        documents |= each
    filtered = {key: [each.get(doc, {}) for doc in documents] for key, each in by_filter.items()}
    return Task(path, name, list(documents.values()), filtered, arguments, problems)


def _by_filter(rows: list[Record], filters: list[str]) -> dict[str, dict[Any, Record]]:
    """Older rows do not name their filter: a document stands once for each, in the summary's order."""
    found: dict[str, dict[Any, Record]] = defaultdict(dict)
    seen: Counter[Any] = Counter()
    filters = filters or _unnamed_filters(rows)
    for row in rows:
        name = row.get("filter") or filters[0]
        if len(filters) > 1 and "filter" not in row:
            name = filters[seen[row["doc_id"]] % len(filters)]
            seen[row["doc_id"]] += 1
        found[name][row["doc_id"]] = row
    return {name: found[name] for name in dict.fromkeys([*filters, *found]) if name in found}


def _unnamed_filters(rows: list[Record]) -> list[str]:
    """With no summary, filters show as every document standing equally often, each time with the same replies."""
    times = set(Counter(row["doc_id"] for row in rows).values())
    if len(times) > 1 or times == {1} or "filter" in rows[0] or "resps" not in rows[0]:
        return ["none"]
    replies: dict[Any, Any] = {}
    if any(replies.setdefault(row["doc_id"], row.get("resps")) != row.get("resps") for row in rows):
        return ["none"]
    return [f"filter {number + 1}" for number in range(times.pop())]


def _first_text(value: Any) -> str:
    while type(value) is list:
        value = value[0] if value else None
    return value if type(value) is str else text_of(value) or ""


def columns_of(task: Task, summary: Summary) -> Columns:
    """All but the scores."""
    columns = described(task.path, _documents(task))
    ids = [str(row["doc_id"]) for row in task.rows]
    if groups := summary.groups_of(task.name):
        subtask, *between = (str(name).removeprefix(f"{groups[0]}_") for name in (task.name, *groups[1:]))
        own = columns.get(column("facet", "category"))
        if own is not None and pc.count_distinct(own).as_py() > 1:
            columns[column("field", "subcategory")] = own
        columns[column("facet", "category")] = texts([subtask] * task.size)
        if between:
            columns[column("facet", "subgroup")] = texts([between[0]] * task.size)
        ids = [f"{subtask}/{each}" for each in ids]
    columns["item"] = texts(ids)
    if "question" not in columns:
        columns["question"] = texts([_prompt(row) for row in task.rows])
    targets = [_reference(row.get("target")) for row in task.rows]
    # Where documents lack the field that the task names, the harness writes the field's name as every target.
    if set(targets) - {None, "answer", summary.config(task.name).get("doc_to_target")}:
        columns["reference"] = texts(targets)
    if task.weighs_options:
        return columns | _likelihoods(task, targets)
    if summary.config(task.name).get("output_type") == "loglikelihood_rolling":
        return columns
    extracted = [_first_text(row.get("filtered_resps")) if "resps" in row else None for row in task.rows]
    columns["reply"] = texts(task.replies)
    columns["answer"] = texts(
        [None if each == reply else each for each, reply in zip(extracted, task.replies, strict=True)]
    )
    return columns | _tokens(task.rows)


def _documents(task: Task) -> list[Record]:
    """Recent rows have no `doc`, so that labels survive only in the objects of metrics."""
    documents = [doc if type(doc := row.get("doc")) is dict else {} for row in task.rows]
    apart = ("doc", "arguments", "metrics", "submission", "token_counts", "token_usage")
    keys = [key for key in names_in(task.rows) if key not in apart]
    for key in keys:
        first = next(row[key] for row in task.rows if key in row)
        labels = [name for name in first if LABEL.search(name)] if type(first) is dict else []
        for row, document in zip(task.rows, documents, strict=True) if labels else ():
            if type(found := row.get(key)) is dict:
                document.update({name: found.get(name) for name in labels if name not in document})
    if "input_media" in keys:
        for row, document in zip(task.rows, documents, strict=True):
            document["image"] = row.get("input_media") or document.get("image")
    return documents


def _requests(row: Record) -> list[list[Any]]:
    """The arguments of each call of the model: its context first."""
    given = row.get("arguments") or []
    calls = (
        given.values() if isinstance(given, dict) else given if isinstance(given[:1] and given[0], list) else [given]
    )
    return [list(call.values()) if isinstance(call, dict) else call for call in calls if isinstance(call, dict | list)]


def _prompt(row: Record) -> str | None:
    return _first_text(row.get("input") or _requests(row)) or None


def _reference(target: Any) -> str | None:
    """Several right answers stand on lines of their own."""
    if type(target) is str and target.startswith(("['", '["')):
        target = list_in(target) or target
    if type(target) is list and all(type(each) is str for each in target):
        return "\n".join(target) or None
    return text_of(target) or None


def _likelihoods(task: Task, targets: list[str | None]) -> Columns:
    """The model wrote nothing: its answer is the option that it found most likely."""
    options: list[list[str]] = []
    answers: list[str | None] = []
    for row in task.rows:
        calls = [call for call in _requests(row) if len(call) > 1]
        weights = [float(pair[0]) for pair in row["filtered_resps"]]
        if min(weights) >= 0:  # lmms-eval gives losses
            weights = [-each for each in weights]
        # For a score by mutual information, the options are weighed again without the question.
        calls = [call for call in calls if call[0]] or calls
        varying = 1 if len({str(call[1]) for call in calls}) > 1 else 0
        own = [str(call[varying]).strip() for call in calls[: len(weights)]] if len(calls) > 1 else []
        options.append(own)
        answers.append(own[max(range(len(own)), key=weights.__getitem__)] if own else None)
    if not any(options):
        return {}
    columns: Columns = {"answer": texts(answers)}
    pairs = list(zip(targets, options, strict=True))
    if all(target and target.isdecimal() and int(target) < len(own) for target, own in pairs):
        columns["reference"] = texts([own[int(target or 0)] for target, own in pairs])
    if any(len(option) > 3 for option in options[0]):  # bare letters say less than the document's own options
        columns["options"] = pa.array(options, pa.list_(pa.string()))
    return columns


def _tokens(rows: list[Record]) -> Columns:
    counts = [row.get("token_counts") or () for row in rows]
    if not any(counts):
        return {}
    calls = [[each] if type(each) is dict else [call for call in each if type(call) is dict] for each in counts]

    def total(own: list[Record], key: str) -> int | None:
        known = [call[key] for call in own if type(call.get(key)) is int]
        return sum(known) if known else None

    return number_columns({}, {name: numbers(total(own, key) for own in calls) for name, key in _TOKENS.items()})
