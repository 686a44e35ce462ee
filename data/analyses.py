"""The list of analyses. A name here gives an analysis its Python function, its commands and its exports.

Each is a module of the same name (hyphens as underscores) in queries/analyses/ and in figures/charts/,
imported only when it is used.
"""

from .errors import unknown

ANALYSES = (
    "findings",
    "accuracy",
    "ranks",
    "headline",
    "composition",
    "independence",
    "contrasts",
    "compare",
    "unpaired",
    "humans",
    "human-difficulty",
    "human-bins",
    "human-profile",
    "human-gap",
    "error-consistency",
    "surprises",
    "learning",
    "length",
    "length-bins",
    "length-spread",
    "length-bands",
    "length-within",
    "length-limit",
    "conditions",
    "gap",
    "stages",
    "tools",
    "properties",
    "degradation",
    "no-image",
    "yes-no",
    "mme",
    "amber",
    "margins",
    "target-rank",
    "layers",
    "episodes",
    "episode-errors",
    "episode-budget",
    "judges",
    "judge-rules",
    "self-preference",
    "suspects",
    "audit",
)


def module_of(name: str) -> str:
    if name not in ANALYSES:
        raise unknown("analysis", name, ANALYSES)
    return name.replace("-", "_")
