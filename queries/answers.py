"""What each response to a yes/no question says, and whether that is a true or false yes or no."""

from typing import Any

from ..data.catalog import Run
from ..data.study import Study
from .experiments import on_shared_items
from .interventions import TRUTH, is_scored, treatments, with_clean_runs
from .needs import Need, runs_of
from .outcomes import PASS_MARK, outcomes
from .scope import Scope


def _met(study: Study, benchmark: str) -> bool:
    runs = runs_of(study, benchmark)
    counted = any(each.confusion for run in runs for each in run.totals.tallies)
    return counted or (any(map(is_scored, runs)) and study.benchmarks[benchmark].yes_no)


YES_NO = Need("scored answers to questions whose reference is yes or no, as in POPE and MME", _met, totals=True)

_ABSTAINS = r"\b(unknown|unsure|unclear|not sure|(can ?n?.t|unable to|do ?n.t) (tell|say|know|(be )?determined?))\b"
# `plain` is an answer that needs no reading. Otherwise the verdict tells: a right reply said the reference, and a wrong
# one said the opposite if it holds that word or is not kept. Where a run is marked right without the word ("B", "I see
# a dog"), its wrong replies need none either: to count only the right ones would raise precision and recall.
_WORDS = rf"""
    WITH truths AS MATERIALIZED (SELECT item, {TRUTH} AS truth FROM questions WHERE truth IS NOT NULL),
    texts AS (
        SELECT response, run, truth, lower(coalesce(answer, reply)) AS text
        FROM responses JOIN truths USING (item) JOIN replies USING (response)
    ), stored AS (SELECT response, min(score) AS lowest, max(score) AS highest FROM scores GROUP BY response),
    words AS MATERIALIZED (
        SELECT response, run, truth, lowest, highest, text IS NULL AS absent,
               regexp_matches(text, '\S') AND NOT regexp_matches(text, '{_ABSTAINS}') AS decided,
               CASE regexp_extract(text, '^\W*(yes|no|true|false|unknown|other)\s*($|[^\w\s/-])', 1)
                   WHEN 'yes' THEN 'yes' WHEN 'true' THEN 'yes' WHEN 'no' THEN 'no' WHEN 'false' THEN 'no'
                   WHEN '' THEN NULL ELSE if(text IS NOT NULL, 'unknown', NULL)
               END AS plain,
               if(plain IS NULL, regexp_matches(text, '\b(yes|true)\b'), NULL) AS has_yes,
               if(plain IS NULL, regexp_matches(text, '\b(no|false)\b'), NULL) AS has_no
        FROM texts LEFT JOIN stored USING (response)
    ), wordless AS (SELECT run FROM words WHERE lowest >= {PASS_MARK} AND decided AND NOT (has_yes OR has_no))
    SELECT response, truth, lowest, highest, plain,
           absent OR if(truth = 'yes', has_no, has_yes) OR (decided AND run IN (FROM wordless)) AS opposed
    FROM words"""

# An answer and its verdict decide the cell, so it is right where an intervention changes the right answer.
# A review that overturns a verdict overturns the reading of the answer. Where the right answer cannot have changed,
# a verdict outranks a reply's first word.
_ANSWERS = """
    SELECT * EXCLUDE (said),
           CASE WHEN score IS NULL THEN NULL
                WHEN said = 'yes' THEN if(score >= $pass, 'tp', 'fp')
                WHEN said = 'no' THEN if(score >= $pass, 'tn', 'fn')
                ELSE 'unknown'
           END::ENUM ('tp', 'fp', 'tn', 'fn', 'unknown') AS cell
    FROM (
        SELECT outcomes.*,
               CASE WHEN list_contains($unchanged::INTEGER[], run) AND score >= $pass THEN truth
                    WHEN plain IN ('yes', 'no') AND if(score >= $pass, highest < $pass, lowest >= $pass)
                        THEN if(plain = 'yes', 'no', 'yes')
                    WHEN list_contains($unchanged::INTEGER[], run) AND plain = truth THEN 'unknown'
                    WHEN plain IS NOT NULL THEN plain
                    WHEN score >= $pass THEN truth
                    WHEN opposed THEN if(truth = 'yes', 'no', 'yes')
               END AS said
        FROM {outcomes} outcomes JOIN {words} USING (response))"""
SAID_YES = "(cell IN ('tp', 'fp'))::DOUBLE"


def yes_no_runs(scope: Scope) -> Scope:
    """The selected runs that answer such questions, and their clean runs."""
    return with_clean_runs(scope, lambda each: is_scored(each.run) and YES_NO.met(scope.study, each.run.benchmark))


def answered(scope: Scope, score: str = "score", shared: bool = False) -> Scope:
    """The responses to yes/no items, with `cell` (tp, fp, tn, fn or unknown), scored by an SQL expression.

    If `shared`, only those to items that all the scope's runs have a score for.
    """
    study = scope.study
    table, words = outcomes(study, scope.selection), study.lasting.get("yes/no words", lambda: study.table(_WORDS))
    query = _ANSWERS.format(outcomes=table.name, words=words.name)
    unchanged = [each.run.run for each in treatments(study) if each.keeps_answers]
    answers = study.derive(query, query, unchanged=unchanged, **{"pass": PASS_MARK})
    by: Any = scope.by
    return scope.regrouped(
        f"""
        SELECT * REPLACE ({score} AS score) FROM {answers.name} JOIN item_groups USING (item)
        WHERE {on_shared_items(scope) if shared else "true"}""",
        by,
        scope.within,
        answers=answers,  # the table lasts as long as this scope holds it
    )


def items_in_cell(scope: Scope, run: Run, cell: str, shared: bool = False) -> list[str]:
    """The ids behind one of a run's counts in `yes_no`."""
    query = "SELECT DISTINCT id FROM picked JOIN items USING (item) WHERE cell = $cell ORDER BY id"
    return answered(yes_no_runs(scope), shared=shared).of_runs([run]).sql(query, cell=cell)["id"].tolist()
