"""A part is what one source parsed to, checked and stored as one Parquet file."""

import dataclasses
import functools
import os
import time
import uuid
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..data.wording import count, listing
from .arrow import Cells, first_rows, last_rows, pc, present
from .rows import FIXED, column, family
from .source import Parsed, Report, RunInfo
from .values import as_text, is_blank

_ROW_GROUP = 2048  # rows; showing one reply reads one group
_LONG = ("reply", "answer", "error", "steps", "question", "reference", "options")
_SAMPLED = 64

Sample = dict[str, tuple[str, str, str]]  # id -> question, reference, category


class About(msgspec.Struct, frozen=True):
    reports: list[Report]
    runs: list[RunInfo]
    filled: list[str]  # the columns that hold anything
    sample: Sample  # of the lowest ids: enough to tell whether two files speak of the same items
    embedded: list[str] = []  # the names of the pictures that the source held


@dataclasses.dataclass(frozen=True, eq=False)
class Part:
    file: Path
    about: About
    narrow: pa.Table  # without the long texts

    @functools.cached_property
    def source(self) -> Path:
        return Path(self.about.reports[0].path)

    @functools.cached_property
    def embedded(self) -> dict[str, str]:
        """The real path of each picture that the source held, by its name in the rows."""
        folder = self.about.embedded and _picture_folder(self.file).resolve()
        return {name: f"{folder}{os.sep}{name}" for name in self.about.embedded}

    def read(self, name: str) -> Cells:
        with pq.ParquetFile(self.file) as file:
            return file.read([name])[name]


def write_part(parsed: Parsed, file: Path) -> None:
    rows, ids, problems = _checked(parsed.rows)
    reports = list(parsed.reports)
    if problems:
        main = reports[0]
        status = "warning" if main.status == "loaded" else main.status
        reports[0] = Report(main.path, status, main.rows, " ".join([*problems, main.message]).strip())
    filled = [name for name in rows.column_names if rows[name].null_count < rows.num_rows]
    about = About(reports, list(parsed.runs), filled, _sample(rows, ids), list(parsed.embedded))
    _write_pictures(parsed.embedded, _picture_folder(file))
    rows = rows.append_column("empty", is_blank(rows["reply"])).append_column("failed", pc.is_valid(rows["error"]))
    rows = rows.append_column("stepped", pc.is_valid(rows["steps"]))
    # Not compressed: that would take longer than parsing did.
    plain: Any = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}
    written = time.time_ns() // 1000 * 1000
    with pq.ParquetWriter(file, rows.schema, write_page_checksum=True, **plain) as writer:
        writer.write_table(rows, row_group_size=_ROW_GROUP)
        writer.add_key_value_metadata({"evalsight": (text := msgspec.json.encode(about)), "seal": _seal(text, written)})
    os.utime(file, ns=(written, written))


def _seal(about: bytes, written: int) -> bytes:
    return f"{zlib.crc32(about)} {written}".encode()


def read_part(file: Path) -> Part:
    """Raises if it is damaged. The long texts are checked only if the file was touched after it was written."""
    with pq.ParquetFile(file, page_checksum_verification=True) as stored:
        text, seal = (stored.metadata.metadata[key] for key in (b"evalsight", b"seal"))
        if seal != _seal(text, file.stat().st_mtime_ns):
            if seal != _seal(text, int(seal.partition(b" ")[2])):
                raise ValueError("its description is damaged")
            stored.scan_contents()
        about = msgspec.json.decode(text, type=About)
        if about.embedded and not {each.name for each in os.scandir(_picture_folder(file))}.issuperset(about.embedded):
            raise FileNotFoundError("its pictures were deleted")
        long = {*_LONG, *(name for name, _ in family(about.filled, "detail"))}
        wanted = {*about.filled, "run", "item", "repeat", "rater", "empty", "failed", "stepped"} - long
        names = [name for name in stored.schema_arrow.names if name in wanted]
        return Part(file, about, stored.read(names, use_threads=False).combine_chunks())


def _picture_folder(part: Path) -> Path:
    """One for all parts: pictures are named by their content, and the runs of a benchmark hold the same ones."""
    return part.parents[1] / "pictures"


def _write_pictures(pictures: Mapping[str, bytes], folder: Path) -> None:
    if pictures:
        folder.mkdir(exist_ok=True, mode=0o700)
    for name, content in pictures.items():
        if not (folder / name).exists():
            draft = folder / f"draft-{uuid.uuid4().hex}"
            draft.write_bytes(content)
            draft.replace(folder / name)


def _checked(rows: pa.Table) -> tuple[pa.Table, Cells, list[str]]:
    """With every fixed column, an id in every row, no row twice, and scores in 0..1. Also, the distinct ids."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns |= {name: pa.nulls(rows.num_rows, kind) for name, kind in FIXED.items() if name not in columns}
    problems: list[str] = []
    for name, (metric, _) in family(rows.column_names, "score"):
        scores = columns[name]
        columns[name] = pc.if_else(pc.and_(pc.greater_equal(scores, 0), pc.less_equal(scores, 1)), scores, None)
        if outside := columns[name].null_count - scores.null_count - (pc.sum(pc.is_nan(scores)).as_py() or 0):
            problems.append(f"{count(outside, 'score')} of {metric!r} outside 0 to 1 left unscored.")
    rows = pa.table(columns)
    if nameless := rows["item"].null_count:
        problems.append(f"{count(nameless, 'row')} with no id left out.")
        rows = rows.filter(present(rows["item"]))
    if len(ids := pc.unique(rows["item"])) < rows.num_rows:
        kept = last_rows([rows[name] for name in ("item", "run", "repeat", "rater")])
        if len(kept) < rows.num_rows:
            again = pc.unique(rows["item"].take(np.setdiff1d(np.arange(rows.num_rows), kept))).to_pylist()
            problems.append(f"{count(rows.num_rows - len(kept), 'row')} replaced by a later one of the same id")
            problems[-1] += f" ({listing(again)}). If they are repeats, number them in a column named repeat."
            rows = rows.take(kept)
    return rows, ids, problems


def _sample(rows: pa.Table, ids: Cells) -> Sample:
    if not rows.num_rows:
        return {}
    # Lowest as numbers are: as text, the lowest of 1 to 9,000 and of 1 to 90 have next to none in common.
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    lowest = ids.take(pc.select_k_unstable(keys, _SAMPLED, [("length", "ascending"), ("id", "ascending")]))
    places = np.asarray(pc.fill_null(pc.index_in(rows["item"], lowest), -1))
    chosen = np.zeros(rows.num_rows, bool)
    chosen[first_rows(places, places >= 0, len(lowest))] = True
    flags, given = pa.array(chosen), set(rows.column_names)  # `take` would first copy all the questions
    texts = [
        as_text(rows[name].filter(flags)).to_pylist() if name in given else [None] * len(lowest)
        for name in ("item", "question", "reference", column("facet", "category"))
    ]
    return {
        str(name): ((question or "")[-2000:], (reference or "")[:200], category or "")
        for name, question, reference, category in zip(*texts, strict=True)
    }
