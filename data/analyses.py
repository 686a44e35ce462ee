"""The list of analyses. A name here gives an analysis its Python function, its commands and its exports.

Each is a module of the same name (hyphens as underscores) in queries/analyses/ and in figures/charts/,
imported only when it is used.
"""

from .errors import unknown
from .present import unlisted

ANALYSES = (
    "accuracy",
    "composition",
    "independence",
    "contrasts",
)
ANALYSES += tuple(name.replace("_", "-") for name in unlisted("queries/analyses", ANALYSES, "@analysis("))  # TEMPORARY


def module_of(name: str) -> str:
    if name not in ANALYSES:
        raise unknown("analysis", name, ANALYSES)
    return name.replace("-", "_")
