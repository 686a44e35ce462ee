"""What holds for the rows of every reader, and what the assembly needs to know of them."""

from collections.abc import Collection

import msgspec
import numpy as np
import pyarrow as pa

from ..data.wording import count, listing
from .arrow import Cells, first_rows, last_rows, pc, present
from .rows import FIXED, column, family
from .source import Parsed, Report, RunInfo
from .values import as_text, is_blank

_SAMPLED = 64

# Of each row: whether its reply is blank, whether it has an error, and whether one of its steps is a tool call.
# The first is null where it has no reply, and the last where it has no steps.
FLAGS = ("empty", "failed", "called")

Sample = dict[str, tuple[str, str, str]]  # id -> question, reference, category


class About(msgspec.Struct, frozen=True):
    reports: list[Report]
    runs: list[RunInfo]
    filled: list[str]  # the columns that hold anything
    sample: Sample  # of the lowest ids: enough to tell whether two files speak of the same items
    embedded: list[str] = []  # the names of the pictures that the source held


def checked(parsed: Parsed) -> tuple[pa.Table, About]:
    """The rows as a part stores them, with their FLAGS."""
    rows, ids, problems = _mended(parsed.rows)
    reports = list(parsed.reports)
    if problems:
        main = reports[0]
        status = "warning" if main.status == "loaded" else main.status
        reports[0] = Report(main.path, status, main.rows, " ".join([*problems, main.message]).strip())
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    filled = [name for name, cells in columns.items() if cells.null_count < len(cells)]
    called = (
        pc.match_substring(rows["steps"], '"kind":"tool"') if "steps" in filled else pa.nulls(len(rows), pa.bool_())
    )
    columns |= zip(FLAGS, (is_blank(rows["reply"]), pc.is_valid(rows["error"]), called), strict=True)
    return pa.table(columns), About(
        reports, list(parsed.runs), filled, _sample(rows, ids, filled), list(parsed.embedded)
    )


def _mended(rows: pa.Table) -> tuple[pa.Table, Cells, list[str]]:
    """With every fixed column, an id in every row, no row twice, and scores in 0..1. Also, the distinct ids."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True))
    columns |= {name: pa.nulls(rows.num_rows, kind) for name, kind in FIXED.items() if name not in columns}
    columns |= {name: columns[name].cast(kind) for name, kind in FIXED.items() if columns[name].type != kind}
    problems: list[str] = []
    for name, (metric, _) in family(rows.column_names, "score"):
        scores = np.asarray(columns[name], float)  # null is NaN
        usable = (scores >= 0) & (scores <= 1)
        if usable.sum() + columns[name].null_count < len(scores):
            columns[name] = pa.array(scores, mask=~usable)
        if outside := int((~usable & ~np.isnan(scores)).sum()):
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


def _sample(rows: pa.Table, ids: Cells, filled: Collection[str]) -> Sample:
    names = ("item", "question", "reference", column("facet", "category"))
    rows = rows.select([name for name in names if name in filled])
    if rows.num_rows > min(len(ids), _SAMPLED):
        # Lowest as numbers are: as text, the lowest of 1 to 9,000 and of 1 to 90 have next to none in common.
        keys = pa.table({"length": pc.binary_length(ids), "id": ids})
        lowest = ids.take(pc.select_k_unstable(keys, _SAMPLED, [("length", "ascending"), ("id", "ascending")]))
        places = np.asarray(pc.fill_null(pc.index_in(rows["item"], lowest), -1))
        chosen = np.zeros(rows.num_rows, bool)
        chosen[first_rows(places, places >= 0, len(lowest))] = True
        rows = rows.filter(chosen)  # `take` would first copy all the questions
    texts = [as_text(rows[name]).to_pylist() if name in filled else [None] * rows.num_rows for name in names]
    return {
        str(name): ((question or "")[-2000:], (reference or "")[:200], category or "")
        for name, question, reference, category in zip(*texts, strict=True)
    }
