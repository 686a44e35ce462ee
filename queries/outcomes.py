"""The one relation that turns scores into outcomes. A NULL score is unscored."""

import pyarrow as pa

from ..data.catalog import Run
from ..data.selection import JUDGE_RULES, Selection
from ..data.study import Derived, Study
from .picking import among
from .reviews.reviewed import exclusions, metric_read, overrides

PASS_MARK = 0.5  # a reply is right, and so is a run on an item, from this (mean) score up
_COMBINE = {"any": "max", "all": "min"}

# An upper bound retried only what its baseline got wrong, so it takes the baseline's outcome wherever that is better,
# or there was no retry. It covers the group of items that its retries all lie in; of several such groups, the one
# that leaves the fewest wrong items unretried. A row that was not retried carries the baseline's response.
_WITH_BOUNDS = """
    WITH own AS MATERIALIZED ({own}),
    bounds AS (SELECT unnest($bounds) AS run, unnest($baselines) AS baseline),
    before AS (SELECT bounds.run, own.* EXCLUDE (run) FROM own JOIN bounds ON own.run = bounds.baseline),
    retries AS (
        SELECT run, item, cluster, min(response) AS response, avg(score) AS score
        FROM own SEMI JOIN bounds USING (run)
        GROUP BY ALL
    ), shared AS (
        SELECT run, facet, min(value) AS value
        FROM retries JOIN facets USING (item)
        WHERE number IS NULL
        GROUP BY ALL
        HAVING min(value) = max(value)
    ), covered AS (
        SELECT run, facet, value
        FROM shared JOIN facets USING (facet, value) JOIN before USING (run, item)
        GROUP BY run, facet, value
        QUALIFY row_number() OVER (PARTITION BY run ORDER BY count(*) FILTER (score < 1), count(*) DESC, facet) = 1
    ), kept AS (
        FROM before
        WHERE run NOT IN (SELECT run FROM covered)
           OR (run, item) IN (SELECT run, item FROM covered JOIN facets USING (facet, value))
           OR (run, item) IN (SELECT run, item FROM retries)
    )
    FROM own ANTI JOIN bounds USING (run)
    UNION ALL
    SELECT coalesce(retries.response, kept.response), run, item, cluster, repeat, rater,
           CASE WHEN run NOT IN (SELECT run FROM retries WHERE score IS NOT NULL) THEN NULL
                WHEN retries.response IS NULL OR kept.score = 1 THEN kept.score
                WHEN retries.score IS NOT NULL THEN greatest(kept.score, retries.score)
           END
    FROM kept FULL JOIN retries USING (run, item, cluster)"""


def baseline_of(study: Study, run: Run, condition: str | None = None) -> Run | None:
    """The same model's run under the condition that this one names as its baseline, or under `condition`."""
    wanted = (run.benchmark, run.model, condition or run.baseline)
    return next((each for each in study.runs if (each.benchmark, each.model, each.condition) == wanted), None)


def outcomes(study: Study, selection: Selection) -> Derived:
    """(response, run, item, cluster, repeat, rater, score) under the selection's scoring rules and the reviews.

    Every response has a row, but for those to items that a review excludes.
    """
    with study.reviews.held():
        given, excluded = overrides(study, selection), exclusions(study, selection)
    stored = _stored(study, selection)  # kept apart, so that a review does not combine all the verdicts again
    query = f"FROM {stored.name}"
    if given:
        query = f"""
            SELECT * EXCLUDE (given) REPLACE (coalesce(given, score) AS score)
            FROM {stored.name} LEFT JOIN overrides USING (response)"""
    bounds = {
        run.run: baseline.run
        for run in study.runs
        if run.role == "upper bound" and (baseline := baseline_of(study, run)) and baseline is not run
    }
    if not (given or excluded or bounds):
        return stored
    query = _WITH_BOUNDS.format(own=query) if bounds else query
    return study.derive(
        ("outcomes", stored.name, frozenset(given.items()), tuple(excluded)),
        f"FROM ({query}) WHERE item NOT IN (SELECT unnest($excluded::INTEGER[]))" if excluded else query,
        overrides=pa.table({"response": list(given), "given": list(given.values())}) if given else None,
        excluded=excluded,
        bounds=list(bounds),
        baselines=list(bounds.values()),
    )


def _stored(study: Study, selection: Selection) -> Derived:
    """The outcomes as the files give them."""
    verdicts = "SELECT response, score AS verdict FROM read"
    if any(run.judges for run in study.runs):
        verdicts = f"SELECT response, {_COMBINE.get(selection.judge, 'avg')}(score) AS verdict FROM read GROUP BY ALL"
    joined = "responses LEFT JOIN verdicts USING (response)"
    if selection.metric is None and _in_step(study):
        joined = "responses POSITIONAL JOIN (SELECT score AS verdict FROM scores)"
    # Where the catalog can tell which runs have verdicts, `read` need not be kept for a second pass.
    judged = among(run.run for run in study.runs if metric_read(run, selection.metric) in run.metrics)
    judged = judged if selection.judge in JUDGE_RULES else "run IN (SELECT DISTINCT run FROM read)"
    own = f"""
        WITH read AS (
            SELECT response, run, score
            FROM scores JOIN runs USING (run)
            WHERE scores.metric = coalesce($metric, runs.metric)
              AND ($judge IS NULL OR judge IS NULL OR judge = $judge)
        ), verdicts AS ({verdicts})
        SELECT response, run, item, cluster, {_repeat(study)}, rater,
               CASE WHEN verdict IS NOT NULL THEN verdict
                    WHEN NOT ({judged}) THEN NULL
                    WHEN failed THEN if($errors = 'wrong', 0, NULL)
                    WHEN empty THEN if($empty = 'wrong', 0, NULL)
               END AS score
        FROM {joined}
        """
    return study.derive(
        ("stored outcomes", selection.judge, selection.metric, selection.empty, selection.errors),
        own,
        metric=selection.metric,
        judge=None if selection.judge in JUDGE_RULES else selection.judge,
        errors=selection.errors,
        empty=selection.empty,
    )


def _repeat(study: Study) -> str:
    """Where there are none, a column of text would still take a third of the table's memory."""
    query = "SELECT count(repeat) FROM responses"
    repeats = study.lasting.get("repeats", lambda: study.sql(query).to_numpy().item())
    return "repeat" if repeats else "NULL::BOOLEAN AS repeat"


def _in_step(study: Study) -> bool:
    """Whether each response has one score, in the same row of its table. They then join four times as fast."""

    def check() -> bool:
        query = "SELECT bool_and(a.response IS NOT DISTINCT FROM b.response) FROM responses a POSITIONAL JOIN scores b"
        plain = all(len(run.metrics) == 1 and not run.judges for run in study.runs)
        return plain and bool(study.sql(query).fillna(False).to_numpy().item())

    return study.lasting.get("scores in step", check)
