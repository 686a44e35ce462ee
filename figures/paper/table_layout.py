"""How a table is set so that it fits a venue's page: its type, its line breaks, its blocks and its floats."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ...data.styling import Venue
from ..fonts import text_width, wrap
from .grids import Grid, GridColumn

SLACK = 1.08  # the widths of text are estimates
_GAP = 4  # points on each side of a column
_NARROW_GAP = 2.4  # two of them hold a dagger
_PAGE = 580  # points, for a float with its caption
_KEY_SHARE = 0.45  # of the width, at most, for the columns that name the rows


@dataclass(frozen=True)
class Setting:
    most: float  # the widest that a column of text may be, in points
    tight: bool = False  # in smaller type, with narrow gaps
    upright: bool = False  # the headings of numbers
    folded: bool = False  # an interval takes two lines

    def size(self, venue: Venue) -> float:
        return venue.small - self.tight

    @property
    def gap(self) -> float:
        return _NARROW_GAP if self.tight else _GAP


@dataclass(frozen=True)
class SetColumn:
    """A column, broken into lines."""

    column: GridColumn
    heading: list[str]
    cells: list[list[str]]
    intervals: list[list[str]]
    width: float
    upright: bool  # its heading


Block = list[SetColumn]
Float = list[tuple[Block, list[int]]]  # blocks, each with the rows of it that stand here


@dataclass(frozen=True)
class Layout:
    setting: Setting
    floats: list[Float]
    across_columns: bool  # of a page that has two


def layout_of(grid: Grid, venue: Venue) -> Layout:
    """The plainest setting that holds every column in one block; if none does, that with the fewest floats."""
    split: dict[tuple[bool, int], Layout] = {}
    for setting in _settings(grid, venue):
        blocks = _blocks([_set(each, setting, venue) for each in grid.columns], grid.keys, venue)
        width = max(sum(each.width for each in block) for block in blocks)
        starred = venue.two_columns and width > venue.column
        line = venue.column if venue.two_columns and not starred else venue.full
        caption = math.ceil(_ems(grid.caption) * (venue.small + 1) * SLACK / line) * (venue.small + 3)
        layout = Layout(setting, _floats(blocks, setting, venue, caption), starred)
        if len(blocks) == 1 and width <= venue.full:
            return layout
        split.setdefault((width > venue.full, len(layout.floats)), layout)
    return split[min(split)]


def _settings(grid: Grid, venue: Venue) -> Iterator[Setting]:
    wide, narrow = 0.4 * venue.full, max(min(0.25, _KEY_SHARE / max(grid.keys, 1)) * venue.full, 40)
    yield from (Setting(most, tight) for most in (wide, narrow) for tight in (False, True))
    numbers = [each for each in grid.columns if each.numeric]
    if not any(each.over or _ems(each.heading) > 14 for each in numbers):
        for folded in (False, True) if any(cell.interval for each in numbers for cell in each.cells) else (False,):
            yield from (Setting(most, tight=True, upright=True, folded=folded) for most in (wide, 0.14 * venue.full))


def _ems(text: str) -> float:
    return text_width(text, serif=True)


def _set(column: GridColumn, setting: Setting, venue: Venue) -> SetColumn:
    size = setting.size(venue)
    texts = {each.text for each in column.cells}
    broken = {each: [each] if column.numeric else wrap(each, setting.most / size / SLACK, 40, True) for each in texts}
    intervals = [
        each.interval.split() if setting.folded else [each.interval] * bool(each.interval) for each in column.cells
    ]
    marked = any(each.tied or each.best for each in column.cells) and not setting.tight
    widths = [_ems(line) + 0.5 * marked for lines in broken.values() for line in lines]
    widest = max(widths + [_ems(line) * (venue.small - 2) / size for lines in intervals for line in lines], default=0)
    heading = [column.heading]
    if not (upright := setting.upright and column.numeric):
        words = map(_ems, f"{column.heading} {column.over}".split())
        widest = max(widest, min(max([*words, _ems(column.heading) / 3]), 9))
        heading = wrap(column.heading, widest + 0.01, 40, serif=True)
    cells = [broken[each.text] for each in column.cells]
    return SetColumn(column, heading, cells, intervals, widest * size * SLACK + 2 * setting.gap, upright)


def _blocks(columns: Block, keys: int, venue: Venue) -> list[Block]:
    """The columns, in as few tables as fit the page. Each repeats the `keys` that name the rows."""
    naming, rest = columns[:keys], columns[keys:]
    room = venue.full - sum(each.width for each in naming)
    for count in range(1, len(rest) + 1):
        size = math.ceil(len(rest) / count)
        blocks = [rest[start : start + size] for start in range(0, len(rest), size)]
        if size == 1 or all(sum(each.width for each in block) <= room for block in blocks):
            return [naming + block for block in blocks]
    return [naming]


def _floats(blocks: list[Block], setting: Setting, venue: Venue, caption: float) -> list[Float]:
    """A float cannot break, so a long table becomes several. The first holds a `caption` of that height."""
    size = setting.size(venue)
    line = size + (1.5 if setting.tight else 2)
    floats: list[Float] = [[]]
    used = caption
    for block in blocks:
        head = 2 * line + max(
            _ems(each.heading[0]) * size * SLACK if each.upright else len(each.heading) * line for each in block
        )
        heights = [_row_height(block, row, line) for row in range(len(block[0].cells))]
        if floats[-1] and used + head + sum(heights) > _PAGE:
            floats, used = [*floats, []], 0
        floats[-1].append((block, []))
        used += head
        for row, height in enumerate(heights):
            if floats[-1][-1][1] and used + height > _PAGE:
                floats, used = [*floats, [(block, [])]], head
            floats[-1][-1][1].append(row)
            used += height
    return floats


def _row_height(block: Block, row: int, line: float) -> float:
    below = max(len(each.intervals[row]) for each in block)
    return max(1 + below, *(len(each.cells[row]) for each in block)) * line + 2 * (bool(below) - below)
