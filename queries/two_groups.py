"""Two groups of items to set against each other."""

from collections.abc import Sequence

from ..data.catalog import Facet
from ..data.errors import EvalsightError, unknown
from .grouping import REST
from .scope import Scope

BETWEEN = "a group of the --by facet: name two, or one to set against all other items (default: the first)"


def dividing_facets(facets: Sequence[Facet]) -> list[Facet]:
    """Those that can divide items, the likeliest first: words before numbers, and two values before more."""
    usable = [facet for facet in facets if len(facet.values) > 1]
    return sorted(usable, key=lambda facet: (facet.numeric, len(facet.values) != 2 or facet.multiple))


def two_groups(scope: Scope, between: Sequence[str]) -> tuple[Scope, int, int]:
    """The scope, grouped, and the codes of the two groups."""
    if scope.by is None:
        facets = [facet for facet in scope.study.catalog.facets if facet.benchmark in scope.benchmarks]
        free = [each for each in dividing_facets(facets) if each.name != scope.selection.within]
        if not free:
            raise EvalsightError("This needs a facet that divides the items into two or more groups.")
        name = min(free, key=lambda facet: len(scope.where.get(facet.name, ())) == 1).name
        runs = scope.runs
        scope = scope.narrowed(by=name)
        scope = scope.of_runs(run for run in runs if run.benchmark in scope.benchmarks)
    assert scope.by is not None
    labels = scope.by.labels
    for name in between:
        if name not in labels:
            raise unknown(f"group of {scope.by.facet}", name, labels)
    codes = [labels.index(name) for name in dict.fromkeys(between)] or [0]
    if len(codes) > 2:
        raise EvalsightError("--between takes one or two groups.")
    if len(codes) == 2 and scope.by.multiple:
        raise EvalsightError(f"An item can have several values of {scope.by.facet}. Name one, to set against {REST}.")
    if len(codes) == 2:
        return scope, codes[0], codes[1]
    if len(labels) == 2 and not scope.by.multiple:
        return scope, codes[0], 1 - codes[0]
    return scope.against_rest(codes[0]), 0, 1
