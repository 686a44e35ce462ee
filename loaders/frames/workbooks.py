"""Workbooks. Sheets with the same columns are read as one table, with the sheet's name in a column of its own."""

import contextlib
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import python_calamine

from ...data.wording import listing
from .. import limits
from ..names import KNOWN, normal
from ..source import BadFile
from .frame import SHEET, Frame
from .grids import Grid, body_of, column_keys, from_grid, header_fit, header_row

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(path: Path, sheet: str | None = None) -> Frame:
    """The sheet that is named; else the one with most usual names in its header, and the others like it."""
    sheets = sheet_grids(path, sheet)
    headers = {name: rows[header_row(rows)] for name, rows in sheets.items()}
    if not headers:
        return Frame()
    chosen = max(headers, key=lambda name: header_fit(headers[name])[0])
    alike = [name for name, header in headers.items() if _kind(header) == _kind(headers[chosen])]
    others = [repr(name) for name, header in headers.items() if name not in alike and header_fit(header)[0] >= 2]
    problem = f"only {listing(map(repr, alike))} of its sheets was read, not {listing(others)}, whose columns differ"
    problems = [f"{problem}; choose another on the Files page, or save each as a file of its own"] if others else []
    if len(alike) == 1:
        return from_grid(sheets[chosen], problems)
    return _stacked({name: sheets[name] for name in alike}, problems)


def sheet_names(path: Path) -> list[str]:
    try:
        _check_size(path)
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            return book.sheet_names
    except (python_calamine.CalamineError, BadFile):
        return []


def _kind(header: Any) -> set[str]:
    names = {normal(str(cell)) for cell in header} - {""}
    return names & KNOWN if len(names & KNOWN) > 1 else names


def _check_size(path: Path) -> None:
    """A sheet is read as a full rectangle, so one stray cell far from the table could take all memory."""
    with contextlib.suppress(zipfile.BadZipFile, zlib.error, RuntimeError), zipfile.ZipFile(path) as archive:
        size = sum(each.file_size for each in archive.infolist())
        limits.check_expansion(path, path.stat().st_size, size)
        limits.check_text(path, size)
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as sheet:
                    _check_extent(path, sheet)


def _check_extent(path: Path, sheet: IO[bytes]) -> None:
    def cells(column: bytes, row: int) -> int:
        return row * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))

    block = sheet.read(1 << 20)
    # The stated extent takes in cells that are only formatted, and some programs state A1 for any sheet.
    if (stated := _EXTENT.search(block)) and 1 < cells(stated[1], int(stated[2])) <= limits.MOST_CELLS:
        return
    column, row = b"A", 0
    while block:
        if found := _FILLED.findall(block):
            column = max(column, *{letters for letters, _ in found}, key=lambda letters: (len(letters), letters))
            row = max(row, int(found[-1][1]))
        if cells(column, row) > limits.MOST_CELLS:
            span = f"A sheet reaches to column {column.decode()} and row {row:,}"
            raise BadFile(
                path, f"{span}; the limit is {limits.MOST_CELLS:,} cells. Clear stray cells, or save it as CSV."
            )
        block = (more := sheet.read(1 << 20)) and block[-200:] + more


def sheet_grids(path: Path, wanted: str | None = None) -> dict[str, Grid]:
    _check_size(path)
    try:
        with python_calamine.CalamineWorkbook.from_path(path) as book:
            if wanted and wanted not in book.sheet_names:
                raise BadFile(path, f"It has no sheet {wanted!r}. Choose from {listing(book.sheet_names, 20)}.")
            shown = [
                each.name for each in book.sheets_metadata if each.visible == python_calamine.SheetVisibleEnum.Visible
            ]
            merges = path.suffix.lower() != ".ods"
            sheets = {
                name: _unmerged(book.get_sheet_by_name(name, load_merged_cells=merges), merges)
                for name in ([wanted] if wanted else shown)
            }
    except python_calamine.CalamineError as error:
        raise BadFile(path, f"Not a readable workbook: {error}. Save it again as .xlsx, without a password.") from error
    return {name: rows for name, rows in sheets.items() if rows}


def _unmerged(sheet: python_calamine.CalamineSheet, merges: bool) -> Grid:
    """A cell that is merged down several rows, such as a category, holds for each of them."""
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges if merges else ():
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _stacked(sheets: dict[str, Grid], problems: list[str]) -> Frame:
    """Columns are matched by name, whatever their order and letter case."""
    names: dict[str, str] = {}
    records: list[dict[str, Any]] = []
    for sheet, rows in sheets.items():
        start = header_row(rows)
        places, doubled = column_keys(rows, start)
        problems += doubled
        own = {names.setdefault(normal(name := "_".join(key)), name): index for key, index in places.items()}
        records += [
            {name: row[index] for name, index in own.items()} | {SHEET[0]: sheet} for row in body_of(rows, start)
        ]
    header = list(dict.fromkeys([*names.values(), SHEET[0]]))
    grid = [header, *([record.get(name, "") for name in header] for record in records)]
    return from_grid(grid, list(dict.fromkeys(problems)), 0)
