"""Token geometry against the layer, and the similarity between blocks at a few layers."""

from collections.abc import Callable

import altair as alt
import numpy as np

from ...data.errors import EvalsightError
from ...data.result import Result, Table
from ...data.totals import COMPACTNESS, EFFECTIVE_RANK, GAP, INTER, INTRA
from ...data.wording import listing
from ..by_condition import model_rows
from ..curves import lines
from ..fonts import wrap
from ..labels import panels
from ..look import PALETTE, Look
from ..pieces import Chart
from ..slots import quoted, values

MEASURES = {"similarity": (INTRA, INTER), "gap": (GAP,), "compactness": (COMPACTNESS,), "rank": (EFFECTIVE_RANK,)}
_LAYERS_SHOWN = (1, 7, 11, 15, 19, 23, 24)  # the paper's; in proportion for another depth


def _curves(view: str, title: str) -> Callable[[Result, Look], Chart]:
    def draw(result: Result, look: Look) -> Chart:
        rows = model_rows(result, look).drop(columns="n").rename(columns={"layer": "x"})
        rows = rows[rows["measure"].isin(MEASURES[view])]
        if rows.empty:
            held = [name for name, each in MEASURES.items() if result.table["measure"].isin(each).any()]
            raise EvalsightError(f"These files hold no {MEASURES[view][0]}. Views with data: {listing(held)}.")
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
    shown = table.frame[table.frame["layer"].isin((np.array(_LAYERS_SHOWN) * depth / _LAYERS_SHOWN[-1]).round())]
    rows = model_rows(result, look, Table(table.title, shown, table.columns))
    headings = panels(rows, look, ("benchmark", "model", "condition"))
    rows = rows.assign(panel=headings)[["panel", "layer", "block_a", "block_b", "value", "tip"]]
    gap, across = look.em(0.5), rows["layer"].nunique()
    named = list(dict.fromkeys(headings))
    lines = [wrap(name, max(0.2 * look.ems, 7), 4, look.serif) for name in named]
    margin = look.span(line for each in lines for line in each) + look.em(1.2)
    side = min((look.width - margin - gap * (across - 1)) / across, look.em(14))
    legend = alt.Legend(title="Cosine between block centroids", gradientLength=look.em(14), tickCount=4)
    shades = alt.Scale(scheme="greys" if look.greyscale else "blues")
    squares = alt.Chart(width=side, height=side).mark_rect()
    squares = squares.encode(
        x=alt.X("block_b:O", axis=None),
        y=alt.Y("block_a:O", axis=None),
        color=alt.Color("value:Q", scale=shades, legend=legend),
        tooltip="tip:N",
    )
    layer = alt.Column("layer:O", header=alt.Header(title="Layer", titlePadding=look.em(0.2)))
    label = f"{quoted(lines)}[indexof({quoted(named)}, datum.value)]"
    header = alt.Header(title=None, labelExpr=label, labelAngle=0, labelAlign="left", labelLineHeight=look.em(1.1))
    row = alt.Row("panel:N", sort=None, header=header)
    return squares.facet(row=row, column=layer, data=values(rows), spacing=gap)


def first(result: Result, look: Look) -> Chart:
    """The first kind of curve that the files hold."""
    held = (name for name, each in MEASURES.items() if result.table["measure"].isin(each).any())
    return VIEWS[next(held, "similarity")](result, look)


VIEWS: dict[str, Callable[[Result, Look], Chart]] = {
    "curves": first,
    "similarity": _curves("similarity", "Mean cosine similarity"),
    "gap": _curves("gap", "Inter-block minus intra-block similarity"),
    "compactness": _curves("compactness", "Spatial variance of token clusters"),
    "rank": _curves("rank", "Effective rank"),
    "blocks": blocks,
}
