"""How a facet's values become groups: as they are, merged under new names, or binned."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from typing import Any

from ..data.catalog import Facet
from ..data.errors import EvalsightError, unknown
from ..data.study import Study

NO_VALUE = "(none)"
REST = "all other items"
MISSING = 2**31 - 1  # the code of items that have no value; it sorts last


@dataclass(frozen=True)
class Grouping:
    """Groups are numbered by their place in `labels`."""

    facet: str
    labels: tuple[str, ...]
    values: tuple[str, ...] = ()
    codes: tuple[int, ...] = ()  # the group of each value
    cuts: tuple[float, ...] | None = None
    multiple: bool = False  # an item can be in several groups
    only: int | None = None  # this group against all other items

    def label(self, code: int) -> str:
        if code == MISSING:
            return NO_VALUE
        return self.labels[code] if self.only is None else (self.labels[self.only], REST)[code]

    def sql(self, prefix: str) -> tuple[str, dict[str, Any]]:
        """A query for (item, code), and its parameters, whose names start with `prefix`."""
        if self.cuts is None:
            query = f"""
                SELECT DISTINCT item, code
                FROM facets
                JOIN (SELECT unnest(${prefix}_values) AS value, unnest(${prefix}_codes) AS code) USING (value)
                WHERE facet = ${prefix}_facet"""
        else:
            query = f"""
                SELECT DISTINCT item, len(list_filter(${prefix}_cuts::DOUBLE[], lambda cut: cut <= number)) AS code
                FROM facets
                WHERE facet = ${prefix}_facet AND number IS NOT NULL"""
        if self.only is not None:
            query = f"SELECT item, if(bool_or(code = ${prefix}_only), 0, 1) AS code FROM ({query}) GROUP BY item"
        values = {"values": list(self.values), "codes": list(self.codes), "cuts": list(self.cuts or ())}
        return query, {f"{prefix}_{k}": v for k, v in (values | {"facet": self.facet, "only": self.only}).items()}


def grouping(study: Study, facets: Sequence[Facet], merge: Sequence[str] = (), cuts: Sequence[float] = ()) -> Grouping:
    """`facets` is one facet, as each selected benchmark has it. A continuous one is cut at its quartiles by default."""
    name, multiple = facets[0].name, any(facet.multiple for facet in facets)
    if cuts or any(facet.continuous for facet in facets):
        if not all(facet.numeric for facet in facets):
            raise EvalsightError(f"'{name}' is not numeric, so it cannot be cut into bins.")
        if merge:
            raise EvalsightError(f"'{name}' is cut into bins, so it has no values to merge. Move the cuts instead.")
        edges = tuple(sorted(set(cuts))) or _quartiles(study, name, [facet.benchmark for facet in facets])
        return Grouping(name, _bin_labels(edges), cuts=edges, multiple=multiple)
    values = tuple(dict.fromkeys(value for facet in facets for value in facet.values))
    renamed = dict(split_pair(pair, values, f"value of {name}") for pair in merge)
    targets = [renamed.get(value, value) for value in values]
    labels = tuple(study.display.ordered(targets))
    return Grouping(name, labels, values, tuple(map(labels.index, targets)), multiple=multiple)


def split_pair(pair: str, names: Sequence[str], kind: str) -> tuple[str, str]:
    """NAME=TEXT, where either side may itself hold an equals sign."""
    name = max((name for name in names if pair.startswith(f"{name}=")), key=len, default=None)
    if name is not None:
        return name, pair[len(name) + 1 :]
    if "=" not in pair:
        raise EvalsightError(f"'{pair}' needs an equals sign after the {kind}.")
    raise unknown(kind, pair.partition("=")[0], names)


def _quartiles(study: Study, facet: str, benchmarks: list[str]) -> tuple[float, ...]:
    """Cuts at values that occur, or the same cuts in fewer digits: ties stay together and no bin is empty."""
    query = """
        WITH numbers AS (
            SELECT number FROM facets JOIN items USING (item)
            WHERE facet = $facet AND list_contains($benchmarks, benchmark)
        ), cuts AS (SELECT unnest(quantile_disc(number, [0.25, 0.5, 0.75])) AS cut FROM numbers)
        SELECT cut, max(number) AS below FROM cuts JOIN numbers ON number < cut GROUP BY cut ORDER BY cut"""
    cuts = study.memo.get(
        ("quartiles", facet, *benchmarks), lambda: study.sql(query, facet=facet, benchmarks=benchmarks)
    )
    return tuple(_shortest(*ends) for ends in cuts.to_numpy().tolist())


def _shortest(cut: float, below: float) -> float:
    """A number of three or more digits that parts the same values as `cut`, the next of which is `below`."""
    if cut.is_integer():
        return cut
    floors = (float(Context(digits, ROUND_FLOOR).create_decimal(repr(cut))) for digits in range(3, 18))
    return next(each for each in floors if each > below)


def _bin_labels(cuts: Sequence[float]) -> tuple[str, ...]:
    if not cuts:
        return ("all",)
    edges = [f"{cut:.10g}" for cut in cuts]
    return (f"under {edges[0]}", *(f"{a} to under {b}" for a, b in itertools.pairwise(edges)), f"{edges[-1]} or more")
