"""The length of every reply in one unit, counted once for a study."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..data.catalog import Run
from ..data.errors import EvalsightError
from ..data.study import Derived, Study

Unit = Literal["tokens", "reasoning", "output", "words", "characters", "cl100k_base"]
Counter = Callable[[pa.Array], NDArray[np.int64]]

UNIT_NAMES: dict[Unit, str] = {
    "tokens": "tokens",
    "reasoning": "reasoning tokens",
    "output": "tokens with reasoning",
    "words": "words",
    "characters": "characters",
    "cl100k_base": "cl100k_base tokens",
}
_BATCH = 4096  # replies
_WIDE_SPACES = [chr(code).encode() for code in range(0x80, 0x3001) if chr(code).isspace()]
# Most logs count reasoning among the output tokens. A run where some reply has more of it than output logs it apart.
_LOGGED = """
    WITH logged AS (
        SELECT response, run, max(value) FILTER (name = 'tokens') AS tokens,
               coalesce(max(value) FILTER (name = 'reasoning_tokens'), 0) AS reasoning
        FROM measures JOIN responses USING (response)
        WHERE name IN ('tokens', 'reasoning_tokens')
        GROUP BY ALL
    ), habits AS (SELECT run, bool_or(reasoning > tokens) AS apart FROM logged GROUP BY run)
    SELECT response, round({})::BIGINT AS length FROM logged JOIN habits USING (run) WHERE tokens >= 0"""
_IN_SQL = {
    "tokens": _LOGGED.format("if(apart, tokens, tokens - reasoning)"),
    "output": _LOGGED.format("if(apart, tokens + reasoning, tokens)"),
    "reasoning": "SELECT response, round(value)::BIGINT AS length FROM measures WHERE name = 'reasoning_tokens'",
    "characters": "SELECT response, length(reply) AS length FROM replies WHERE reply IS NOT NULL",
}


def has_unit(run: Run, unit: Unit) -> bool:
    needed = {"tokens": ["tokens"], "reasoning": ["reasoning_tokens"], "output": ["tokens"]}.get(unit)
    return run.has_replies if needed is None else set(needed) <= set(run.measures)


def reply_lengths(study: Study, unit: Unit) -> Derived:
    """(response, length). It outlasts reviews and other derived tables, since counting reads every reply."""

    def derive() -> Derived:
        if unit in _IN_SQL:
            return study.table(_IN_SQL[unit])
        counted = _count(study, count_words if unit == "words" else _tokeniser())
        return study.table("FROM counted", counted=counted)

    return study.lasting.get(("lengths", unit), derive)


def _count(study: Study, counter: Counter) -> pa.Table:
    responses, lengths = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    with study.execute("FROM replies LIMIT 0", {}) as cursor:  # a relation streams, where a result would be copied
        for batch in cursor.sql("SELECT response, reply FROM replies WHERE reply IS NOT NULL").to_arrow_reader(_BATCH):
            responses.append(np.array(batch["response"]))
            lengths.append(counter(batch["reply"]))
    return pa.table({"response": np.concatenate(responses), "length": np.concatenate(lengths)})


def count_words(texts: pa.Array) -> NDArray[np.int64]:
    """What `len(text.split())` gives, from the UTF-8 bytes: making the words would take several times as long."""
    texts = texts.cast(pa.large_string())
    _, bounds, content = texts.buffers()
    edges = np.frombuffer(bounds, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    data = np.frombuffer(content, np.uint8)[edges[0] : edges[-1]]
    edges = edges - edges[0]
    space = (data - 9 < 5) | (data - 28 < 5)  # the bytes wrap round below 0
    leads = np.flatnonzero(data >= 0xC2)
    codes = sum(data.take(leads + place, mode="clip").astype(np.int64) << 8 * (2 - place) for place in range(3))
    for size in (2, 3):
        wanted = [int.from_bytes(each, "big") for each in _WIDE_SPACES if len(each) == size]
        space[leads[np.isin(codes >> 8 * (3 - size), wanted)][:, None] + np.arange(size)] = True
    opens = np.concatenate([[True], space])
    opens[edges] = True
    return np.diff(np.searchsorted(np.flatnonzero(opens[:-1] & ~space), edges))


def _tokeniser() -> Counter:
    try:
        import tiktoken
    except ImportError as error:
        raise EvalsightError("The unit cl100k_base needs tiktoken: pip install tiktoken") from error
    try:
        encoding: Any = tiktoken.get_encoding("cl100k_base")
    except (OSError, ValueError) as error:
        raise EvalsightError(
            "tiktoken could not download the cl100k_base vocabulary, which it needs once. Go online and try again, "
            "set TIKTOKEN_CACHE_DIR to a folder that holds it, or choose another unit."
        ) from error
    return lambda texts: np.array([len(encoding.encode_ordinary(text)) for text in texts.to_pylist()], np.int64)
