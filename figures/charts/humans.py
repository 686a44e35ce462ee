"""Each model's correlation with people's accuracy, beside one person's and the noise ceiling."""

import dataclasses

from ...data.result import Result
from ..beside_people import beside_people
from ..look import Look
from ..pieces import Chart


def pearson(result: Result, look: Look) -> Chart:
    references = {
        "One person against the rest": ("person_r", "person_low", "person_high"),
        "Noise ceiling": ("ceiling",),
    }
    return beside_people(result, look, "r", "Correlation with people's accuracy (Pearson r)", references)


def spearman(result: Result, look: Look) -> Chart:
    table = result.table.assign(low=result.table["spearman_low"], high=result.table["spearman_high"])
    shown = tuple(column for column in result.columns if column.name not in ("r", "low"))
    ranked = dataclasses.replace(result, table=table, columns=shown)
    return beside_people(ranked, look, "spearman", "Correlation with people's accuracy (Spearman ρ)", {})


VIEWS = {"pearson": pearson, "spearman": spearman}
