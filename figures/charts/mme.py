"""MME's two sums, or its subtasks."""

from ...data.mme import PARTS
from ...data.result import Result
from ...data.wording import UNDEFINED
from ..by_condition import model_rows
from ..forms import Chart, dot_intervals, grouped_bars, heat_map
from ..labels import names, panels
from ..look import Look


def sums(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look)
    rows = rows[rows["group"].isin(list(PARTS))].rename(columns={"score": "value"})
    headings = [f"{name} (of {most:,})" for name, most in zip(names(rows["group"], look), rows["most"], strict=True)]
    places = zip(panels(rows, look, ("benchmark",)), headings, strict=True)
    rows = rows.assign(panel=[" · ".join(filter(None, each)) for each in places])
    if rows["condition"].nunique() > 1 and 1 < rows["model"].nunique() <= 7:
        return grouped_bars(rows, look, "MME score", "number")
    texts = [f"{value:,.2f}" if value == value else UNDEFINED for value in rows["value"]]
    return dot_intervals(rows.assign(label=rows["run"], text=texts), look, "MME score", "number")


def subtasks(result: Result, look: Look) -> Chart:
    rows = model_rows(result, look).dropna(subset="accuracy").rename(columns={"score": "value"})
    rows = rows.assign(
        label=rows["run"],
        panel=panels(rows, look, ("benchmark",)),
        column=[name.replace("_", " ") for name in names(rows["group"], look)],
        column_panel=rows["part"],
        text=rows["value"].map("{:.0f}".format),
    )
    return heat_map(rows, look, "MME score", unit="number")


VIEWS = {"sums": sums, "subtasks": subtasks}
