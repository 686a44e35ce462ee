"""Each model's error consistency with a person, beside that of two people."""

from ...data.result import Result
from ..beside_people import beside_people
from ..look import Look
from ..pieces import Chart


def dots(result: Result, look: Look) -> Chart:
    references = {"Another person": ("people_kappa", "people_low", "people_high")}
    return beside_people(result, look, "kappa", "Error consistency with a person (κ)", references)


VIEWS = {"dots": dots}
