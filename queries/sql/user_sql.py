"""A user's own query over the documented tables."""

import atexit
import contextlib
import dataclasses
import json
import re
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...data.errors import EvalsightError
from ...data.processes import Process, started, stop
from ...data.wording import UNDEFINED
from ..scope import Scope
from . import engine as sql_engine
from .tables import RELATIONS, tables_of

_spare, _spare_lock = list[Process](), threading.Lock()


@dataclass(frozen=True)
class Limits:
    seconds: float = 20
    rows: int = 10_000
    characters: int = 20_000_000  # of the whole answer
    mebibytes: int = 2048


@dataclass(frozen=True)
class Answer:
    frame: pd.DataFrame
    cut: bool  # there are more rows than the limits let through

    def texts(self) -> Iterator[tuple[str, list[str], bool]]:
        """Each column's name, its cells, and whether they are numbers, which keep ten digits."""
        for name, values in self.frame.items():
            form = "{:.10g}".format if values.dtype == float else str
            cells = [UNDEFINED if gone else form(each) for each, gone in zip(values, values.isna(), strict=True)]
            yield str(name), cells, values.dtype != object


EXAMPLES = {
    "Accuracy of each run": """\
SELECT benchmark, model, condition, count(score) AS n, avg(score) AS accuracy
FROM outcomes
GROUP BY ALL
ORDER BY benchmark, condition, accuracy DESC""",
    "Accuracy by every facet": """\
SELECT benchmark, facet, value, model, condition, count(score) AS n, avg(score) AS accuracy
FROM outcomes JOIN facets USING (item)
GROUP BY ALL
HAVING n >= 10
ORDER BY ALL""",
    "Items that no model solves": """\
SELECT item, items.id, question, reference, count(DISTINCT run) AS runs
FROM outcomes JOIN items USING (item)
WHERE model != 'humans' AND score IS NOT NULL
GROUP BY ALL
HAVING max(score) = 0
ORDER BY runs DESC, item""",
    "The commonest wrong replies": """\
SELECT benchmark, model, condition, left(coalesce(answer, reply), 80) AS said, count(*) AS times
FROM outcomes JOIN replies USING (response)
WHERE score = 0
GROUP BY ALL
ORDER BY times DESC, model, said
LIMIT 50""",
    "Replies on which judges disagree": """\
SELECT benchmark, model, condition, id, response, metric,
       string_agg(judge || ': ' || scores.score, ', ' ORDER BY judge) AS verdicts
FROM outcomes JOIN scores USING (response)
GROUP BY ALL
HAVING min(scores.score) < max(scores.score)
ORDER BY ALL""",
    "A column for each model": """\
PIVOT (SELECT benchmark, condition, id, model, score FROM outcomes)
ON model USING avg(score)
ORDER BY benchmark, condition, id""",
}


def run_query(scope: Scope, query: str, limits: Limits | None = None) -> Answer:
    """With `limits`, it runs in a process of its own that can read nothing but the tables."""
    if limits:
        with _engine() as process:  # it starts while the tables are written
            reply = _apart(process, _request(scope, query) | {"limits": dataclasses.asdict(limits)}, limits)
    else:
        reply = sql_engine.answer(**_request(scope, query), limits=None)
    if "error" in reply:
        raise EvalsightError(reply["error"])
    values = list(zip(*reply["rows"], strict=True)) or [()] * len(reply["columns"])
    columns: dict[str, pd.Series] = {}
    for name, kind, own in zip(reply["columns"], reply["types"], values, strict=True):
        while name in columns:
            name += "_"
        fits = kind == "whole" and all(each is None or abs(each) < 2**63 for each in own)
        columns[name] = pd.Series(own, dtype="Int64" if fits else float if kind == "real" else object)
    return Answer(pd.DataFrame(columns), reply["cut"])


def _request(scope: Scope, query: str) -> dict[str, Any]:
    tables, words = tables_of(scope), set(re.findall(r"\w+", query.lower()))
    return {
        "query": query,
        "files": {name: str(tables.file(name)) for name in RELATIONS if name in words},
        "schemas": {name: tables.columns(name) for name in RELATIONS},
    }


def _apart(process: Process, request: dict[str, Any], limits: Limits) -> dict[str, Any]:
    try:
        output, _ = process.communicate(json.dumps(request).encode(), limits.seconds)
    except subprocess.TimeoutExpired:
        return {"error": f"The query was stopped after {limits.seconds:g} seconds. `evalsight sql` has no limit."}
    if process.returncode:
        return {"error": f"The query ended abruptly; it may need more memory than its {limits.mebibytes:,} MiB."}
    return json.loads(output)


@contextlib.contextmanager
def _engine() -> Iterator[Process]:
    """A process for one query. Its imports take longer than most queries, so the next one is started ahead."""
    with _spare_lock:
        process = _spare.pop() if _spare else started(sql_engine.__file__)
    if process.poll() is not None:
        stop(process)
        process = started(sql_engine.__file__)
    try:
        yield process
    finally:
        stop(process)
        with _spare_lock:
            _spare[:] = _spare or [started(sql_engine.__file__)]


@atexit.register
def _end_spare() -> None:
    for process in _spare:
        stop(process)
