"""Which items Browse lists, and in what order."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ..data.catalog import Run
from ..data.options import option
from .counting import Unit, reply_lengths
from .grouping import MISSING, REST, Grouping
from .lengths import BANDS, difficulty_bands, measured_runs
from .outcomes import PASS_MARK, outcomes
from .people import selected_people
from .picking import among
from .reviews.reviewed import exclusions, readable, without_exclusions
from .scope import Scope
from .verdicts import as_judged, verdict_pairs

Only = Literal["all", "disagree", "judges", "unscored", "reviewed", "overridden", "excluded"]


@dataclass(frozen=True)
class ItemFilter:
    """Runs are named by their keys. An item must pass every part."""

    group: tuple[str, ...] = option((), "in one of these groups of the `by` facet")
    panel: tuple[str, ...] = option((), "in one of these groups of the `within` facet")
    run: tuple[str, ...] = option((), "answered by these runs")
    scored: tuple[str, ...] = option((), "these runs have a score")
    rule: str = option("", "for `scored`: under this judge rule, and without reviews")
    right: tuple[str, ...] = option((), "these runs are right")
    wrong: tuple[str, ...] = option((), "these runs are wrong")
    only: Only = option("all", "runs disagree, judges do, a reply is unscored, or a review says something")
    judges: tuple[str, ...] = option((), "the judges that `only` speaks of; by default all")
    beside: tuple[str, ...] = option((), "one of `judges` and another judged a run in `run`, and one of these runs")
    tag: tuple[str, ...] = option((), "a reply of a selected run has one of these tags")
    solved: tuple[int, ...] = option((), "the least and most percent of runs that are right")
    people: tuple[float, ...] = option((), "the least and most percent of people who are right")
    among: str = option("", "the people that `people` speaks of; by default those of the selection")
    length: tuple[int, ...] = option((), "a scored reply (of a run in `run`) is from this long to that long")
    length_unit: Unit = option("words", "the unit of `length`")
    length_of: Literal["any", "right", "wrong", "repeated"] = option("any", "the reply that `length` speaks of")
    band: Literal["any", "hard", "middling", "easy"] = option("any", "its difficulty for the peers of a run in `run`")
    search: str = option("", "this text is in the id, question, reference or a reply")
    id: tuple[str, ...] = option((), "one of these ids")
    sort: Literal["pictures", "hardest", "easiest"] = option("pictures", "what comes first")


_ONLY = {
    "disagree": "passed BETWEEN 1 AND scored - 1",
    "unscored": "item IN (SELECT item FROM picked WHERE score IS NULL)",
    "judges": """item IN (
        SELECT item FROM picked JOIN scores USING (response) JOIN runs ON runs.run = picked.run
        WHERE scores.metric = coalesce($metric, runs.metric) AND judge IS NOT NULL
          AND (len($judges::VARCHAR[]) = 0 OR list_contains($judges::VARCHAR[], judge))
        GROUP BY item, response HAVING min(scores.score) < $mark AND max(scores.score) >= $mark)""",
}
_OF_RUNS = {"run": "true", "scored": "count(score) > 0", "right": "avg(score) >= $mark", "wrong": "avg(score) < $mark"}
_ORDER = {
    "pictures": "item NOT IN (SELECT item FROM pictures)",
    "hardest": "passed / nullif(scored, 0) NULLS LAST",
    "easiest": "passed / nullif(scored, 0) DESC NULLS LAST",
}
_SEARCH = """item IN (
    SELECT item FROM picked_items JOIN questions USING (item)
    WHERE regexp_matches(concat_ws(' ', id, question, reference, array_to_string(options, ' ')), $pattern)
    UNION ALL
    SELECT item FROM picked WHERE response IN (SELECT response FROM replies WHERE regexp_matches(reply, $pattern)))"""


def find_items(scope: Scope, wanted: ItemFilter) -> pd.DataFrame:
    """item, id, and of how many runs that have a score there (`scored`) how many are right (`passed`).

    People are no run in this count, unless they are all there is. Excluded items are listed only among reviews.
    """
    key = ("items", outcomes(scope.study, scope.selection).name, scope.selection, wanted)
    return scope.study.memo.get(key, lambda: _find(scope, wanted))


def _find(scope: Scope, wanted: ItemFilter) -> pd.DataFrame:
    tests = [_ONLY.get(wanted.only, "true")]
    values: dict[str, Any] = {"mark": PASS_MARK, "metric": scope.selection.metric, "judges": list(wanted.judges)}
    reviews = list(_by_review(scope, wanted))
    scope = scope.narrowed(apply_reviews=without_exclusions(scope.selection)).of_runs(scope.runs)
    if len(wanted.solved) == 2:
        values["least"], values["most"] = wanted.solved
        tests.append("scored > 0 AND 100 * passed BETWEEN $least * scored AND $most * scored")
    parts = (_by_runs, _by_groups, _by_judges, _by_people, _by_length, _by_band)
    for test, own in itertools.chain(reviews, *(part(scope, wanted) for part in parts)):
        tests.append(test)
        values |= own
    if wanted.id:
        values["ids"] = list(wanted.id)
        tests.append("id IN (SELECT unnest($ids))")
    if text := wanted.search.strip():
        values["pattern"] = "(?i)" + re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text)
        tests.append(_SEARCH)
    repeated = any(run.clustered for run in scope.runs)
    marks = "SELECT item, run, avg(score) AS score FROM picked GROUP BY ALL" if repeated else "FROM picked"
    models = [run for run in scope.runs if not run.human] or scope.runs
    # A probe asks another question, so it says nothing of how hard the item is.
    values["counted"] = [run.run for run in models if run.role != "probe"] or [run.run for run in models]
    return scope.sql(
        f"""
        WITH solved AS (
            SELECT item,
                   count(*) FILTER (score >= $mark AND run IN (SELECT unnest($counted::INTEGER[]))) AS passed,
                   count(score) FILTER (run IN (SELECT unnest($counted::INTEGER[]))) AS scored
            FROM ({marks})
            GROUP BY item
        )
        SELECT item, id, passed, scored
        FROM solved JOIN items USING (item)
        WHERE {" AND ".join(tests)}
        ORDER BY {_ORDER[wanted.sort]}, item
        """,
        **values,
    )


Tests = Iterator[tuple[str, dict[str, Any]]]  # conditions in SQL, with their parameters


def _keyed(scope: Scope, keys: Sequence[str]) -> list[Run]:
    return [run for run in scope.study.runs if run.benchmark in scope.benchmarks and run.key in keys]


def _by_review(scope: Scope, wanted: ItemFilter) -> Tests:
    state, runs = readable(scope.study), {None, *(run.run for run in scope.runs)}
    kinds = {
        "overridden": [*state.verdicts.values()],
        "excluded": [*state.excluded.values()],
        "reviewed": [*state.verdicts.values(), *state.excluded.values(), *state.tags.values(), *state.notes.values()],
    }
    lists = {"reviewed": kinds[wanted.only]} if wanted.only in kinds else {}
    if wanted.tag:
        lists["tagged"] = [each for (_, tag), each in state.tags.items() if tag in wanted.tag]
    for name, members in lists.items():
        yield (
            f"item IN (SELECT unnest(${name}::INTEGER[]))",
            {name: [each.item for each in members if each.run in runs]},
        )
    if wanted.only not in kinds and (hidden := exclusions(scope.study, scope.selection)):
        yield "item NOT IN (SELECT unnest($hidden::INTEGER[]))", {"hidden": hidden}


def _by_runs(scope: Scope, wanted: ItemFilter) -> Tests:
    ruled = as_judged(scope.narrowed(judge=wanted.rule)) if wanted.rule else scope
    for name, having in _OF_RUNS.items():
        for key in getattr(wanted, name):
            table = outcomes(scope.study, (ruled if name == "scored" else scope).selection)
            run = among(run.run for run in _keyed(scope, [key]))
            yield f"item IN (SELECT item FROM {table.name} WHERE {run} GROUP BY item HAVING {having})", {}


def _by_groups(scope: Scope, wanted: ItemFilter) -> Tests:
    sides = (("grp", wanted.group, scope.by), ("panel", wanted.panel, scope.within))
    if codes := {column: _codes(grouping, labels) for column, labels, grouping in sides if labels and grouping}:
        tests = " AND ".join(f"list_contains(${column}::INTEGER[], {column})" for column in codes)
        yield f"item IN (SELECT item FROM item_groups WHERE {tests})", codes


def _by_judges(scope: Scope, wanted: ItemFilter) -> Tests:
    if wanted.beside and wanted.judges:
        pairs = verdict_pairs(scope)
        for keys in (wanted.run, wanted.beside):
            test = f"""item IN (
                SELECT item FROM {pairs.name}
                WHERE {among(run.run for run in _keyed(scope, keys))}
                  AND list_has_any($judges::VARCHAR[], [judge_a, judge_b]))"""
            yield test, {}


def _by_people(scope: Scope, wanted: ItemFilter) -> Tests:
    if len(wanted.people) == 2:
        people = _keyed(scope, [wanted.among]) or selected_people(scope)
        test = """item IN (
            SELECT item
            FROM (SELECT item, avg(score) AS score FROM outcomes WHERE run = $people GROUP BY item, rater)
            GROUP BY item
            HAVING 100 * avg(score) BETWEEN $people_least - 1e-5 AND $people_most + 1e-5)"""
        least, most = wanted.people
        yield test, {"people": people[0].run if people else -1, "people_least": least, "people_most": most}


def _by_length(scope: Scope, wanted: ItemFilter) -> Tests:
    if len(wanted.length) == 2:
        verdict = {"right": "score >= $mark", "wrong": "score < $mark"}.get(wanted.length_of, "score IS NOT NULL")
        test = f"""item IN (
            SELECT item FROM outcomes JOIN {reply_lengths(scope.study, wanted.length_unit).name} USING (response)
            WHERE list_contains($measured::INTEGER[], run) AND length BETWEEN $shortest AND $longest AND {verdict}
            {"GROUP BY run, item HAVING count(*) > 1" * (wanted.length_of == "repeated")})"""
        runs = [run.run for run in _keyed(scope, wanted.run) or measured_runs(scope)]
        yield test, {"measured": runs, "shortest": wanted.length[0], "longest": wanted.length[1]}


def _by_band(scope: Scope, wanted: ItemFilter) -> Tests:
    if wanted.band != "any":
        bands, values = difficulty_bands(scope.study, _keyed(scope, wanted.run) or measured_runs(scope))
        yield f"item IN (SELECT item FROM {bands} WHERE band = $band)", values | {"band": BANDS.index(wanted.band)}


def _codes(grouping: Grouping, labels: tuple[str, ...]) -> list[int]:
    """A group and the rest are all items that have a value."""
    codes = range(len(grouping.labels))
    if REST in labels and REST not in grouping.labels:
        return list(codes)
    return [code for code in (MISSING, *codes) if grouping.label(code) in labels]
