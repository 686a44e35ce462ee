"""Accuracy as judged and once corrected; and each judge's sensitivity and specificity."""

import pandas as pd

from ...data.result import Result
from ...data.wording import hundredths
from ..dots import dot_intervals
from ..labels import in_display_order, names, panels, plotted
from ..look import Look
from ..pieces import Chart

_PLACE = ("benchmark", "within", "group")


def corrected(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look), look)
    rows = rows.assign(label=rows["run"], panel=panels(rows, look, _PLACE), hollow=False)
    judged = rows.assign(value=rows["judged"], low=None, high=None, hollow=True, text="")
    texts = [
        f"{hundredths(old)} → {hundredths(new)}" for old, new in zip(rows["judged"], rows["corrected"], strict=True)
    ]
    both = pd.concat([judged, rows.assign(value=rows["corrected"], text=texts)], ignore_index=True)
    return dot_intervals(both, look, "Accuracy as judged (hollow) and corrected")


def judges(result: Result, look: Look) -> Chart:
    rows = in_display_order(plotted(result, look, result.part("judges")), look)
    places = panels(rows, look, _PLACE)
    pieces = [
        rows.assign(
            panel=[
                " · ".join(filter(None, [*each, name])) for each in zip(places, names(rows["judge"], look), strict=True)
            ],
            value=rows[name],
            low=rows[f"{name}_low"],
            high=rows[f"{name}_high"],
        )
        for name in ("sensitivity", "specificity")
    ]
    both = pd.concat(pieces, ignore_index=True)
    return dot_intervals(
        both.assign(label=both["run"], text=both["value"].map(hundredths)), look, "Agreement with the labels"
    )


VIEWS = {"corrected": corrected, "judges": judges}
