"""The share of each run's replies at its greatest length; hollow where they are no pile."""

from ...data.result import Result
from ...data.wording import percent
from ..dots import dot_intervals
from ..look import Look
from ..pieces import Chart, explained
from ..run_rows import run_rows, unit_of


def dots(result: Result, look: Look) -> Chart:
    rows = run_rows(result, look)
    texts = [
        f"{percent(share)} at {limit:,}" if piled == "yes" else "no pile"
        for share, limit, piled in zip(rows["share"], rows["limit"], rows["piled"], strict=True)
    ]
    rows = rows.assign(label=rows["run"], value=rows["share"], text=texts, hollow=rows["piled"] == "no")
    chart = dot_intervals(rows, look, f"Replies at the greatest number of {unit_of(result)}")
    return explained(
        chart, *["Hollow points are runs whose replies do not pile up there."] * bool(rows["hollow"].any())
    )


VIEWS = {"dots": dots}
