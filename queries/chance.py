"""What a guess would score, and how much of the clean run's score above that another run keeps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.errors import EvalsightError
from ..data.interventions import ENTITY_KINDS
from ..data.options import option
from ..data.result import Column, interval
from ..stats.intervals import Z, ratio
from ..stats.means import fieller
from .interventions import TRUTH, treatments
from .scope import Scope
from .tallies import CELL
from .totals import FISHER

RETAINED_COLUMNS = (
    Column("retained", "Above-chance score kept", "rate"),
    interval("rate", "retained_low", "retained_high"),
)
RETAINED_DETAILS = (
    "The above-chance score kept is (accuracy − chance) / (clean accuracy − chance), with Fieller's interval; it is "
    "undefined unless the clean run beats chance. Chance is one over the number of options, or of distinct references "
    "where items list no options and a few references recur."
)
_MOST_CLASSES = 26


@dataclass(frozen=True)
class ChanceOptions:
    chance: float | None = option(None, "the accuracy of a guess, as a fraction (default: from the options)", "RATE")


def with_retained(scope: Scope, table: pd.DataFrame, chance: float | None) -> pd.DataFrame:
    """Add `chance` and the share of the clean run's above-chance score that is kept, to rows of `against_clean`."""
    if chance is not None and not 0 <= chance < 1:
        raise EvalsightError("--chance is a fraction from 0 to under 1, such as 0.25.")
    table = table.assign(chance=_chances(scope, table) if chance is None else chance)
    variance = ((table["high"] - table["low"]) / (2 * Z)) ** 2
    own = table[[*CELL, "items"]].assign(variance=variance).rename(columns={"run": "clean_run"})
    clean = table[["clean_run", "panel", "grp"]].merge(own.astype({"clean_run": float}), how="left")
    # Each interval is of all a run's items, and the ratio is of the shared ones.
    var_own = (variance * (table["items"] / table["shared"]).fillna(1)).to_numpy(float)
    var_clean = (clean["variance"] * (clean["items"] / table["shared"]).fillna(1)).to_numpy(float)
    var_change = (((table["difference_high"] - table["difference_low"]) / (2 * Z)) ** 2).to_numpy(float)
    bound = np.sqrt(var_own * var_clean)
    cov = np.where(table["test"] == FISHER, 0, np.clip((var_own + var_clean - var_change) / 2, -bound, bound))
    top, bottom = ((table[name] - table["chance"]).to_numpy(float) for name in ("own", "clean"))
    # Hiding the entity is asked of questions whose answer is yes, where no rate is that of chance.
    treated = treatments(scope.study)
    hidden = np.array([treated[run].kind in ENTITY_KINDS for run in table["run"]], bool)
    bottom = np.where((bottom > 0) & ~hidden, bottom, np.nan)
    low, high = fieller(top, bottom, var_own, var_clean, cov)
    return table.assign(retained=ratio(top, bottom), retained_low=low, retained_high=high)


def _chances(scope: Scope, table: pd.DataFrame) -> pd.Series:
    guesses = scope.study.derive(
        "guesses",
        f"""
        WITH classes AS (
            SELECT benchmark, count(DISTINCT lower(reference)) AS kinds
            FROM items JOIN questions USING (item)
            WHERE options IS NULL OR len(options) < 2
            GROUP BY benchmark
            HAVING kinds BETWEEN 2 AND {_MOST_CLASSES} AND count(reference) >= 5 * kinds
               AND count(*) FILTER (try_cast(reference AS DOUBLE) IS NOT NULL) < count(reference)
        )
        SELECT item, 1 / CASE WHEN len(options) > 1 THEN len(options)
                              WHEN {TRUTH} IS NOT NULL THEN 2
                              ELSE kinds END AS guess
        FROM items JOIN questions USING (item) LEFT JOIN classes USING (benchmark)
        """,
    )
    found = scope.sql(
        f"""
        SELECT run, panel, grp, if(count(guess) = count(*), round(avg(guess), 12), NULL) AS chance
        FROM grouped JOIN {guesses.name} USING (item)
        WHERE score IS NOT NULL
        GROUP BY ALL
        """
    )
    stated = np.array([scope.study.runs[run].totals.chance for run in table["run"]], float)
    chances = table[list(CELL)].merge(found, how="left")["chance"].astype(float)
    return chances.where(chances.notna(), stated)


def chance_notes(table: pd.DataFrame) -> list[str]:
    unknown = table["chance"].isna() & (table["n"] > 0)
    return ["Where chance is unknown, so is the above-chance score; --chance gives it."] * bool(unknown.any())
