"""A table as a file gave it. Nested objects are flattened, so a column is named by a path of keys."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import pyarrow as pa

from ..arrow import Cells, names_in, pc
from ..values import as_text, text_of

Key = tuple[str, ...]

RECORD_KEY: Key = ("",)  # the column that holds the keys, where records are keyed by id

# Columns that say where a row stood, in a file of several tables.
SHEET: Key = ("sheet",)
SECTION: Key = ("section",)

# Past these, an object or list is content (log-probabilities, a transcript), and is kept as JSON text.
MOST_KEYS = 64
MOST_DEPTH = 4
MOST_MEMBERS = 32


@dataclass(frozen=True)
class Frame:
    """Every column is text, boolean, int64, float64 or a list of text. Text is never retyped."""

    columns: dict[Key, Cells] = field(default_factory=dict)
    size: int = 0
    problems: Sequence[str] = ()
    pictures: Mapping[str, bytes] = field(default_factory=dict)  # that were cells, by the names now in their place


def from_records(records: Sequence[Mapping[str, Any]], problems: Sequence[str] = ()) -> Frame:
    return Frame(dict(_object_columns((), records)), len(records), problems)


def _object_columns(key: Key, records: Sequence[Mapping[str, Any]]) -> Iterator[tuple[Key, Cells]]:
    for name in names_in(records):
        yield from _columns((*key, name), [record.get(name) for record in records])


def _columns(key: Key, values: list[Any]) -> Iterator[tuple[Key, Cells]]:
    kinds = _kinds(values)
    if dict in kinds and len(key) < MOST_DEPTH:
        objects = [value if type(value) is dict else {} for value in values]
        if len(names_in(objects)) <= MOST_KEYS:
            yield from _object_columns(key, objects)
            if kinds == {dict}:
                return
    yield key, typed(values, kinds)


def _kinds(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {type(None)}


def typed(values: list[Any], kinds: set[type] | None = None) -> Cells:
    """One column, of the narrowest type that holds every value unchanged. `kinds` are their types, if known."""
    kinds = kinds or _kinds(values)
    if kinds <= {str}:
        return pa.array(values, pa.string())
    if kinds == {bool}:
        return pa.array(values, pa.bool_())
    if kinds <= {int, float} and all(type(value) is not int or abs(value) < 2**53 for value in values):
        return pa.array(values, pa.int64() if kinds == {int} else pa.float64())
    if list in kinds and dict not in kinds:
        lists = [value if value is None or type(value) is list else [value] for value in values]
        if all(_is_short_and_flat(members) for members in lists if members):
            texts = [members and [text for text in map(text_of, members) if text is not None] for members in lists]
            return pa.array(texts, pa.list_(pa.string()))
    return pa.array(map(_any_text, values), pa.string())


def _is_short_and_flat(members: list[Any]) -> bool:
    kinds = set(map(type, members))
    return kinds == {str} or (len(members) <= MOST_MEMBERS and not kinds & {list, dict})


def _any_text(value: Any) -> str | None:
    return msgspec.json.encode(value, enc_hook=str).decode() if isinstance(value, list | dict) else text_of(value)


def from_arrow(table: pa.Table) -> Frame:
    named = zip(table.column_names, table.columns, strict=True)
    return Frame({key: flat for name, cells in named for key, flat in _flattened((name,), cells)}, table.num_rows)


def _flattened(key: Key, cells: Cells) -> Iterator[tuple[Key, Cells]]:
    kind = cells.type
    if pa.types.is_struct(kind):
        for index, member in enumerate(kind):
            yield from _flattened((*key, member.name), pc.struct_field(cells, index))
    elif pa.types.is_dictionary(kind):
        yield from _flattened(key, cells.cast(kind.value_type))
    elif pa.types.is_boolean(kind) or (kind == pa.list_(pa.string()) and not pc.list_flatten(cells).null_count):
        yield key, cells
    elif pa.types.is_floating(kind):
        # Through text, so that a float32 0.1 is 0.1.
        yield key, cells if kind == pa.float64() else cells.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_signed_integer(kind):
        yield key, cells.cast(pa.int64())
    elif pa.types.is_nested(kind):
        yield from _columns(key, cells.to_pylist(maps_as_pydicts="lossy"))
    elif not (pa.types.is_binary(kind) or pa.types.is_large_binary(kind)):
        yield key, as_text(cells)
