"""Delimited text and workbooks: rows of cells under a header, which need not be the first row."""

import csv
import io
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import charset_normalizer
import python_calamine

from ...data.wording import listing
from ..names import KNOWN, normal
from ..source import BadFile
from ..values import text_of
from .frame import Frame, typed

Grid = Sequence[Sequence[Any]]

_HEADER_WITHIN = 30  # rows
_DELIMITERS = ",\t;|"


def read_delimited(path: Path) -> Frame:
    match = charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise BadFile(path, "This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = str(match)
    csv.field_size_limit(2**31 - 1)

    def fit(delimiter: str) -> tuple[int, int]:
        head = csv.reader(io.StringIO(text[: 1 << 16], newline=""), delimiter=delimiter)
        return max(map(_header_fit, itertools.islice(head, _HEADER_WITHIN)), default=(0, 0))

    delimiter = max(_DELIMITERS, key=fit)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: list[list[str]] = []
    lines = [1]  # where each row starts
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        if delimiter != "\t":
            raise BadFile(path, f"Line {lines[-1]}: a quotation mark is not closed or not doubled.") from error
        # Plain TSV has no quoting, so a cell may start with a quotation mark.
        rows = [line.removesuffix("\r").split("\t") for line in text.split("\n")]
        lines = list(range(1, len(rows) + 1))
    start = _header_row(rows)
    for row, line in zip(rows[start:], lines[start:], strict=False):
        if len(row) > len(rows[start]) and any(row[len(rows[start]) :]) and _header_fit(rows[start])[0]:
            cells = f"{len(row)} cells where the header has {len(rows[start])}"
            raise BadFile(path, f"Line {line}: {cells}. A cell that holds {delimiter!r} needs quotation marks.")
    return _frame(rows)


def read_workbook(path: Path) -> Frame:
    """The first sheet that has a header with known names."""
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            sheets = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    except python_calamine.CalamineError as error:
        raise BadFile(path, f"Not a readable workbook: {error}") from error
    fits = {name: _header_fit(rows[_header_row(rows)])[0] for name, rows in sheets.items() if rows}
    if not fits:
        return Frame()
    chosen = max(fits, key=lambda name: fits[name])
    others = [repr(name) for name, fit in fits.items() if name != chosen and fit >= 2]
    problem = f"only the sheet {chosen!r} was read, not {listing(others)}; save each as a file of its own"
    return _frame(sheets[chosen], [problem] if others else [])


def _header_fit(row: Sequence[Any]) -> tuple[int, int]:
    names = {normal(cell) for cell in row if isinstance(cell, str) and 0 < len(cell) < 80}
    return len(names & KNOWN), len(names)


def _header_row(rows: Grid) -> int:
    """The first of the rows that hold most known names; failing any, the first of the fullest."""
    fits = [_header_fit(row) for row in rows[:_HEADER_WITHIN]]
    by = 0 if any(known and names > 1 for known, names in fits) else 1
    return max(range(len(fits)), key=lambda index: (fits[index][1] > 1, fits[index][by]), default=0)


def _frame(rows: Grid, problems: Sequence[str] = ()) -> Frame:
    if not rows:
        return Frame()
    start = _header_row(rows)
    header = rows[start]
    # Files that were joined end to end repeat their header.
    body = [row for row in rows[start + 1 :] if row != header and any(str(cell).strip() for cell in row)]
    columns: dict[tuple[str, ...], Any] = {}
    problems = list(problems)
    for index, cell in enumerate(header):
        name = (text_of(cell) or "").strip()
        values = [row[index] if index < len(row) and row[index] != "" else None for row in body]
        if (name,) in columns:
            problems.append(f"two columns are named {name!r}; the first was read")
        elif name:
            columns[name,] = typed(values, set(map(type, values)) - {type(None)})
    return Frame(columns, len(body), problems)
