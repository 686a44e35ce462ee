"""Tables as Markdown, as GitHub and OpenReview read it."""

import re
from collections.abc import Iterable

from .grids import Cell, Grid


def escaped(text: str) -> str:
    """Text that stays text: no emphasis, link, picture, formula, HTML or new cell."""
    return re.sub(r"([\\`*_\[\]<>|~$&#]|:(?=//)|(?<=www)\.)", r"\\\1", " ".join(text.split()))


def _cell(cell: Cell, numeric: bool) -> str:
    text = cell.text if numeric else escaped(cell.text)
    return " ".join(filter(None, [(f"**{text}**" if cell.best else text) + "†" * cell.tied, cell.interval]))


def to_markdown(grid: Grid, command: str) -> str:
    def row(texts: Iterable[str]) -> str:
        return f"| {' | '.join(texts)} |"

    columns = grid.columns
    lines = [
        row(escaped(": ".join(filter(None, [column.over, column.heading]))) for column in columns),
        row("---:" if column.numeric else ":---" for column in columns),
        *(row(_cell(column.cells[at], column.numeric) for column in columns) for at in range(grid.length)),
    ]
    code = "\n".join(f"    {line}" for line in command.splitlines())
    return "\n".join([*lines, "", escaped(grid.caption), "", code, ""])
