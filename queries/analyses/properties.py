"""Do two groups of items differ in some numeric property, which might explain a gap between them?"""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.errors import unknown
from ...data.options import option
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Counts, Result
from ...data.study import Study
from ...data.wording import count
from ...stats.intervals import ALPHA
from ...stats.mann_whitney import dominance
from ..analysis import analysis
from ..group_tests import corrected, correction_method, grouping_notes
from ..needs import Need
from ..places import group_in_words, place_of
from ..reviews.counts import plus_reviews
from ..scope import Scope
from ..sentences import deciding_p
from ..two_groups import BETWEEN, dividing_facets, two_groups

_FIELDS = [
    *("benchmark", "panel", "property", "group_a", "group_b", "n_a", "n_b", "missing"),
    *("median_a", "median_b", "mean_a", "mean_b", "u", "delta", "low", "high", "test", "p"),
]


def _has_properties(study: Study, benchmark: str) -> bool:
    facets = list(study.facets(benchmark).values())
    return any(facet.numeric and facet is not by for by in dividing_facets(facets)[:1] for facet in facets)


PROPERTIES = Need(
    "a category and a number for each item: a numeric column in the results or the item table, or a lexical CSV",
    _has_properties,
)


@dataclass(frozen=True)
class Options:
    between: tuple[str, ...] = option((), BETWEEN, "GROUP")
    property: tuple[str, ...] = option((), "only this numeric facet", "FACET")


@dataclass(frozen=True)
class _Items(Counts):
    def __str__(self) -> str:
        excluded = f"; {count(self.excluded, 'item')} excluded by review" * bool(self.excluded)
        return f"{count(self.items, 'item')} in the two groups{excluded}."


@analysis("Item properties of two groups", Options, PROPERTIES)
def properties(scope: Scope, options: Options) -> Result:
    grouped, a, b = two_groups(scope, options.between)
    assert grouped.by is not None
    scope.note_only(())
    names = _properties(grouped, options)
    labels = (grouped.by.label(a), grouped.by.label(b))
    members = "(FROM picked_items JOIN item_groups USING (item) WHERE grp IN ($a, $b))"
    sizes = grouped.sql(f"SELECT benchmark, panel, count(*) AS n FROM {members} GROUP BY ALL ORDER BY ALL", a=a, b=b)
    values = grouped.sql(
        f"""
        SELECT benchmark, panel,
               list_position($names::VARCHAR[], facet) - 1 AS property, cluster, grp = $a AS first, avg(number) AS value
        FROM {members} JOIN facets USING (item)
        WHERE list_contains($names::VARCHAR[], facet) AND number IS NOT NULL
        GROUP BY benchmark, panel, facet, item, cluster, grp
        """,
        a=a,
        b=b,
        names=names,
    )
    size = {(benchmark, panel): n for benchmark, panel, n in sizes.to_numpy()}
    rows = [
        (benchmark, panel, names[place], *labels, *_compare(own, size[benchmark, panel]))
        for _, own in values.groupby(["benchmark", "panel", "property"])
        for benchmark, panel, place in own[["benchmark", "panel", "property"]].head(1).to_numpy()
    ]
    table = corrected(grouped.named(pd.DataFrame(rows, columns=_FIELDS)), ["benchmark"], scope.selection.correction)
    first, second = (group_in_words(scope, grouped.by.facet, label) for label in labels)
    columns = (
        RUN_COLUMNS[0],
        *(column for column in grouped.columns() if column.name == "within"),
        Column("property", "Property", "name"),
        Column("median_a", f"Median, {first}", "number"),
        Column("median_b", f"Median, {second}", "number"),
        Column("n_a", f"n, {first}", "count"),
        Column("n_b", f"n, {second}", "count"),
        Column("missing", "No value", "count"),
        Column("delta", "Cliff's δ", "number"),
        Column("low", "95% interval", "number", "high"),
        *P_COLUMNS,
    )
    correction = correction_method(table, "each benchmark's rows", scope.selection.correction)
    return Result(
        table,
        columns,
        _finding(grouped, table, first, second),
        f"Cliff's δ is above 0 if values tend to be larger in {first} (Mann-Whitney test). {correction}",
        _Items(items=int(sizes["n"].sum()), excluded=plus_reviews(grouped, Counts()).excluded),
        tuple(grouping_notes(grouped)),
        intervals="Intervals are Cliff's, 95% and uncorrected.",
        details="Tests are two-sided; where items share a picture, the ranks get a cluster-robust test.",
    )


def _properties(scope: Scope, options: Options) -> list[str]:
    dividing = (scope.selection.by, scope.selection.within)
    facets = (facet for facet in scope.study.catalog.facets if facet.benchmark in scope.benchmarks)
    names = list(dict.fromkeys(facet.name for facet in facets if facet.numeric and facet.name not in dividing))
    for name in options.property:
        if name not in names:
            raise unknown("numeric facet", name, names)
    return list(dict.fromkeys(options.property)) or names


def _compare(rows: pd.DataFrame, items: int) -> tuple[Any, ...]:
    a, b = rows.loc[rows["first"], "value"], rows.loc[~rows["first"], "value"]
    found = dominance(rows["value"], rows["first"], rows["cluster"])
    return (
        *(len(a), len(b), items - len(rows), a.median(), b.median(), a.mean(), b.mean()),
        *(found.u, found.delta, found.low, found.high, found.test.name, found.test.p),
    )


def _finding(scope: Scope, table: pd.DataFrame, first: str, second: str) -> str:
    tested = table.dropna(subset="p")
    if tested.empty:
        return f"Nothing can be tested: that needs a number that varies, for items of both {first} and {second}."
    found = tested[tested["p_adjusted"] < ALPHA]
    row = (found if len(found) else tested).sort_values("delta", key=abs, kind="stable").iloc[-1]
    name = scope.study.display.name
    span = f", 95% interval {row['low']:z.2f} to {row['high']:z.2f}" if pd.notna(row["low"]) else ""
    effect = f"Cliff's δ {row['delta']:z.2f}{span}".replace("-", "−")
    where = first + place_of(scope, row)
    largest = (
        f"{name(row['property'])} tends to be {'higher' if row['delta'] > 0 else 'lower'} in {where} "
        f"({effect}; {deciding_p(scope, row)})"
    )
    if found.empty:
        widest = f" The widest difference: {largest}." * bool(row["delta"])
        return f"No property differs significantly between {first} and {second}.{widest}"
    if len(tested) == 1:
        return f"Between {first} and {second}, {largest}."
    if scope.within or len(scope.benchmarks) > 1:
        share = f"{len(found):,} of {count(len(tested), 'test')} {'is' if len(found) == 1 else 'are'} significant"
        return f"Between {first} and {second}, {share}. The widest significant difference: {largest}."
    verb = "differs" if len(found) == 1 else "differ"
    share = f"{len(found):,} of {count(len(tested), 'property', 'properties')}"
    return f"Between {first} and {second}, {share} {verb} significantly. The widest of those: {largest}."
