"""Which fields are facets, what each item's values are, and which facet nests in which."""

import re
from dataclasses import dataclass

import msgspec
import numpy as np
import pyarrow as pa

from ...data.catalog import Facet
from ...data.wording import count
from ..arrow import Cells, codes, constant, first_rows, joint_codes, last_rows, mask, pc, present, take
from ..names import MAIN_FACETS
from ..rows import SEVERAL, family
from ..values import as_label, as_number, as_text, text_of
from .reports import Reports
from .stack import Stack

_MOST_VALUES = 500  # of a field of text
_MOST_NUMBERS = 24  # past this, a numeric facet is continuous


@dataclass(frozen=True)
class Facets:
    facets: list[Facet]  # the main one first
    tables: list[pa.Table]  # item, facet, value, number
    measures: dict[str, Cells]  # numeric fields that differ between runs, by row of the stack


def find_facets(stack: Stack, benchmark: str, reports: Reports) -> Facets:
    found = Facets([], [], {})
    single: dict[str, Cells] = {}
    for name, (cells, sure) in _candidates(stack).items():
        filled, numeric = present(cells), pa.types.is_floating(cells.type)
        values = take(cells, first_rows(stack.item, filled, stack.size))
        if (differing := mask(pc.not_equal(cells, values.take(stack.item)))).any():
            if not (sure or (filled & ~stack.is_response).any() or _revised_tags(stack, values, differing)):
                if numeric:
                    found.measures[name] = cells
                continue
            values = _commonest(stack, name, cells, reports)
        if described := _describe(benchmark, name, values, sure, numeric):
            found.facets.append(described[0])
            found.tables.append(described[1])
            if not described[0].multiple and not described[0].continuous:
                single[name] = values
    main = {name: place for place, name in enumerate(MAIN_FACETS)}
    found.facets.sort(key=lambda facet: (main.get(facet.name, len(main)), facet.continuous, facet.numeric))
    found.facets[:] = [msgspec.structs.replace(facet, parent=_parent(facet.name, single)) for facet in found.facets]
    return found


def _revised_tags(stack: Stack, values: Cells, differing: np.ndarray) -> bool:
    """Lists of tags on which all runs agree for nine items in ten. A single value that does may be an answer."""
    tags = pa.types.is_string(values.type) and mask(pc.match_substring(values, SEVERAL)).any()
    return bool(tags) and len(np.unique(stack.item[differing])) <= (stack.size - values.null_count) / 10


def _commonest(stack: Stack, name: str, cells: Cells, reports: Reports) -> Cells:
    """Files disagree on a facet, as when labels were revised. All runs get the value that most files give.

    Of those that tie, the first in the stack wins, which is the item table's.
    """
    choices = joint_codes([pa.array(stack.item), cells])
    voting = last_rows([pa.array(choices), pa.array(stack.piece)])  # a file's repeats have one vote
    votes = np.where(present(cells), np.bincount(choices[voting])[choices], 0)
    most = np.zeros(stack.size, np.int64)
    np.maximum.at(most, stack.item, votes)
    values = take(cells, first_rows(stack.item, (votes == most[stack.item]) & (votes > 0), stack.size))
    outvoted = mask(pc.not_equal(cells, values.take(stack.item)))
    for piece in np.unique(stack.piece[outvoted]):
        rows = np.flatnonzero(outvoted & (stack.piece == piece))
        own, used = (
            str(text_of(each.as_py())).replace(SEVERAL, ", ") for each in (cells[rows[0]], values[stack.item[rows[0]]])
        )
        reports.warn(
            stack.pieces[piece].part,
            f"Files disagree on {name!r} for {count(len(np.unique(stack.item[rows])), 'item')}: this one has {own!r} "
            f"where {used!r} is used. So that runs stay comparable, all use the commonest value, and figures by {name} "
            "may differ from this file's own summary.",
        )
    return values


def _candidates(stack: Stack) -> dict[str, tuple[Cells, bool]]:
    """By name: the column, and whether it is a facet whatever it holds."""
    names = stack.table.column_names
    candidates = {key[0]: (stack.table[name], True) for name, key in family(names, "facet")}
    for name, (key,) in family(names, "field"):
        if key in candidates:
            candidates[key] = (pc.coalesce(as_text(candidates[key][0]), as_text(stack.table[name])), True)
        else:
            candidates[key] = (stack.table[name], False)
    return candidates


def _describe(benchmark: str, name: str, values: Cells, sure: bool, numeric: bool) -> tuple[Facet, pa.Table] | None:
    lists = pc.split_pattern(as_text(values), SEVERAL)
    pairs = pa.table({"item": pc.list_parent_indices(lists), "value": as_label(pc.list_flatten(lists))}).drop_null()
    distinct = pc.unique(pairs["value"]).to_pylist()
    repeated = 1 < len(distinct) <= min(_MOST_VALUES, max(pairs.num_rows / 2, min(pairs.num_rows - 1, 8)))
    if not distinct or not (sure or repeated or (numeric and len(distinct) > 1)):
        return None
    multiple = pairs.num_rows > len(values) - values.null_count
    if multiple:
        pairs = pairs.group_by(["item", "value"], use_threads=False).aggregate([])
    continuous = numeric and (len(distinct) > _MOST_NUMBERS or not (repeated or sure))
    ordered = () if continuous else tuple(sorted(distinct, key=float if numeric else natural_order))
    numbers = as_number(pairs["value"]) if numeric else pa.nulls(pairs.num_rows, pa.float64())
    table = pairs.append_column("facet", constant(name, pairs.num_rows)).append_column("number", numbers)
    return Facet(benchmark, name, ordered, numeric, multiple), table


def natural_order(text: str) -> list[str | int]:
    """`level 2` before `level 10`."""
    return [int(piece) if index % 2 else piece for index, piece in enumerate(re.split(r"([0-9]{1,18})", text.lower()))]


def _parent(name: str, single: dict[str, Cells]) -> str | None:
    """The coarsest facet whose value follows from this one's, and that has two or more of its values in each."""
    if name not in single:
        return None
    child = single[name]
    children = codes(child)
    parents: dict[str, int] = {}
    for other, values in single.items():
        size = pc.count_distinct(values).as_py()
        nested = 1 < size <= children.max() and not values.null_count and not child.null_count
        if nested and joint_codes([child, values]).max() == children.max():
            one_each = first_rows(children, np.ones(len(children), bool), int(children.max()) + 1)
            if np.bincount(codes(values)[one_each]).min() > 1:
                parents[other] = size
    return min(parents, key=lambda other: parents[other], default=None)
