"""What became of every file."""

from collections import Counter

import msgspec
import pandas as pd

from ..data.catalog import PICTURES, Run
from ..data.result import Column, Table
from ..data.schema import PART_SHIFT
from ..data.selection import Selection
from ..data.study import Study
from ..data.wording import count, listing
from .outcomes import outcomes

_COLUMNS = (
    Column("file", "File"),
    Column("status", "Status"),
    Column("rows", "Rows", "count"),
    Column("message", "Message"),
)
_READ_COLUMNS = (
    Column("id", "Id"),
    Column("run", "Run"),
    Column("question", "Question"),
    Column("reference", "Reference"),
    Column("reply", "Reply"),
    Column("score", "Score", "number"),
)
_FIRST_ROWS, _LONGEST_CELL = 5, 110
_OUTCOMES = {"failed": "failed", "warning": "loaded with a warning", "loaded": "loaded", "skipped": "skipped"}


def files_table(study: Study) -> Table:
    """Those that need attention first."""
    files = sorted(study.catalog.files, key=lambda file: list(_OUTCOMES).index(file.status))
    frame = pd.DataFrame(map(msgspec.structs.asdict, files), columns=[column.name for column in _COLUMNS])
    return Table("Files", frame.astype({"rows": "Int64"}), _COLUMNS)


def files_finding(study: Study) -> str:
    statuses = Counter(file.status for file in study.catalog.files if file.file != PICTURES)
    if not statuses:
        return "No files were found."
    fates = listing(f"{statuses[status]:,} {word}" for status, word in _OUTCOMES.items() if statuses[status])
    found = (
        f"{count(len(study.runs), 'run')} of {count(len(study.benchmarks), 'benchmark')}" if study.runs else "No runs"
    )
    return f"{found}, from {count(statuses.total(), 'file')}: {fates}."


def first_responses(study: Study, part: int, selection: Selection) -> Table:
    """How the first rows of one file were understood."""
    scored = outcomes(study, selection)
    frame = study.sql(
        f"""
        WITH first AS (
            SELECT response, run, item, score
            FROM {scored.name}
            WHERE response >> {PART_SHIFT} = $part
            ORDER BY response
            LIMIT {_FIRST_ROWS}
        )
        SELECT response, id, run, question, reference, score
        FROM first JOIN items USING (item) JOIN questions USING (item)
        ORDER BY response
        """,
        part=part,
    )
    replies = study.replies(frame["response"])
    frame["reply"] = [replies[response]["reply"] for response in frame["response"]]
    for name in ("question", "reference", "reply"):
        frame[name] = [_start(text) for text in frame[name]]
    frame["run"] = [study.label(study.runs[run]) for run in frame["run"]]
    filled = tuple(column for column in _READ_COLUMNS if column.name == "score" or frame[column.name].notna().any())
    return Table("The first rows, as they were read", frame, filled)


def _start(text: object) -> str | None:
    if not isinstance(text, str) or not text:
        return None
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL].rstrip()}…"


def runs_in(study: Study, part: int) -> list[Run]:
    query = f"SELECT DISTINCT run FROM responses WHERE response >> {PART_SHIFT} = $part ORDER BY run"
    return [study.runs[run] for run in study.sql(query, part=part)["run"]]
