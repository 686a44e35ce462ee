"""Pairs of runs on the items that both have a score for. The design of the data picks the test."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.catalog import Run
from ..stats.intervals import Floats, Raters, floats, ratio
from ..stats.paired import Differences, by_cluster, mcnemar_mid_p
from .group_tests import tests_used
from .outcomes import PASS_MARK
from .scope import Scope

MCNEMAR, BY_CLUSTER, UNPAIRED = "McNemar mid-p", "paired sign-flip", "undefined: no shared item"
FISHER = "Fisher exact, unpaired"  # for runs of totals
_COUNTS = ("n", "both", "only_a", "only_b", "neither", "unpaired_a", "unpaired_b")
_SUMMARY = tuple(field.name for field in fields(Differences))
_FIELDS = (*_COUNTS, "accuracy_a", "accuracy_b", *_SUMMARY, "p", "independent")
_CELLS = 2_000_000  # of one batch of pairs, which bounds memory

Indexes = NDArray[np.intp]


def paired(scope: Scope, pairs: Sequence[tuple[Run, Run]], grouped: bool = False) -> pd.DataFrame:
    """A row for each pair, in order; if `grouped`, for each `panel` and `grp` in which the pair shares an item.

    An item counts once, with each run's mean score on it. The runs need not be the scope's, but share a benchmark.

    run_a, run_b                   the runs' numbers
    n                              shared items
    both, only_a, only_b, neither  of those, who is right, as Browse has it
    unpaired_a, unpaired_b         items that only this run has a score for
    accuracy_a, accuracy_b         on the shared items
    difference, low, high          a minus b
    p, test, detectable            uncorrected
    """
    numbers = np.array([(a.run, b.run) for a, b in pairs], dtype=np.int64).reshape(-1, 2)
    pieces: list[dict[str, NDArray]] = []
    for benchmark in dict.fromkeys(a.benchmark for a, _ in pairs):
        places = np.array([place for place, (a, _) in enumerate(pairs) if a.benchmark == benchmark])
        runs, rows = np.unique(numbers[places], return_inverse=True)
        a, b = rows.reshape(-1, 2).T
        own = scope.of_runs(scope.study.runs[run] for run in runs)
        for panel, group, scores in _groups(own, benchmark, grouped):
            where = {"place": places, "panel": np.full(len(a), panel), "grp": np.full(len(a), group)}
            pieces.append(where | _compare(scores, a, b))
    names = ("place", "panel", "grp", *_FIELDS)
    table = pd.DataFrame({name: np.concatenate([each[name] for each in pieces] or [[]]) for name in names})
    table = table.astype(dict.fromkeys(("place", "panel", "grp", *_COUNTS), np.int64) | {"independent": bool})
    table = table.sort_values(["place", "panel", "grp"])
    table = table[table["n"] > 0] if grouped else table.drop(columns=["panel", "grp"])
    run_a, run_b = numbers[table.pop("place")].T
    table.insert(0, "run_a", run_a)
    table.insert(1, "run_b", run_b)
    summary = differences_of(table)
    low, high = summary.interval()
    test = np.where(table["n"] == 0, UNPAIRED, np.where(table["independent"], MCNEMAR, BY_CLUSTER))
    return table.assign(low=low, high=high, test=test, detectable=summary.detectable()).reset_index(drop=True)


def named_pairs(scope: Scope, table: pd.DataFrame) -> pd.DataFrame:
    """Rows that `paired` made, with names for the numbers of runs and groups."""
    a, b = ([scope.study.runs[number] for number in table[side]] for side in ("run_a", "run_b"))
    names = {"benchmark": [run.benchmark for run in a]}
    for side, runs in (("a", a), ("b", b)):
        names |= {f"{key}_{side}": [getattr(run, key) for run in runs] for key in ("model", "condition")}
    return pd.concat([pd.DataFrame(names, dtype="str"), scope.named(table.drop(columns=["run_a", "run_b"]))], axis=1)


def pairs_within(runs: Sequence[Run], *keys: str) -> list[tuple[Run, Run]]:
    """Every pair of runs that agree in these fields."""
    pairs = itertools.combinations(runs, 2)
    return [(a, b) for a, b in pairs if all(getattr(a, key) == getattr(b, key) for key in keys)]


def differences_of(table: pd.DataFrame) -> Differences:
    """Of rows that `paired` made: for equivalence tests and sample sizes."""
    return Differences(*(table[name].to_numpy(dtype=float) for name in _SUMMARY))


def paired_test(table: pd.DataFrame) -> str:
    """The sentence that names the tests of these rows."""
    loose = table["test"] == FISHER
    used = tests_used(table.loc[~loose])
    said = [f"Runs are paired by item ({used})."] * bool(used)
    return " ".join(said + ["Totals get Fisher's exact test, unpaired."] * bool(loose.any()))


def paired_intervals(table: pd.DataFrame) -> str:
    kinds = {MCNEMAR: "Bonett-Price", BY_CLUSTER: "Bonett-Price", FISHER: "Newcombe"}
    used = " or ".join(dict.fromkeys(kind for test, kind in kinds.items() if (table["test"] == test).any()))
    return f"Intervals are uncorrected 95% {used} intervals." * bool(used)


def paired_method(table: pd.DataFrame) -> str:
    """What those two sentences leave unsaid."""
    clustered = (
        " With repeats, raters, shared pictures or partial credit, each item counts once with its mean score, the test "
        "flips the signs of whole clusters' differences, and the interval is at the effective sample size."
    )
    used = bool((table["test"] == BY_CLUSTER).any())
    return f"A pair is compared on the ids that both runs have a score for.{clustered * used}"


@dataclass(frozen=True)
class _Scores:
    """Some items, in the order of their clusters."""

    means: Floats  # runs x items; NaN where a run has no score
    clusters: Indexes
    answers: pd.DataFrame | None  # people's: row, column, rater, score, and weight within the item's mean


def _groups(scope: Scope, benchmark: str, grouped: bool) -> Iterator[tuple[int, int, _Scores]]:
    source = "picked_items JOIN item_groups USING (item)" if grouped else "picked_items, (SELECT 0 AS panel, 0 AS grp)"
    items = scope.sql(
        f"SELECT panel, grp, cluster, item FROM {source} WHERE benchmark = $own ORDER BY ALL", own=benchmark
    )
    score = "avg(score)" if any(run.clustered for run in scope.runs) else "score"
    marks = scope.sql(
        f"SELECT run, item, {score} AS score FROM picked WHERE score IS NOT NULL {'GROUP BY ALL' * (score != 'score')}"
    )
    rows = np.zeros(len(scope.study.runs), dtype=np.intp)
    rows[[run.run for run in scope.runs]] = np.arange(len(scope.runs))
    means = np.full((len(scope.runs), sum(each.items for each in scope.study.benchmarks.values())), np.nan)
    means[rows[marks["run"]], marks["item"]] = marks["score"]
    answers = _answers(scope)
    for key, members in items.groupby(["panel", "grp"]) if grouped else [((0, 0), items)]:
        own = None
        if answers is not None:
            column = pd.Index(members["item"]).get_indexer(pd.Index(answers["item"]))
            own = answers.assign(row=rows[answers["run"]], column=column)[column >= 0]
        panel, group = np.asarray(key)
        yield panel, group, _Scores(means.take(members["item"], axis=1), members["cluster"].to_numpy(), own)


def _answers(scope: Scope) -> pd.DataFrame | None:
    if not (clustered := [run for run in scope.runs if run.clustered]):
        return None
    answers = scope.of_runs(clustered).sql(
        """
        SELECT run, item, rater, score, 1 / count(*) OVER (PARTITION BY run, item) AS weight
        FROM picked
        WHERE score IS NOT NULL AND run IN (SELECT DISTINCT run FROM picked WHERE rater IS NOT NULL)
        QUALIFY rater IS NOT NULL
        ORDER BY ALL
        """
    )
    return answers if len(answers) else None


def _compare(scores: _Scores, a: Indexes, b: Indexes) -> dict[str, NDArray]:
    """The counts of all pairs are counts of bits. Only pairs that are not independent need more."""
    scored, right = ~np.isnan(scores.means), scores.means >= PASS_MARK
    shared, passed = _in_common(scored, scored), _in_common(right, scored)
    fractions = scored & (scores.means != right)
    partial, totals = _in_common(fractions, scored), passed.copy()
    if len(graded := np.flatnonzero(fractions.any(axis=1))):
        totals[graded] = np.nan_to_num(scores.means[graded]) @ scored.T
    n, both = shared[a, b], _in_common(right, right)[a, b]
    only_a, only_b = passed[a, b] - both, passed[b, a] - both
    counts = (n, both, only_a, only_b, n - both - only_a - only_b, shared[a, a] - n, shared[b, b] - n)
    found: dict[str, NDArray] = dict(zip(_COUNTS, counts, strict=True)) | {
        "accuracy_a": ratio(totals[a, b], n),
        "accuracy_b": ratio(totals[b, a], n),
        "p": np.where(n > 0, mcnemar_mid_p(only_a, only_b), np.nan),
        "independent": partial[a, b] + partial[b, a] == 0,
    }
    found |= {name: values.copy() for name, values in vars(Differences.of_counts(only_a, only_b, n)).items()}
    starts = np.flatnonzero(np.diff(scores.clusters, prepend=-1))
    raters, unlike = _raters(scores, a, b), (partial[a, b] == 0) != (partial[b, a] == 0)
    found["independent"][[pair for pair, each in raters.items() if each.count]] = False
    nobody = Raters.none()
    doubtful = np.flatnonzero((n > 0) & (~found["independent"] | (len(starts) < len(scores.clusters))))
    batch = max(_CELLS // max(len(scores.clusters), 1), 1)
    for first in range(0, len(doubtful), batch):
        some = doubtful[first : first + batch]
        differences = scores.means[a[some]] - scores.means[b[some]]
        if len(starts) < len(scores.clusters):
            sizes = np.add.reduceat(~np.isnan(differences), starts, axis=1, dtype=np.int32)
            found["independent"][some] &= sizes.max(axis=1) == 1
        rated = Raters.stacked([raters.get(pair, nobody) for pair in some])
        summary, p = by_cluster(differences, starts, rated, unlike[some])
        dependent = ~found["independent"][some]
        for name, values in (vars(summary) | {"p": p}).items():
            found[name][some[dependent]] = values[dependent]
    return found


def _in_common(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Floats:
    """Rows x rows: in how many columns both are true."""
    rows, others = np.packbits(first, axis=1), np.packbits(second, axis=1)
    to_whole_words = np.array([[0, 0], [0, -rows.shape[1] % 8]])
    rows, others = (np.pad(each, to_whole_words).view(np.uint64) for each in (rows, others))
    return floats([np.bitwise_count(row & others).sum(axis=1) for row in rows])


def _raters(scores: _Scores, a: Indexes, b: Indexes) -> dict[int, Raters]:
    """What raters add to the variance of the difference, by the position of each pair that has any."""
    found: dict[int, Raters] = {}
    if scores.answers is None:
        return found
    row, column, rater, score, weight = (
        scores.answers[name].to_numpy() for name in ("row", "column", "rater", "score", "weight")
    )
    for pair in np.flatnonzero(np.isin(a, row) | np.isin(b, row)):
        means = scores.means[[a[pair], b[pair]]]
        shared = np.isnan(means).sum(axis=0) == 0
        if shared.any():
            kept = ((row == a[pair]) | (row == b[pair])) & shared[column]
            side = (row[kept] == b[pair]).astype(np.intp)
            errors = (score[kept] - means[:, shared].mean(axis=1)[side]) * weight[kept] / shared.sum()
            found[int(pair)] = Raters.of(rater[kept], scores.clusters[column[kept]], errors * (1 - 2 * side))
    return found
