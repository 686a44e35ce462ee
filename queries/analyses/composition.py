"""What is the data set made of?"""

import dataclasses

from ...data.options import NoOptions
from ...data.result import Column, Result
from ...data.wording import count, percent
from ..analysis import analysis
from ..needs import FACETS
from ..scope import Scope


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
    finding = "No item is in this selection."
    if len(table):
        first = table[table["benchmark"] == table["benchmark"].iloc[0]]
        largest = first.sort_values("items", ascending=False, kind="stable").iloc[0]
        name = scope.study.display.name
        sizes = f"the largest group is {name(largest['group'])} ({percent(largest['share'])})"
        if (equal := (first["items"] == largest["items"]).sum()) > 1:
            who = "each group holds" if equal == len(first) else f"the {equal:,} largest groups each hold"
            sizes = f"{who} {percent(largest['share'])}"
        finding = (
            f"{name(largest['benchmark'])} has {count(largest['items'] / largest['share'], 'item')} here, with "
            f"{count(first['group'].nunique(), 'value')} of {scope.by.facet}; {sizes}."
        )
    several = (f"An item can have several values of {scope.by.facet}, so shares add up to more than 100%.",)
    return Result(
        table,
        (*scope.columns(), Column("items", "Items", "count"), Column("share", "Share", "rate")),
        finding,
        "Counts the selected items that at least one run of the benchmark answered.",
        scope.counts(),
        several if scope.by.multiple else (),
    )
