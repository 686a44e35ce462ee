"""The long texts of responses, which stay on disk in the cache's Parquet files."""

import bisect
import glob
import itertools
from collections import defaultdict
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Struct

from .errors import EvalsightError
from .schema import PART_SHIFT, REPLY_COLUMNS

CACHE_GONE = "The cached replies were deleted while in use. Open the results again to rebuild them."

Texts = dict[str, str | None]  # by the names of REPLY_COLUMNS


class ReplyFiles(Struct, frozen=True):
    """A part has a file of its own, unless it is one of many small ones. Those share a file that numbers its rows."""

    own: dict[int, str] = {}  # by part
    shared: str | None = None
    starts: dict[int, int] = {}  # by part, its first row in `shared`

    @property
    def paths(self) -> list[str]:
        return [*self.own.values(), *filter(None, [self.shared])]

    def view(self) -> str:
        """The query of the view `replies`."""
        own = f"({list(self.own)}[file_index::BIGINT + 1]::BIGINT << {PART_SHIFT}) + file_row_number"
        scans = [_scan(own, self.own.values())] if self.own else []
        scans += [_scan("response", [self.shared])] if self.shared else []
        nothing = ", ".join(f"NULL::VARCHAR AS {name}" for name in REPLY_COLUMNS)
        return " UNION ALL ".join(scans) or f"SELECT NULL::BIGINT AS response, {nothing} LIMIT 0"

    def read(self, responses: Iterable[int]) -> dict[int, Texts]:
        """The texts of a few responses, without a scan of the others."""
        rows: dict[str, dict[int, int]] = defaultdict(dict)
        for response in sorted(map(int, responses)):
            part, row = divmod(response, 1 << PART_SHIFT)
            rows[self.own.get(part) or str(self.shared)][response] = self.starts.get(part, 0) + row
        try:
            return {response: texts for path, each in rows.items() for response, texts in _read(path, each).items()}
        except (OSError, pa.ArrowInvalid) as error:
            raise EvalsightError(CACHE_GONE) from error


def _scan(response: str, paths: Iterable[str]) -> str:
    # A view takes no bound parameters, and DuckDB reads a path as a pattern.
    files = ", ".join("'" + glob.escape(path).replace("'", "''") + "'" for path in paths)
    return f"""
        SELECT {response} AS response, {", ".join(REPLY_COLUMNS)}
        FROM read_parquet([{files}], hive_partitioning = false)
        WHERE run IS NOT NULL"""


def _read(path: str, rows: dict[int, int]) -> dict[int, Texts]:
    """`rows` gives each response's row, in order."""
    found: dict[int, Texts] = {}
    with pq.ParquetFile(path) as file:
        sizes = (file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
        starts = list(itertools.accumulate(sizes, initial=0))
        for group, members in itertools.groupby(rows, lambda each: bisect.bisect(starts, rows[each]) - 1):
            texts = file.read_row_group(group, columns=list(REPLY_COLUMNS), use_threads=False)
            found |= {each: texts.slice(rows[each] - starts[group], 1).to_pylist()[0] for each in members}
    return found
