"""The tables that users query and export. They hold what a Selection keeps, under its scoring rules and the reviews."""

import contextlib
import shutil
import tempfile
import time
import weakref
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ...data.memo import Memo
from ..outcomes import outcomes
from ..reviews.reviewed import exclusions, reviewed
from ..scope import Scope
from ..total_counts import total_counts


@dataclass(frozen=True)
class Relation:
    row: str  # what one is
    query: str  # it can read the study's tables and those of _KEPT


_KEPT = """
    WITH kept_runs AS (FROM runs WHERE list_contains($runs::INTEGER[], run)),
    kept AS (FROM {outcomes} SEMI JOIN kept_runs USING (run) SEMI JOIN kept_items USING (item))"""
_NAMES = "runs.benchmark, model, condition"

RELATIONS = {
    "outcomes": Relation(
        "a response, with the score that every analysis reads; NULL is unscored",
        f"""
        SELECT {_NAMES}, id, kept.repeat::VARCHAR AS repeat, kept.rater, score::DOUBLE AS score, empty, failed,
               kept.run, kept.item, response, kept.cluster
        FROM kept JOIN runs USING (run) JOIN items USING (item) JOIN responses USING (response)
        ORDER BY kept.run, response""",
    ),
    "runs": Relation("a model on a benchmark under a condition", "FROM kept_runs ORDER BY run"),
    "items": Relation(
        "an item, with its question and reference",
        """
        SELECT item, benchmark, id, question, reference, options, cluster,
               item IN (SELECT unnest($excluded::INTEGER[])) AS excluded
        FROM items LEFT JOIN questions USING (item) SEMI JOIN kept_items USING (item)
        ORDER BY item""",
    ),
    "facets": Relation("one value of a facet of an item", "FROM facets SEMI JOIN kept_items USING (item)"),
    "details": Relation("another field of an item", "FROM details SEMI JOIN kept_items USING (item)"),
    "pictures": Relation("a picture of an item", "FROM pictures SEMI JOIN kept_items USING (item)"),
    # As a join, this may hold every text in memory.
    "replies": Relation(
        "the text of a response", "FROM replies WHERE coalesce(response IN (SELECT response FROM kept), false)"
    ),
    "scores": Relation(
        "a stored verdict, before any rule or review",
        "SELECT response, metric, judge, score FROM scores SEMI JOIN kept USING (response)",
    ),
    "measures": Relation("a number logged with a response", "FROM measures SEMI JOIN kept USING (response)"),
    "totals": Relation(
        "a run that has totals and no responses",
        f"SELECT {_NAMES}, n, correct, unscored, run::INTEGER AS run FROM run_totals JOIN runs USING (run)",
    ),
    "reviews": Relation(
        "a review that stands",
        """
        FROM standing SEMI JOIN kept_items USING (item)
        WHERE run IS NULL OR run IN (SELECT run FROM kept_runs)
        ORDER BY time""",
    ),
}

_PREFIX, _DAY = "evalsight-sql-", 86_400
_REVIEW_COLUMNS = pa.schema(
    {"kind": pa.string(), "value": pa.string(), "run": pa.int32(), "item": pa.int32(), "response": pa.int64()}
    | {"time": pa.string()}
)


class Tables:
    """Each is written as Parquet when first asked for, into a private folder that goes with this object."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self._written = scope, Memo(len(RELATIONS))
        with scope.study.reviews.held():
            self._outcomes = outcomes(scope.study, scope.selection)
            self._values = {
                "runs": [run.run for run in scope.runs],
                "kept_items": scope.narrowed(apply_reviews="none").sql("SELECT item FROM picked_items"),
                "excluded": exclusions(scope.study, scope.selection),
                "run_totals": total_counts(scope).groupby("run", as_index=False).sum(),
                "standing": _standing(scope),
            }
        _remove_abandoned()
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def _query(self, name: str) -> str:
        return f"{_KEPT.format(outcomes=self._outcomes.name)} {RELATIONS[name].query}"

    def columns(self, name: str) -> dict[str, str]:
        """Their names and SQL types."""

        def describe() -> dict[str, str]:
            with self.scope.study.execute(f"FROM ({self._query(name)}) LIMIT 0", self._values) as cursor:
                return {column: str(kind) for column, kind, *_ in cursor.description}

        return self.scope.study.lasting.get(("columns", name), describe)

    def file(self, name: str) -> Path:
        path = self.folder / f"{name}.parquet"

        def write() -> None:
            query = f"COPY ({self._query(name)}) TO $path (FORMAT parquet, ROW_GROUP_SIZE 20000)"
            self.scope.study.execute(query, self._values | {"path": str(path)}).close()

        self._written.get(name, write)
        if not path.exists():  # the system clears temporary files under a server that runs for days
            self.folder.mkdir(mode=0o700, exist_ok=True)
            write()
        return path


def tables_of(scope: Scope) -> Tables:
    """The last few are kept."""
    with scope.study.reviews.held():
        key = (scope.selection, scope.study.reviews.now.version)
        return scope.study.lasting.get("sql tables", lambda: Memo(2)).get(key, lambda: Tables(scope))


def _remove_abandoned() -> None:
    """A killed process leaves its folder. One that is still running writes its files again."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if folder.lstat().st_mtime < time.time() - _DAY:
                shutil.rmtree(folder)


def _standing(scope: Scope) -> pa.Table:
    rows: list[dict[str, str | int | None]] = []
    if scope.selection.apply_reviews != "none":
        state = reviewed(scope.study)
        rows = [
            {"kind": each.record.kind, "value": each.record.value, "time": each.record.time.isoformat()}
            | {"run": each.run, "item": each.item, "response": each.response}
            for kind in (state.verdicts, state.excluded, state.tags, state.notes, state.labels)
            for each in kind.values()
        ]
    return pa.Table.from_pylist(rows, _REVIEW_COLUMNS)
