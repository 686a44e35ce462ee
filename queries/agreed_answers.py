"""Items on which strong runs give the same answer, and are all marked wrong for it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..data.catalog import Run
from .outcomes import PASS_MARK
from .scope import Scope

LEAST_AGREEING = 3
LEAST_SHARE = 2 / 3  # of the strong runs that have a score on the item
MOST_CHANCE = 0.05
SHORT = 40  # characters: a reply this short is its own answer
_TYPICAL = 20  # wrong answers to other items, from which their frequencies can be told


def _plain(text: str) -> str:
    """SQL for an answer without its case and wrapping. Signs and decimal points stay."""
    unboxed = rf"regexp_replace(lower({text}), '^[\s$]*\\boxed\{{(.*)\}}[\s$.]*$', '\1')"
    trimmed = rf"""regexp_replace({unboxed}, '^[\s$*"`]+|[\s$*"`.!]+$', '', 'g')"""
    return rf"regexp_replace({trimmed}, '^\(?(\pL)\)$|^(-?\d+)\.0+$', '\1\2')"


# These two read every reply and question, so they are kept.
_KEYS = f"""
    SELECT item, {_plain("reference")} AS key, list_transform(options, lambda each: {_plain("each")}) AS options
    FROM questions"""
_TEXTS = f"""
    WITH texts AS (
        SELECT response, coalesce(nullif(answer, ''), reply) AS text
        FROM replies
        WHERE length(coalesce(nullif(answer, ''), reply)) <= {SHORT}
    ), spellings AS (
        SELECT text, {_plain("text")} AS said FROM (SELECT DISTINCT text FROM texts)
    )
    SELECT response, text, said FROM texts JOIN spellings USING (text)"""

# An option's text and its letter are one answer. A run's answer is the one that most of its repeats give.
_QUERY = """
    WITH repeats AS (
        SELECT run, item, count(score) AS n FROM picked GROUP BY ALL HAVING avg(score) < $mark
    ), said AS (
        SELECT run, item, min(text) AS text,
               if(regexp_full_match(said, '[a-z]') OR list_position(options, said) IS NULL, said,
                  chr(96 + list_position(options, said))) AS answer
        FROM picked JOIN {texts} USING (response) JOIN {keys} USING (item) JOIN repeats USING (run, item)
        WHERE score < $mark AND said NOT IN ('', 'none', 'null', 'nan', 'n/a')
        GROUP BY ALL
        HAVING 2 * count(*) > any_value(n)
    ), votes AS (
        SELECT item, answer, mode(text ORDER BY text) AS text, count(*) AS agreeing,
               count(*) FILTER (list_contains($strong::INTEGER[], run)) AS strong_agreeing
        FROM said
        GROUP BY ALL
    )
    SELECT votes.*, coalesce(key, '') AS key, coalesce(len(options), 0) AS options,
           coalesce(answer = key OR (NOT regexp_full_match(key, '[a-z]')
                                     AND answer = chr(96 + list_position(options, key))), false) AS matches
    FROM votes JOIN {keys} USING (item)"""


def agreed_answers(setting: Scope, strong: Sequence[Run], items: pd.DataFrame) -> pd.DataFrame:
    """item, text, agreeing, chance, matches (the reference). `items` has item, strong, strong_right and wrong.

    Wrong runs can agree for want of choice, as they must on a yes-or-no question, or by a habit such as answering 0.
    `chance` bounds the probability of so many agreeing in those ways.
    """
    from scipy.special import comb

    keys, texts = setting.study.derive("answer keys", _KEYS), setting.study.derive("short answers", _TEXTS)
    votes = setting.sql(
        _QUERY.format(keys=keys.name, texts=texts.name), strong=[run.run for run in strong], mark=PASS_MARK
    )

    def elsewhere(*keys: str) -> pd.Series:
        """Wrong answers to other items that are alike in these keys."""
        everywhere = votes.groupby(list(keys))["agreeing"].transform("sum") if keys else votes["agreeing"].sum()
        return everywhere - votes.groupby(["item", *keys])["agreeing"].transform("sum")

    alike = (elsewhere("key", "answer") / elsewhere("key")).where(elsewhere("key") >= _TYPICAL, 0)
    habit = np.maximum(alike, (elsewhere("answer") + 1) / (elsewhere() + _TYPICAL))
    choices = np.where(votes["options"] > 1, 1 / np.maximum(votes["options"] - 1, 1), 0)
    forced = votes["answer"].isin(["yes", "no", "true", "false"])
    votes = votes.assign(usual=np.maximum(np.maximum(habit, choices), forced)).merge(items)
    chance = np.minimum(comb(votes["wrong"], votes["agreeing"]) * votes["usual"] ** (votes["agreeing"] - 1), 1)
    votes = votes.assign(chance=chance)
    agreed = (votes["agreeing"] >= LEAST_AGREEING) & (votes["strong_agreeing"] >= LEAST_SHARE * votes["strong"] - 1e-9)
    telling = (
        (votes["strong_agreeing"] > 1) & (votes["strong_right"] == 0) & ((chance <= MOST_CHANCE) | votes["matches"])
    )
    return votes.loc[agreed & telling, ["item", "text", "agreeing", "chance", "matches"]]
