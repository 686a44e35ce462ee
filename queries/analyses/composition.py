"""What is the data set made of?"""

import dataclasses

import pandas as pd

from ...data.options import NoOptions
from ...data.result import Column, Result
from ...data.wording import count, percent
from ..analysis import analysis
from ..grouping import NO_VALUE
from ..needs import FACETS
from ..scope import Scope
from ..sentences import group_name


@analysis("Items by group", NoOptions, dataclasses.replace(FACETS, totals=False), grouped=True)
def composition(scope: Scope, _: NoOptions) -> Result:
    assert scope.by is not None
    cells = scope.sql(
        """
        WITH sizes AS (SELECT benchmark, count(*) AS total FROM picked_items GROUP BY benchmark)
        SELECT benchmark, panel, grp, count(*) AS items, count(*) / any_value(total) AS share
        FROM item_groups JOIN picked_items USING (item) JOIN sizes USING (benchmark)
        GROUP BY ALL
        ORDER BY benchmark, panel, grp
        """
    )
    table = scope.named(cells)
    several = (f"An item can have several values of {scope.by.facet}, so shares add up to more than 100%.",)
    return Result(
        table,
        (*scope.columns(), Column("items", "Items", "count"), Column("share", "Share", "rate")),
        _finding(scope, table),
        "Counts the selected items that at least one run of the benchmark answered.",
        scope.counts(),
        several if scope.by.multiple else (),
    )


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No item is in this selection."
    first, facet, name = (
        table[table["benchmark"] == table["benchmark"].iloc[0]],
        scope.selection.by,
        scope.study.display.name,
    )
    row = first.iloc[0]
    size = f"{name(row['benchmark'])} has {count(row['items'] / row['share'], 'item')} here"
    if (groups := first[first["group"] != NO_VALUE]).empty:
        return f"{size}, none with a value of {facet}."
    largest = groups.sort_values("items", ascending=False, kind="stable").iloc[0]
    within = f" within {name(largest['within'])}" if groups["group"].duplicated().any() else ""
    sizes = f"the largest group is {group_name(scope, facet, largest['group'])}{within} ({percent(largest['share'])})"
    if (equal := (groups["items"] == largest["items"]).sum()) > 1:
        who = "each group holds" if equal == len(groups) else f"the {equal:,} largest groups each hold"
        sizes = f"{who} {percent(largest['share'])}"
    return f"{size}, with {count(groups['group'].nunique(), 'value')} of {facet}; {sizes}."
