"""Accuracy in bins of reply length."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..data.errors import EvalsightError
from ..data.options import option
from ..data.result import Column
from ..stats.binning import tied_bins
from .lengths import LengthOptions, Lengths
from .tallies import ACCURACY_COLUMNS, tallies

FEWEST_QUOTED = 10  # replies behind an accuracy that a finding quotes
_MOST_BINS = 500


@dataclass(frozen=True)
class CurveOptions(LengthOptions):
    bins: int = option(6, "bins of about equal size in each run; ties can leave fewer", "N")
    bin_width: int | None = option(None, "bins of this width instead", "N")


def curve_columns(lengths: Lengths) -> tuple[Column, ...]:
    span = Column("shortest", f"Length ({lengths.name})", "count", "longest")
    return (span, Column("length", "Median length", "count"), *ACCURACY_COLUMNS[:-1])


def bin_method(options: CurveOptions) -> str:
    if options.bin_width:
        return f"Replies are put in bins {options.bin_width:,} wide."
    return "Each run's replies are cut into bins of about equal size; replies of the same length stay together."


def length_curves(
    lengths: Lengths, options: CurveOptions, counts: pd.DataFrame, rows: str, keys: Sequence[str] = (), **values: Any
) -> pd.DataFrame:
    """The tallies of each run, further key and bin, with the bin's shortest, longest and median length.

    `counts` says how often each length occurs in `rows` for each run and key, by rising length.
    """
    binned, cell = _bins(lengths.counts, options), ["run", *keys, "bin"]
    cells = tallies(lengths.scope, cell, f"(FROM {rows} JOIN binned USING (run, length))", binned=binned, **values)
    counts = counts.merge(binned)
    spans = counts.groupby(cell)["length"].agg(shortest="min", longest="max").join(lower_medians(counts, cell))
    return cells.merge(spans.reset_index()).drop(columns="bin")


def lower_medians(counts: pd.DataFrame, keys: list[str]) -> pd.Series:
    sizes = counts.groupby(keys)["n"]
    return counts.loc[2 * sizes.cumsum() >= sizes.transform("sum")].groupby(keys)["length"].min()


def _bins(counts: pd.DataFrame, options: CurveOptions) -> pd.DataFrame:
    if not 2 <= options.bins <= _MOST_BINS:
        raise EvalsightError(f"--bins must be from 2 to {_MOST_BINS}.")
    if options.bin_width is not None and options.bin_width < 1:
        raise EvalsightError("--bin-width must be at least 1.")
    if options.bin_width:
        bins = counts["length"] // options.bin_width
        if (most := bins.groupby(counts["run"]).nunique().max()) > _MOST_BINS:
            raise EvalsightError(f"--bin-width {options.bin_width} makes {most:,} bins, and the limit is {_MOST_BINS}.")
    else:
        bins = counts.groupby("run")["n"].transform(lambda sizes: tied_bins(sizes, options.bins))
    return counts.loc[:, ["run", "length"]].assign(bin=np.asarray(bins, np.int64))
