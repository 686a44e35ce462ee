"""The one relation that turns scores into outcomes. A NULL score is unscored."""

from ..data.selection import JUDGE_RULES, Selection
from ..data.study import Derived, Study

_COMBINE = {"any": "max", "all": "min"}


def outcomes(study: Study, selection: Selection) -> Derived:
    """(response, run, item, cluster, repeat, rater, score) for every response, under the selection's scoring rules."""
    return study.derive(
        ("outcomes", selection.judge, selection.metric, selection.empty, selection.errors),
        f"""
        WITH read AS (
            SELECT response, run, score
            FROM scores JOIN runs USING (run)
            WHERE scores.metric = coalesce($metric, runs.metric)
              AND ($judge IS NULL OR judge IS NULL OR judge = $judge)
        ), verdicts AS (
            SELECT response, {_COMBINE.get(selection.judge, "avg")}(score) AS verdict
            FROM read
            GROUP BY response
        )
        SELECT response, run, item, cluster, repeat, rater,
               CASE WHEN verdict IS NOT NULL THEN verdict
                    WHEN run NOT IN (SELECT DISTINCT run FROM read) THEN NULL
                    WHEN failed THEN if($errors = 'wrong', 0, NULL)
                    WHEN empty THEN if($empty = 'wrong', 0, NULL)
               END AS score
        FROM responses LEFT JOIN verdicts USING (response)
        """,
        metric=selection.metric,
        judge=None if selection.judge in JUDGE_RULES else selection.judge,
        errors=selection.errors,
        empty=selection.empty,
    )
