"""Where in a JSON document the records are: people nest them under keys, group them, and put totals beside them."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ...data.wording import count, listing
from .. import names
from ..names import normal
from .frame import RECORD_KEY, SECTION

Record = dict[str, Any]
Records = list[Record]

_MOST_DEPTH = 4  # keys above the records
_SAMPLED = 50  # records, to tell what a table holds
_WHOLE = ("results", "samples", "predictions", "outputs", "responses", "records", "rows", "items", "data", "details")
_SETTINGS = ("config", "configs", "args", "arguments", "settings", "params", "higher_is_better")
_OUTCOMES = ({"correct", "incorrect"}, {"correct", "wrong"}, {"right", "wrong"})
_REPLIES, _SCORES = frozenset(names.ROLES["reply"]), frozenset(names.SCORES)
_ITEMS = frozenset((*names.ROLES["item"], *names.ROLES["question"], *names.ROLES["reference"]))
_OTHER, _DESCRIBES, _ANSWERS = range(3)


@dataclass(frozen=True, eq=False)
class _Table:
    path: tuple[str, ...]
    records: Records
    fields: frozenset[str]  # the usual names among them
    kind: int
    strays: int = 0  # entries among the records that are no objects, such as a null for a call that failed

    @functools.cached_property
    def texts(self) -> set[str]:
        return set(map(repr, self.records))


def records_in(document: Any) -> tuple[Records, list[str]]:
    """Of a document's tables, that which is most like results, with the others like it; and the problems met."""
    if isinstance(document, list):
        records, strays = _objects(document)
        return records, _left_out(strays) if records else []
    if not (tables := list(_tables(document, ()))):
        return [], []
    lead = max(tables, key=lambda table: (table.kind, _is_whole(table), len(table.records)))
    if not lead.kind:
        return lead.records, _left_out(lead.strays)
    others = [table for table in tables if table is not lead and table.kind == lead.kind]
    # A list such as `failures` may only repeat some of the records.
    others = [table for table in others if not _is_excerpt(table, lead)]
    alike = {table for table in others if _is_sibling(table, lead)}
    unread = [repr(".".join(table.path)) for table in others if table not in alike]
    problem = f"only the records under {'.'.join(lead.path)!r} were read, not those under {listing(unread)}"
    problems = [f"{problem}; save those as a file of their own"] if unread else []
    chosen = [table for table in tables if table is lead or table in alike]
    return _labelled(chosen), problems + _left_out(sum(table.strays for table in chosen))


def _left_out(strays: int) -> list[str]:
    return [f"{count(strays, 'entry', 'entries')} among the records left out, not being objects"] if strays else []


def _fields(records: Sequence[Record]) -> frozenset[str]:
    return names.KNOWN.intersection(map(normal, set().union(*records[:_SAMPLED])))


def _kind(records: Sequence[Record]) -> int:
    """A count such as "correct": 8 is no verdict, and an object under `output` may be anything."""
    pairs = [(normal(name), value) for record in records[:_SAMPLED] for name, value in record.items()]
    fields = {name for name, _ in pairs}
    if any(name in _REPLIES and not isinstance(value, dict) for name, value in pairs):
        return _ANSWERS
    judged = any(name in _SCORES and isinstance(value, bool) for name, value in pairs)
    if judged or (fields & _SCORES and fields & _ITEMS and fields.isdisjoint(names.TOTALS)):
        return _ANSWERS
    return _DESCRIBES if fields & _ITEMS else _OTHER


def _table(path: tuple[str, ...], records: Records, strays: int = 0) -> _Table:
    return _Table(path, records, _fields(records), _kind(records), strays)


def _objects(members: list[Any]) -> tuple[Records, int]:
    """Of a list, which may hold them in batches; and how many of its entries are something else."""
    if set(map(type, members)) == {dict}:
        return members, 0
    entries = [entry for each in members for entry in (each if isinstance(each, list) else [each])]
    records = [each for each in entries if isinstance(each, dict)]
    return records, len(entries) - len(records)


def _tables(value: Any, path: tuple[str, ...]) -> Iterator[_Table]:
    if isinstance(value, list):
        records, strays = _objects(value)
        if records:
            yield _table(path, records, strays)
    elif isinstance(value, dict) and value:
        if records := _by_column(value):
            yield _table(path, records)
            return
        objects = {key: each for key, each in value.items() if isinstance(each, dict)}
        uses = Counter(name for each in itertools.islice(objects.values(), _SAMPLED) for name in each)
        if max(uses.values(), default=0) <= min(len(objects), _SAMPLED) / 2:  # as unlike as `config` and `metrics`
            objects = {}
        strays = sum(each is None or any(map(str.isdigit, key)) for key, each in value.items() if key not in objects)
        keyed = _table(path, [{RECORD_KEY[0]: key} | each for key, each in objects.items()], strays)
        # Beside the records may stand a total or two; but a `config` that names a prompt is no record.
        if keyed.kind and len(objects) > len(value) / 2 and not any(normal(key) in _WHOLE for key in objects):
            inner = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            if not inner:
                yield keyed
                return
        if len(path) < _MOST_DEPTH:
            for key, each in value.items():
                yield from () if normal(key) in _SETTINGS else _tables(each, (*path, key))
        if objects and (normal(path[-1]) in _WHOLE if path else len(objects) == len(value)):
            yield _Table(path, keyed.records, keyed.fields, _OTHER)
        elif not path and _is_numbered(value):
            yield _table(path, [{RECORD_KEY[0]: key, "value": each} for key, each in value.items()])


def _is_numbered(value: Record) -> bool:
    """An object of one value for each id. Nothing says what the values are, but the user can."""
    return len(value) > 4 and all(any(map(str.isdigit, key)) and type(value[key]) is not dict for key in value)


def _by_column(value: Record) -> Records:
    """As pandas writes a table: a list or an object for each column, or `columns` beside `data`."""
    header, rows = value.get("columns"), value.get("data")
    if isinstance(header, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        records, index = [dict(zip(map(str, header), row, strict=False)) for row in rows], value.get("index")
        if isinstance(index, list) and len(index) == len(rows) and all(isinstance(key, str) for key in index):
            return [{RECORD_KEY[0]: key} | record for key, record in zip(index, records, strict=True)]
        return records
    if len(value) > 200 or len({normal(name) for name in value} & names.KNOWN) < 2:
        return []
    first, *others = columns = list(value.values())
    if all(isinstance(each, list) and len(each) == len(first) for each in columns):
        if all(isinstance(cell, dict) for each in columns for cell in each):
            return []
        return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(first, dict) and all(isinstance(each, dict) and each.keys() == first.keys() for each in others):
        rows = [] if _fields([first]) else first
        return [{RECORD_KEY[0]: key} | {name: each[key] for name, each in value.items()} for key in rows]
    return []


def _is_whole(table: _Table) -> bool:
    return not table.path or normal(table.path[-1]) in _WHOLE


def _is_excerpt(table: _Table, whole: _Table) -> bool:
    return len(table.records) < len(whole.records) and table.texts <= whole.texts


def _is_sibling(table: _Table, lead: _Table) -> bool:
    """Groups stand side by side, and have the same fields. Nothing is a sibling of the one list named `results`."""
    differing = [index for index, pair in enumerate(zip(table.path, lead.path, strict=False)) if pair[0] != pair[1]]
    if len(table.path) != len(lead.path) or (_is_whole(lead) and differing[-1] == len(lead.path) - 1):
        return False
    return len(table.fields & lead.fields) > len(table.fields | lead.fields) / 2


def _labelled(tables: Sequence[_Table]) -> Records:
    """With the keys that tell the tables apart as fields. Lists named `correct` and `incorrect` give the verdict."""
    levels = [level for level in zip(*(table.path for table in tables), strict=True) if len(set(level)) > 1]
    if not levels:
        return tables[0].records
    sizes = [len(table.records) for table in tables]
    if len(levels) == 1 and len(tables) > 4 * max(sizes) and tables[0].fields.isdisjoint(names.ROLES["item"]):
        # Many short lists with no ids of their own: each key is an item's id.
        keyed = zip(levels[0], tables, strict=True)
        return [{RECORD_KEY[0]: key} | each for key, table in keyed for each in _numbered(table.records)]
    sections = (SECTION[0] if number == 1 else f"{SECTION[0]} {number}" for number in itertools.count(1))
    fields = ["correct" if set(map(normal, level)) in _OUTCOMES else next(sections) for level in levels]
    return [
        {name: level[index] for name, level in zip(fields, levels, strict=True)} | record
        for index, table in enumerate(tables)
        for record in table.records
    ]


def _numbered(responses: Records) -> Records:
    """Responses to one item are its repeats, unless they are by other models or to other questions."""
    telling = {*names.ROLES["model"], *names.ROLES["question"], *names.ROLES["item"], *names.ROLES["repeat"]}
    labels = {repr([value for name, value in each.items() if normal(name) in telling]) for each in responses}
    if len(labels) > 1 or len(responses) < 2:
        return responses
    return [{"repeat": number} | each for number, each in enumerate(responses, 1)]


def is_response(value: Any) -> bool:
    """Whether a whole document is one item's response, and not the settings or totals of a run."""
    if not isinstance(value, dict) or not (fields := _fields([value])).isdisjoint(names.TOTALS):
        return False
    return _kind([value]) == _ANSWERS and bool(fields & _ITEMS) and bool(fields & {*_REPLIES, *names.VERDICTS})


def one_per_response(records: Records) -> Records:
    """An item that holds a list of its responses, by several models or to several questions, as a record for each."""
    if not records or _fields(records) & _SCORES:
        return records

    def is_responses(value: Any) -> bool:
        if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
            return False
        fields = _fields(value)
        return bool(fields & _REPLIES and fields & {*_SCORES, *names.ROLES["model"]})

    holders = {name for record in records[:_SAMPLED] for name, value in record.items() if is_responses(value)}
    if len(holders) != 1 or (_fields(records) - {normal(holder := holders.pop())}) & _REPLIES:
        return records
    rows: Records = []
    for record in records:
        members = record.get(holder)
        shared = {name: value for name, value in record.items() if name != holder}
        responses = [each for each in members if isinstance(each, dict)] if isinstance(members, list) else []
        rows += [shared | each for each in _numbered(responses)]
    return rows
