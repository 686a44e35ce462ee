"""Each judge's own verdicts, before any rule combines them."""

import msgspec

from ..data.study import Derived
from ..data.wording import count
from .needs import Need, benchmark_has
from .outcomes import outcomes
from .reviews.reviewed import without_verdicts
from .scope import Scope

JUDGES = Need(
    "verdicts of two judges on the same replies, as in OccludeBench's judged files",
    benchmark_has(lambda _, run: len(run.judges) > 1),
)
NO_JUDGES = "No reply in this selection has verdicts from two judges."


def verdict_pairs(scope: Scope) -> Derived:
    """(run, item, cluster, rater, judge_a, judge_b, score_a, score_b) for every two judges of a response.

    The judges are in alphabetical order.
    """
    table = outcomes(scope.study, scope.selection)
    return scope.study.derive(
        ("verdict pairs", table.name, scope.selection.metric),
        f"""
        WITH verdicts AS (
            SELECT response, judge, score
            FROM scores JOIN runs USING (run)
            WHERE scores.metric = coalesce($metric, runs.metric) AND judge IS NOT NULL AND score IS NOT NULL
        )
        SELECT run, item, cluster, rater, a.judge AS judge_a, b.judge AS judge_b, a.score AS score_a, b.score AS score_b
        FROM verdicts a JOIN verdicts b USING (response) JOIN {table.name} USING (response)
        WHERE a.judge < b.judge
        """,
        metric=scope.selection.metric,
    )


def as_judged(scope: Scope) -> Scope:
    """Without the verdicts that reviews override, which would hide what the judges said."""
    scope.note_only([msgspec.structs.replace(run, judges=()) for run in scope.runs])  # no one rule is in force
    return scope.narrowed(apply_reviews=without_verdicts(scope.selection))


def judged(scope: Scope) -> Scope:
    """Of the runs that have several judges."""
    return scope.of_runs(run for run in scope.runs if len(run.judges) > 1)


def left_out(scope: Scope) -> tuple[str, ...]:
    single = len(scope.runs) - len(judged(scope).runs)
    return (f"Left out, with fewer than two judges: {count(single, 'run')}.",) if single else ()
