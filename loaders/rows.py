"""The one wide table that every reader produces: a row is a response, with what it says of its item.

Its columns hold plain text, numbers or lists of text, in no encoding of Arrow's such as a dictionary.
A row whose `run` is null describes an item only. Beside the FIXED columns there are families, named by `column`:

    ("score", metric, judge)  0..1; judge is "" for a plain verdict; the first metric is the default
    ("measure", name)         a number of the response: tokens, reasoning_tokens, seconds, ...
    ("facet", name)           a text or number of the item; several values are joined by SEVERAL
    ("field", name)           the same, but a facet only if it proves short, repeated and equal in every run
    ("picture", variant)      a path as the file gives it; alternatives stand on lines of their own
    ("shapes", variant)       outlines on that picture: a JSON list of Shape
    ("detail", name)          any longer text of the item
"""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import msgspec
import pyarrow as pa

from ..data.catalog import Shape, Step
from .arrow import names_in
from .source import Parsed, Report, RunInfo
from .values import as_text

SEVERAL = "\x1f"
FIXED = {
    "run": pa.int32(),  # its place in Parsed.runs
    "item": pa.string(),
    "repeat": pa.string(),
    "rater": pa.string(),
    "reply": pa.string(),  # "" is an empty reply; null is a file that keeps no replies
    "answer": pa.string(),  # what was extracted from the reply
    "error": pa.string(),
    "steps": pa.string(),
    "question": pa.string(),
    "reference": pa.string(),
    "options": pa.list_(pa.string()),
    "cluster": pa.string(),  # by default, items that name the same picture are one cluster
}


@functools.lru_cache(4096)
def column(family: str, *key: str) -> str:
    return json.dumps([family, *key])


def family(names: Iterable[str], wanted: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The columns of one family, each with its key."""
    prefix = f'["{wanted}"'
    return ((name, _key(name)) for name in names if name.startswith(prefix))


@functools.lru_cache(4096)
def _key(name: str) -> tuple[str, ...]:
    return tuple(json.loads(name)[1:])


@dataclass(slots=True)
class Row:
    """For readers that go record by record. Those that go column by column build the table themselves."""

    item: str | None
    run: RunInfo | None = None
    repeat: str | None = None
    rater: str | None = None
    reply: str | None = None
    answer: str | None = None
    error: str | None = None
    steps: Sequence[Step] = ()
    scores: Mapping[tuple[str, str], float | None] = field(default_factory=dict)  # by (metric, judge)
    measures: Mapping[str, float | None] = field(default_factory=dict)
    question: str | None = None
    reference: str | None = None
    options: Sequence[str] | None = None
    cluster: str | None = None
    facets: Mapping[str, str | float | Sequence[str] | None] = field(default_factory=dict)
    pictures: Mapping[str, str | None] = field(default_factory=dict)
    shapes: Mapping[str, Sequence[Shape]] = field(default_factory=dict)
    details: Mapping[str, str | None] = field(default_factory=dict)


def parsed(rows: Sequence[Row], reports: Sequence[Report]) -> Parsed:
    runs = {run: index for index, run in enumerate(dict.fromkeys(row.run for row in rows if row.run))}
    fixed = {name: list(map(attrgetter(name), rows)) for name in FIXED}
    fixed["run"] = [runs.get(run) for run in fixed["run"]]
    fixed["steps"] = [_json(steps) for steps in fixed["steps"]]
    columns = {name: pa.array(values, FIXED[name]) for name, values in fixed.items()}

    def across(attribute: str) -> Iterator[tuple[Any, list[Any]]]:
        mappings = list(map(attrgetter(attribute), rows))
        for key in names_in(mappings):
            yield key, [mapping.get(key) for mapping in mappings]

    columns |= {column("score", *key): pa.array(values, pa.float64()) for key, values in across("scores")}
    columns |= {column("measure", key): pa.array(values, pa.float64()) for key, values in across("measures")}
    columns |= {column("facet", key): _facet(values) for key, values in across("facets")}
    columns |= {column("picture", key): pa.array(values, pa.string()) for key, values in across("pictures")}
    columns |= {column("shapes", key): json_cells(values) for key, values in across("shapes")}
    columns |= {column("detail", key): pa.array(values, pa.string()) for key, values in across("details")}
    return Parsed(reports, list(runs), pa.table(columns))


def concatenated(tables: Sequence[pa.Table]) -> pa.Table:
    """One above the other. A column that is numbers in one and text in another is text."""
    kinds: dict[str, set[pa.DataType]] = defaultdict(set)
    for table in tables:
        for each in table.schema:
            kinds[each.name].add(each.type)
    if mixed := {name for name, each in kinds.items() if len(each) > 1}:
        tables = [
            pa.table({name: as_text(table[name]) if name in mixed else table[name] for name in table.column_names})
            for table in tables
        ]
    return pa.concat_tables(tables, promote_options="default")


def json_cells(values: Iterable[Sequence[Step] | Sequence[Shape] | None]) -> pa.Array:
    """A column of steps or shapes."""
    return pa.array(map(_json, values), pa.string())


def _json(values: Sequence[Any] | None) -> str | None:
    return msgspec.json.encode(values).decode() if values else None


def _facet(values: list[Any]) -> pa.Array:
    if set(map(type, values)) <= {int, float, type(None)}:
        return pa.array(values, pa.float64())
    texts = (SEVERAL.join(value) if isinstance(value, list | tuple) else value for value in values)
    return pa.array([None if text is None else str(text).strip() or None for text in texts], pa.string())
