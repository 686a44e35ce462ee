"""Token geometry against the layer, and the similarity between blocks at a few layers."""

from collections.abc import Callable

import numpy as np

from ...data.errors import EvalsightError
from ...data.result import Result, Table
from ...data.totals import COMPACTNESS, EFFECTIVE_RANK, GAP, INTER, INTRA
from ..by_condition import model_rows
from ..curves import lines
from ..forms import Chart, heat_map
from ..labels import panels
from ..look import PALETTE, Look

MEASURES = {"similarity": (INTRA, INTER), "gap": (GAP,), "compactness": (COMPACTNESS,), "rank": (EFFECTIVE_RANK,)}
_LAYERS_SHOWN = 5


def _curves(view: str, title: str) -> Callable[[Result, Look], Chart]:
    def draw(result: Result, look: Look) -> Chart:
        rows = model_rows(result, look).drop(columns="n").rename(columns={"layer": "x"})
        rows = rows[rows["measure"].isin(MEASURES[view])]
        if rows.empty:
            raise EvalsightError(f"These files hold no {MEASURES[view][0]}.")
        if view != "similarity":
            rows = rows.assign(panel=panels(rows, look, ("benchmark", "condition")))
            return lines(rows, look, title, "Layer", "number")
        rows = rows.assign(series=rows["measure"], colour=rows["measure"].map({INTRA: PALETTE[0], INTER: PALETTE[5]}))
        rows = rows.assign(panel=panels(rows, look, ("benchmark", "model", "condition")))
        return lines(rows, look, title, "Layer", "number")

    return draw


def blocks(result: Result, look: Look) -> Chart:
    if "blocks" not in result.extras:
        raise EvalsightError("These files hold no avg_block_matrices.")
    table = result.extras["blocks"]
    depth = table.frame["layer"].max()
    shown = table.frame[table.frame["layer"].isin(np.linspace(min(depth, 1), depth, _LAYERS_SHOWN).round())]
    rows = model_rows(result, look, Table(table.title, shown, table.columns))
    rows = rows.assign(
        label=rows["block_a"].astype(str),
        panel=panels(rows, look, ("benchmark", "model", "condition")),
        column=rows["block_b"].astype(str),
        column_panel="layer " + rows["layer"].astype(str),
        text=rows["value"].map("{:.2f}".format),
    )
    return heat_map(rows, look, "Cosine between block centroids", unit="number")


VIEWS = {
    "similarity": _curves("similarity", "Mean cosine similarity"),
    "gap": _curves("gap", "Inter-block minus intra-block similarity"),
    "compactness": _curves("compactness", "Spatial variance of token clusters"),
    "rank": _curves("rank", "Effective rank"),
    "blocks": blocks,
}
