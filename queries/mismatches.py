"""What a pairing by id can hide: items that only one run has a score for, and ids with different questions."""

from collections.abc import Sequence

import pandas as pd

from ..data.catalog import Run
from ..data.study import Derived, Study
from .scope import Scope


def _wordings(study: Study) -> Derived:
    """(run, item, wording) for the items whose question differs between files. Case and spacing do not count."""
    query = """
        WITH asked AS (SELECT response, hash(question) AS exact FROM replies WHERE question != '')
        SELECT item FROM responses JOIN asked USING (response) GROUP BY item HAVING min(exact) < max(exact)"""
    varied = study.lasting.get("varied questions", lambda: study.sql(query))
    # With nothing varied, a false condition spares a second reading of every question.
    return study.derive(
        ("wordings",),
        r"""
        SELECT run, item, min(hash(regexp_replace(lower(question), '\s+', '', 'g'))) AS wording
        FROM replies JOIN (FROM responses SEMI JOIN varied USING (item)) USING (response)
        WHERE question != '' AND $some
        GROUP BY ALL
        """,
        varied=varied,
        some=len(varied) > 0,
    )


_REWORDED = """
    SELECT a.run AS run_a, b.run AS run_b, item
    FROM pairs JOIN {0} a ON a.run = run_a JOIN {0} b USING (item)
    WHERE b.run = run_b AND a.wording != b.wording AND item IN (SELECT item FROM picked_items)"""


def _frame(pairs: Sequence[tuple[Run, Run]]) -> pd.DataFrame:
    return pd.DataFrame([(a.run, b.run) for a, b in pairs], columns=["run_a", "run_b"], dtype=int)


def reworded_counts(scope: Scope, pairs: Sequence[tuple[Run, Run]]) -> pd.DataFrame:
    """run_a, run_b and `reworded`, for the pairs in which some id has different questions."""
    wordings = _wordings(scope.study)
    query = f"SELECT run_a, run_b, count(*) AS reworded FROM ({_REWORDED.format(wordings.name)}) GROUP BY ALL"
    return scope.sql(query, pairs=_frame(pairs))


def reworded_items(scope: Scope, a: Run, b: Run) -> pd.DataFrame:
    """id, question_a, question_b."""
    wordings = _wordings(scope.study)
    return scope.sql(
        f"""
        SELECT id, min(question) FILTER (run = run_a) AS question_a, min(question) FILTER (run = run_b) AS question_b
        FROM ({_REWORDED.format(wordings.name)}) JOIN items USING (item) JOIN responses USING (item)
             JOIN replies USING (response)
        WHERE run IN (run_a, run_b) AND question != ''
        GROUP BY item, id
        ORDER BY item
        """,
        pairs=_frame([(a, b)]),
    )


def unpaired_items(scope: Scope, a: Run, b: Run) -> pd.DataFrame:
    """id, the `run` that has no score for it, and the reason."""
    return scope.of_runs([a, b]).sql(
        """
        SELECT id, if(bool_or(run = $a AND score IS NOT NULL), $b, $a) AS run,
               if(count(DISTINCT picked.run) = 2, 'unscored', 'no response') AS reason
        FROM picked JOIN items USING (item)
        GROUP BY item, id
        HAVING count(DISTINCT picked.run) FILTER (score IS NOT NULL) = 1
        ORDER BY item
        """,
        a=a.run,
        b=b.run,
    )
