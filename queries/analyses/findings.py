"""What do the averages hide?"""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.errors import EvalsightError
from ...data.options import option
from ...data.result import P_COLUMNS, RUN_COLUMNS, Column, Result, interval
from ...data.wording import count, p_clause, percent, points
from ...stats.intervals import ALPHA, ratio
from ...stats.slice_search import LEAST_GAP, SWAP_SHARE, Family, Found, Search
from ...stats.slices import LEAST_CLUSTERS, LEAST_ITEMS, Marks
from ..analysis import analysis
from ..needs import FACETS
from ..scope import Scope
from ..slicing import MOST_PAIRED, Slice, marks_of, model_runs, settings, slices_of

MEAN = "Mean of models"  # the model of a hard slice
_KINDS = ("weak", "swap", "hard")
_COLUMNS = (
    Column("kind", "Kind"),
    Column("slice", "Slice"),
    *RUN_COLUMNS,
    Column("against", "Against"),
    Column("items", "Items", "count"),
    Column("on_slice", "Accuracy there", "rate"),
    Column("difference", "Difference", "points"),
    interval("points"),
    P_COLUMNS[1],
)
_FIELDS = (
    *(column.name for column in _COLUMNS),
    *("high", "p", "on_rest", "rival", "rival_on_slice", "rival_on_rest"),
    *("facet", "value", "facet_2", "value_2", "statement", "evidence", "minor"),
)


@dataclass(frozen=True)
class Options:
    most: int = option(6, "list at most this many findings for each benchmark and condition", "N")


@analysis("Findings", Options, dataclasses.replace(FACETS, totals=False))
def findings(scope: Scope, options: Options) -> Result:
    if options.most < 1:
        raise EvalsightError("--most must be at least 1.")
    notes = ["Findings search every facet, so --by and --within do not apply."] * bool(scope.by or scope.within)
    scope.note_only(runs := model_runs(scope))
    searches: list[tuple[Scope, list[Slice], set[int], Search]] = []
    for setting in settings(scope):
        items, marks = marks_of(setting)
        slices = slices_of(setting, items)
        search = Search(marks, [each.members for each in slices], [len(each.parts) for each in slices])
        searches.append((setting, slices, _trailing(marks), search))
    family = sum((search.family for *_, search in searches), Family())
    rows = [
        _row(setting, slices[found.slice], found) | {"minor": _is_minor(found, trailing)}
        for setting, slices, trailing, search in searches
        for found in _chosen(search, family, trailing, options.most)
    ]
    table, searched = pd.DataFrame(rows, columns=_FIELDS), sum(len(slices) for _, slices, *_ in searches)
    finding = _finding(scope, table, searched if family.weak else 0, bool(runs))
    return Result(
        table,
        _COLUMNS,
        finding,
        _method(family, searched),
        scope.of_runs(runs).counts(),
        tuple(notes),
        intervals="Intervals are 95% and uncorrected.",
        details=_details(family),
    )


def _trailing(marks: Marks) -> set[int]:
    """The last quarter of the runs. One that ties with a better placed run is not among them."""
    rates = np.nan_to_num(ratio(marks.total.sum(axis=0), marks.n.sum(axis=0)))
    return set(np.flatnonzero(rates < np.sort(rates)[len(rates) // 4]).tolist()) if len(rates) else set()


def _is_minor(found: Found, trailing: set[int]) -> bool:
    return trailing.issuperset(found.runs)


def _chosen(search: Search, family: Family, trailing: set[int], most: int) -> list[Found]:
    """Findings about trailing runs alone come last, and never take the place of another."""
    significant = search.significant(family)
    major = search.distinct([each for each in significant if not _is_minor(each, trailing)], most)
    minor = [each for each in search.distinct(significant, most) if _is_minor(each, trailing)] if trailing else []
    return [*_in_turn(major), *_in_turn(minor)][:most]


def _in_turn(found: list[Found]) -> list[Found]:
    """The largest of each kind, then the second largest of each. A swap that restates a weak spot comes last."""
    spots = {(each.slice, each.runs) for each in found if each.kind == "weak"}
    found = sorted(found, key=lambda each: -each.assured)
    echoes = [each for each in found if each.kind == "swap" and (each.slice, each.runs[1:]) in spots]
    kinds = [[each for each in found if each.kind == kind and each not in echoes] for kind in _KINDS]
    turns = ([own[place] for own in kinds if place < len(own)] for place in range(len(found)))
    return [each for turn in turns for each in sorted(turn, key=lambda each: -each.assured)] + echoes


def _row(setting: Scope, part: Slice, found: Found) -> dict[str, Any]:
    name, run = setting.study.display.name, setting.runs[0]
    models = [MEAN] if found.kind == "hard" else [setting.runs[each].model for each in found.runs]
    label = " and ".join(f"{name(facet).replace('_', ' ')} “{name(group)}”" for facet, group in part.parts)
    (facet, value), (facet_2, value_2) = (*part.parts, (None, None))[:2]
    words = {"weak": _weak, "swap": _swap, "hard": _hard}[found.kind]
    statement, evidence = words(found, [name(each) for each in models], label)
    return {
        "kind": found.kind,
        "slice": label,
        "benchmark": run.benchmark,
        "model": models[0],
        "condition": run.condition,
        "against": name(models[1]) if found.kind == "swap" else "other items",
        "rival": models[1] if found.kind == "swap" else None,
        **dict(zip(("on_slice", "rival_on_slice", "on_rest", "rival_on_rest"), found.rates, strict=True)),
        **{key: getattr(found, key) for key in ("items", "difference", "low", "high", "p", "p_adjusted")},
        **{"facet": facet, "value": value, "facet_2": facet_2, "value_2": value_2},
        "statement": statement,
        "evidence": evidence,
    }


def _swap(found: Found, names: list[str], label: str) -> tuple[str, str]:
    own, rival, rest, rival_rest = map(percent, found.rates)
    return (
        f"{names[0]} beats {names[1]} on {label}, and trails it on the rest.",
        f"{own} against {rival} on these {count(found.items, 'item')}, but {rest} against {rival_rest} on the rest "
        f"({p_clause(found.p_adjusted, 'adjusted p')}).",
    )


def _against_rest(found: Found) -> str:
    own, _, rest, _ = map(percent, found.rates)
    p = p_clause(found.p_adjusted, "adjusted p")
    return f"{own} on these {count(found.items, 'item')} against {rest} on the rest ({p})."


def _weak(found: Found, names: list[str], label: str) -> tuple[str, str]:
    statement, evidence = f"{names[0]} drops {points(found.difference)} on {label}", _against_rest(found)
    if found.peers:
        peers = "The other model scores" if found.peers == 1 else f"The other {found.peers:,} models average"
        evidence += f" {peers} {percent(found.rates[1])} there and {percent(found.rates[3])} elsewhere."
        statement += f", where the other {'model drops' if found.peers == 1 else 'models drop'} too" * found.shared
    return f"{statement}.", evidence


def _hard(found: Found, _: list[str], label: str) -> tuple[str, str]:
    lower = f"{found.lower:,} of {found.peers:,} models score"
    if found.lower == found.peers:
        lower = "Both models score" if found.peers == 2 else f"All {found.peers:,} models score"
    return (
        f"The models' average drops {points(found.difference)} on {label}.",
        f"{_against_rest(found)} {lower} lower there.",
    )


def _finding(scope: Scope, table: pd.DataFrame, slices: int, any_runs: bool) -> str:
    if not any_runs:
        return "Findings are about models, and this selection holds only people, probes or totals."
    if not slices:
        return (
            f"No slice is large enough to search: it needs {LEAST_ITEMS} scored items, from {LEAST_CLUSTERS} pictures "
            "if they share any, and as many outside it."
        )
    if table.empty:
        return f"No weak slice or swap stands out from chance among {count(slices, 'slice')}; small ones may be missed."
    first = table.iloc[0]
    places = [
        first[key] for key in ("benchmark", "condition") if len({getattr(run, key) for run in model_runs(scope)}) > 1
    ]
    where = f"{', '.join(map(scope.study.display.name, places))}: " if places else ""
    return f"{where}{first['statement']} {first['evidence']}"


def _method(family: Family, slices: int) -> str:
    return (
        f"Of {count(slices, 'slice')} searched, these pass Fisher's one-sided test, or paired tests for a swap, with "
        f"Bonferroni's correction for all {count(family.weak + family.swaps, 'test')}. A gap picked by a search tends "
        "to be overstated."
    )


def _details(family: Family) -> str:
    swaps = f"; the {family.swaps:,} tests of swaps get {SWAP_SHARE:.0%} of that" * bool(family.swaps)
    return (
        "Slices are the values of each facet (quartiles, if continuous) and pairs of values of the first "
        f"{MOST_PAIRED} facets, with at least {LEAST_ITEMS} items inside and outside. A model is weak on a slice if it "
        "scores lower there than on its other items, at effective sample sizes where there are repeats or shared "
        "pictures. A slice is hard if the models' mean, with the item as the unit, is lower there by the same test, "
        "and not on account of one model; it then stands for each model whose peers drop at least half as far, in "
        "points, ratio or odds. Two models swap if one leads on the slice and the other on the rest. Whichever "
        f"correction is set elsewhere, the chance of any false finding is at most {ALPHA:.0%}{swaps}. Gaps under "
        f"{points(LEAST_GAP)}, and slices that a listed one accounts for, are left out. People and probes are not "
        "searched."
    )
