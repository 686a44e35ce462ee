"""What became of every file."""

from collections import Counter

import msgspec
import pandas as pd

from ..data.catalog import PICTURES
from ..data.result import Column, Table
from ..data.study import Study
from ..data.wording import count, listing

_COLUMNS = (
    Column("file", "File"),
    Column("status", "Status"),
    Column("rows", "Rows", "count"),
    Column("message", "Message"),
)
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
    outcomes = listing(f"{statuses[status]:,} {word}" for status, word in _OUTCOMES.items() if statuses[status])
    found = (
        f"{count(len(study.runs), 'run')} of {count(len(study.benchmarks), 'benchmark')}" if study.runs else "No runs"
    )
    return f"{found}, from {count(statuses.total(), 'file')}: {outcomes}."
