"""MME's two sums, or its subtasks."""

from ...data.mme import PARTS
from ...data.result import Result
from ..by_condition import model_rows
from ..dots import dot_intervals
from ..forms import grouped_bars
from ..heat import heat_map
from ..labels import names, panels
from ..look import MOST_SERIES, Look
from ..pieces import Chart
from ..tables import fixed


def sums(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    rows = rows[rows["group"].isin(list(PARTS))].rename(columns={"score": "value"})
    headings = [f"{name} (of {most:,})" for name, most in zip(names(rows["group"], look), rows["most"], strict=True)]
    places = zip(panels(rows, look, ("benchmark",)), headings, strict=True)
    rows = rows.assign(panel=[" · ".join(filter(None, each)) for each in places])
    if rows["condition"].nunique() > 1 and 1 < rows["model"].nunique() <= MOST_SERIES:
        return grouped_bars(rows, look, "MME score", "number")
    return dot_intervals(rows.assign(label=rows["run"], text=rows["value"].map(fixed)), look, "MME score", "number")


def subtasks(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).dropna(subset="accuracy").rename(columns={"score": "value"})
    rows = rows.assign(
        label=rows["run"],
        panel=panels(rows, look, ("benchmark",)),
        column=[name.replace("_", " ") for name in names(rows["group"], look)],
        column_panel=rows["part"],
        text=[fixed(each, 0) for each in rows["value"]],
    )
    return heat_map(rows, look, "MME score", unit="number")


VIEWS = {"sums": sums, "subtasks": subtasks}
