"""What delimited text and workbooks share: rows of cells under a header, which need not be the first row."""

import itertools
from collections.abc import Sequence
from typing import Any

from ..names import KNOWN, normal
from ..values import text_of
from .frame import Frame, Key, typed

Grid = Sequence[Sequence[Any]]

HEADER_WITHIN = 30  # rows


def header_fit(row: Sequence[Any]) -> tuple[int, int]:
    """How many usual names the row holds, and how many names at all."""
    names = {normal(cell) for cell in row if isinstance(cell, str) and 0 < len(cell) < 80}
    return len(names & KNOWN), len(names)


def header_row(rows: Grid) -> int:
    """The first of the rows that hold most known names; failing any, the first of the widest."""
    fits = [header_fit(row) for row in rows[:HEADER_WITHIN]]
    widths = [sum(bool(str(cell).strip()) for cell in row) for row in rows[:HEADER_WITHIN]]
    # A row of data may hold a word such as "correct". It is no header if a row of names as wide stands above it.
    first = next((index for index, fit in enumerate(fits) if fit[1] >= max(max(widths) - 1, 2)), None)
    best = max(range(len(fits)), key=lambda index: (fits[index][1] > 1, fits[index][0]), default=0)
    if not fits or not fits[best][0] or fits[best][1] < 2:
        return first if first is not None else max(range(len(fits)), key=lambda index: fits[index][1], default=0)
    recurs = any(a == b for row in rows[best + 1 : best + HEADER_WITHIN] for a, b in _known_pairs(rows[best], row))
    return first if first is not None and first < best and fits[best][0] == 1 and recurs else best


def _known_pairs(header: Sequence[Any], row: Sequence[Any]) -> list[tuple[Any, Any]]:
    return [(a, b) for a, b in zip(header, row, strict=False) if isinstance(a, str) and normal(a) in KNOWN]


def column_keys(rows: Grid, start: int) -> tuple[dict[Key, int], list[str]]:
    """Each column's place. Names that repeat, as `correct` under each of several models, take the name above."""
    names = [(text_of(cell) or "").strip() for cell in rows[start]]
    above = [(text_of(cell) or "").strip() for cell in rows[start - 1]] if start else []
    above += [""] * (len(names) - len(above))
    groups = list(itertools.accumulate(above, lambda left, name: name or left))
    stacked = any(name and names.count(name) > 1 for name in names) and len(set(groups) - {""}) > 1
    places: dict[Key, int] = {}
    problems: list[str] = []
    for index, name in enumerate(names):
        name = name or (above[index] if stacked else "")
        key = (groups[index], name) if stacked and groups[index] and names.count(name) > 1 else (name,)
        if key in places:
            problems.append(f"two columns are named {name!r}; the first was read")
        elif name:
            places[key] = index
    return places, problems


def heading(cell: Any) -> str:
    """A cell as it compares with a header's. A file that was joined on may bring its byte order mark."""
    return str(cell).strip('\ufeff" ').lower()


def body_of(rows: Grid, start: int) -> Grid:
    """Files that were joined end to end repeat their header, perhaps with the columns in another order."""
    header = list(map(heading, rows[start]))
    names = set(header) - {""}
    lead = next((index for index, name in enumerate(header) if name), 0)
    body: list[Sequence[Any]] = []
    places: list[int | None] = []  # of the header's columns in the rows that follow, where they have moved
    for row in rows[start + 1 :]:
        again = list(map(heading, row)) if lead < len(row) and heading(row[lead]) in names else []
        if again == header:
            places = []
        elif len(names.intersection(again)) > max(len(names) / 2, 1):
            places = [again.index(name) if name in again else None for name in header]
        elif any(str(cell).strip() for cell in row):
            body.append([row[at] if at is not None and at < len(row) else "" for at in places] if places else row)
    return body


def from_grid(rows: Grid, problems: Sequence[str] = (), start: int | None = None) -> Frame:
    if not rows:
        return Frame()
    start = header_row(rows) if start is None else start
    places, doubled = column_keys(rows, start)
    body = body_of(rows, start)
    columns = {
        key: typed([row[index] if index < len(row) and row[index] != "" else None for row in body])
        for key, index in places.items()
    }
    return Frame(columns, len(body), [*problems, *doubled])
