"""Which runs and items an analysis reads, how it groups them, and the rules that score them."""

from dataclasses import dataclass, replace
from typing import Literal

from .options import option

Correction = Literal["holm", "bonferroni", "bh", "none"]
Applied = Literal["all", "verdicts", "exclusions", "none"]
JUDGE_RULES = ("any", "all", "mean")


@dataclass(frozen=True)
class Selection:
    """An empty tuple selects everything."""

    benchmark: tuple[str, ...] = option((), "only this benchmark", "NAME")
    model: tuple[str, ...] = option((), "only this model, as named in the files", "NAME")
    condition: tuple[str, ...] = option((), "only this condition", "NAME")
    where: tuple[str, ...] = option((), "only items with this value; values of one facet add up", "FACET=VALUE")
    by: str | None = option(None, "group items by this facet", "FACET")
    within: str | None = option(None, "draw and test separately within each value of this facet", "FACET")
    merge: tuple[str, ...] = option((), "count a value of the --by facet under another name", "VALUE=NAME")
    cut: tuple[float, ...] = option((), "bin a numeric --by facet: a new bin starts at this number", "NUMBER")
    judge: str = option("any", "how judges combine: any, all, mean, or one judge's name", "RULE")
    metric: str | None = option(None, "the score to read, where files hold several (default: the first)", "NAME")
    empty: Literal["wrong", "exclude"] = option("wrong", "an empty reply with no verdict")
    errors: Literal["exclude", "wrong"] = option("exclude", "an API error with no verdict")
    apply_reviews: Applied = option("all", "which reviews change the scores")
    correction: Correction = option("holm", "correction for multiple tests")

    def ungrouped(self) -> "Selection":
        return replace(self, by=None, within=None, merge=(), cut=())
