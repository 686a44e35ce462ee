"""Where in the vision encoder do a picture's regions stop being distinct?"""

import math

import numpy as np
import pandas as pd

from ...data.catalog import Run
from ...data.options import NoOptions
from ...data.result import RUN_COLUMNS, Column, Result, Table, interval
from ...data.totals import BLOCKS, BY_LAYER, COMPACTNESS, EFFECTIVE_RANK, GAP, Series
from ...data.wording import count, listing
from ...stats.intervals import Z
from ..analysis import analysis
from ..needs import Need, benchmark_has
from ..scope import Scope
from ..total_counts import Stated, whole_run_notes

_LAYER = Column("layer", "Layer", "count")
_COLUMNS = (*RUN_COLUMNS, Column("measure", "Measure"), _LAYER, Column("value", "Mean", "number"), interval("number"))
_BLOCK_COLUMNS = (
    *RUN_COLUMNS,
    _LAYER,
    Column("block_a", "Block", "count"),
    Column("block_b", "With block", "count"),
    Column("value", "Cosine", "number"),
)
_METHOD = "Means over pictures, as the files give them; layer 0 is the embedding."
_DETAILS = (
    "Intra-block similarity is the mean cosine between the tokens of a block, and inter-block similarity that between "
    "the blocks' centroids. Compactness is the spatial variance of k-means clusters of tokens, so lower is tighter. "
    "Effective rank is the exponential of the entropy of the squared singular values."
)

BY_LAYERS = Need(
    "arrays by layer: block_similarity_data.npz, or means.npy with stds.npy",
    benchmark_has(lambda _, run: run.totals.named(*BY_LAYER)),
    totals=True,
)


@analysis("Token geometry by layer", NoOptions, BY_LAYERS)
def layers(scope: Scope, _: NoOptions) -> Result:
    scope.note_only([])
    found = [(run, series) for run in scope.runs for series in run.totals.named(*BY_LAYER)]
    curves = [_curve(*each) for each in found] or [pd.DataFrame(columns=["run", "measure", "layer", "value"])]
    blocks = [_blocks(run, series) for run in scope.runs for series in run.totals.named(BLOCKS)]
    table = scope.named(pd.concat(curves))
    extras = (
        {"blocks": Table("Similarity between blocks", scope.named(pd.concat(blocks)), _BLOCK_COLUMNS)} if blocks else {}
    )
    runs, sizes = len({run.run for run, _ in found}), {series.n for _, series in found if series.n}
    pictures = f"; similarities are over {listing(f'{size:,}' for size in sorted(sizes))} pictures" * bool(sizes)
    counts = Stated(runs, text=f"The files' figures for {count(runs, 'model')}{pictures}.")
    return Result(
        table,
        _COLUMNS,
        _finding(scope, table),
        _METHOD,
        counts,
        tuple(whole_run_notes(scope)),
        extras,
        intervals="Intervals are 1.96 standard errors.",
        details=_DETAILS,
    )


def _curve(run: Run, series: Series) -> pd.DataFrame:
    values, half = np.array(series.values), Z * np.array(series.errors or math.nan)
    about = {"run": run.run, "measure": series.name, "layer": np.arange(len(values))}
    return pd.DataFrame(
        about | {"value": values, "low": values - half, "high": values + half, "n": series.n or math.nan}
    )


def _blocks(run: Run, series: Series) -> pd.DataFrame:
    depth = len(run.totals.named(GAP)[0].values)
    side = math.isqrt(len(series.values) // depth)
    layer, a, b = np.indices((depth, side, side)).reshape(3, -1)
    return pd.DataFrame({"run": run.run, "layer": layer, "block_a": a, "block_b": b, "value": series.values})


def _finding(scope: Scope, table: pd.DataFrame) -> str:
    if table.empty:
        return "No selected run has figures by layer."
    first = table[table.groupby(["benchmark", "model", "condition"], sort=False).ngroup() == 0]
    curves = {name: rows.set_index("layer")["value"] for name, rows in first.groupby("measure")}
    clauses: list[str] = []
    if (gap := curves.get(GAP)) is not None:
        clauses.append(f"regions are most distinct at layer {gap.idxmin()}")
    if (spread := curves.get(COMPACTNESS)) is not None:
        clauses.append(f"clusters of tokens are tightest at layer {spread.idxmin()}")
    if (rank := curves.get(EFFECTIVE_RANK)) is not None:
        clauses.append(
            f"effective rank peaks at {rank.max():.0f} in layer {rank.idxmax()} and ends at {rank.iloc[-1]:.0f}"
        )
    return f"In {scope.study.display.name(first['model'].iloc[0])}, {listing(clauses)}."
