"""What each response to a yes/no question says, and whether that is a true or false yes or no."""

from typing import Any

from ..data.study import Study
from .browsing import PASS_MARK
from .interventions import TRUTH, is_scored, treatments
from .needs import Need, runs_of
from .scope import Scope


def asks_yes_or_no(study: Study, benchmark: str) -> bool:
    """Whether most of its items do."""
    query = f"""
        SELECT benchmark FROM items JOIN questions USING (item)
        GROUP BY benchmark HAVING 2 * count({TRUTH}) > count(*)"""
    return benchmark in study.memo.get("yes/no benchmarks", lambda: set(study.sql(query)["benchmark"]))


def _met(study: Study, benchmark: str) -> bool:
    runs = runs_of(study, benchmark)
    counted = any(each.confusion for run in runs for each in run.totals.tallies)
    return counted or (any(map(is_scored, runs)) and asks_yes_or_no(study, benchmark))


YES_NO = Need("scored answers to questions whose reference is yes or no, as in POPE and MME", _met, totals=True)

# `plain` is an answer that needs no reading. Otherwise the verdict tells: a right reply said the reference, and a wrong
# one said the opposite if it holds that word or is not kept.
_WORDS = rf"""
    WITH texts AS (
        SELECT response, {TRUTH} AS truth, lower(coalesce(answer, reply)) AS text
        FROM responses JOIN questions USING (item) JOIN replies USING (response)
        WHERE truth IS NOT NULL
    ), stored AS (SELECT response, min(score) AS lowest, max(score) AS highest FROM scores GROUP BY response)
    SELECT response, truth, lowest, highest,
           CASE regexp_extract(text, '^\W*(yes|no|true|false|unknown|other)\s*($|[^\w\s/-])', 1)
               WHEN 'yes' THEN 'yes' WHEN 'true' THEN 'yes' WHEN 'no' THEN 'no' WHEN 'false' THEN 'no'
               WHEN '' THEN NULL ELSE if(text IS NOT NULL, 'unknown', NULL)
           END AS plain,
           text IS NULL OR if(
               truth = 'yes', regexp_matches(text, '\b(no|false)\b'), regexp_matches(text, '\b(yes|true)\b')
           ) AS opposed
    FROM texts LEFT JOIN stored USING (response)"""


def answered(scope: Scope, score: str = "score", shared: bool = False) -> Scope:
    """The responses to yes/no items, with `said` and `cell` (tp, fp, tn, fn or unknown), scored by an SQL expression.

    An answer and its verdict decide the cell, so it is right where an intervention changes the right answer.
    A review that overturns a verdict overturns the reading of the answer. Where the right answer cannot have changed,
    a verdict outranks a reply's first word.
    """
    words = scope.study.derive("yes/no words", _WORDS)
    everywhere = """item IN (
        SELECT item FROM outcomes JOIN runs USING (run)
        WHERE score IS NOT NULL AND list_contains($asked, run)
        GROUP BY item, benchmark
        HAVING count(DISTINCT run) = len(list_filter($benchmark_of, lambda each: each = benchmark)))"""
    query = f"""
        SELECT * REPLACE (if(score IS NULL, NULL, {score}) AS score),
               CASE WHEN score IS NULL THEN NULL
                    WHEN said = 'yes' THEN if(score >= $pass, 'tp', 'fp')
                    WHEN said = 'no' THEN if(score >= $pass, 'tn', 'fn')
                    ELSE 'unknown'
               END AS cell
        FROM (
            SELECT outcomes.*, panel, grp,
                   CASE WHEN list_contains($unchanged::INTEGER[], run) AND score >= $pass THEN truth
                        WHEN plain IN ('yes', 'no') AND if(score >= $pass, highest < $pass, lowest >= $pass)
                            THEN if(plain = 'yes', 'no', 'yes')
                        WHEN list_contains($unchanged::INTEGER[], run) AND plain = truth THEN 'unknown'
                        WHEN plain IS NOT NULL THEN plain
                        WHEN score >= $pass THEN truth
                        WHEN opposed THEN if(truth = 'yes', 'no', 'yes')
                   END AS said
            FROM outcomes JOIN item_groups USING (item) JOIN {words.name} USING (response)
            WHERE {everywhere if shared else "true"}
        )"""
    asked = [run for run in scope.runs if run.responses]
    values: dict[str, Any] = {"pass": PASS_MARK, "words": words}  # the table lasts as long as this scope holds it
    values |= {"asked": [run.run for run in asked] or [-1], "benchmark_of": [run.benchmark for run in asked] or [""]}
    values["unchanged"] = [each.run.run for each in treatments(scope.study) if each.keeps_answers]
    by: Any = scope.by
    return scope.regrouped(query, by, scope.within, **values)


def items_in_cell(scope: Scope, cell: str, shared: bool = False) -> list[str]:
    query = "SELECT DISTINCT id FROM picked JOIN items USING (item) WHERE cell = $cell ORDER BY id"
    return answered(scope, shared=shared).sql(query, cell=cell)["id"].tolist()
