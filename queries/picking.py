"""The items that a filter keeps, and their groups, as small tables that every query of one selection joins.

DuckDB joins such a table by position, since it knows the range of its keys. A subquery gets a slower hash join.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..data.study import Derived, Study
from .grouping import MISSING, Grouping

_NO_GROUPS = "SELECT NULL::INTEGER AS item, 0 AS code WHERE false"


def among(runs: Iterable[int]) -> str:
    """An SQL condition on `run`. Its range lets DuckDB pass over the rows of other runs unread."""
    if not (numbers := sorted(set(map(int, runs)))):
        return "false"
    span = f"run BETWEEN {numbers[0]} AND {numbers[-1]}"
    gapless = len(numbers) == numbers[-1] - numbers[0] + 1
    return span if gapless else f"{span} AND run IN ({', '.join(map(str, numbers))})"


def kept_items(
    study: Study, benchmarks: Sequence[str], where: Mapping[str, Sequence[str]], excluded: Sequence[int]
) -> Derived:
    """(item)"""
    query = "SELECT item FROM items WHERE list_contains($benchmarks::VARCHAR[], benchmark)"
    values: dict[str, Any] = {"benchmarks": benchmarks, "excluded": excluded}
    for i, (facet, kept) in enumerate(where.items()):
        query += f" AND item IN (SELECT item FROM facets WHERE facet = $facet_{i} AND list_contains($kept_{i}, value))"
        values |= {f"facet_{i}": facet, f"kept_{i}": kept}
    if excluded:
        query += " AND item NOT IN (SELECT unnest($excluded::INTEGER[]))"
    key = ("kept items", tuple(benchmarks), tuple((facet, *kept) for facet, kept in where.items()), tuple(excluded))
    return study.memo.get(key, lambda: study.table(query, **values))


def item_groups(study: Study, items: Derived, by: Grouping | None, within: Grouping | None) -> Derived:
    """(item, panel, grp)"""

    def create() -> Derived:
        by_query, by_values = by.sql("by") if by else (_NO_GROUPS, {})
        within_query, within_values = within.sql("within") if within else (_NO_GROUPS, {})
        query = f"""
            SELECT item,
                   coalesce(w.code, {MISSING if within else 0}) AS panel,
                   coalesce(b.code, {MISSING if by else 0}) AS grp
            FROM {items.name} LEFT JOIN ({within_query}) w USING (item) LEFT JOIN ({by_query}) b USING (item)"""
        return study.table(query, **by_values, **within_values)

    return study.memo.get(("item groups", items.name, by, within), create)


def as_grouped(table: Derived) -> str:
    """For `Scope.sql`: what `grouped` is to `outcomes`, for another table with the columns run and item.

    So a table can be joined to the outcomes once, and not at every change of a filter.
    """
    return f"(FROM {table.name} JOIN item_groups USING (item) WHERE run IN (SELECT unnest($runs::INTEGER[])))"
