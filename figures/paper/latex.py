"""Tables and figure environments as LaTeX. They need booktabs and graphicx, and compile with any engine."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...data.styling import VENUES, Paper, Venue
from ..fonts import text_width, wrap
from .glyphs import code_point
from .grids import Cell, Grid, GridColumn

_NAMED = {
    **{"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"},
    **{"|": "textbar", "`": "textasciigrave", "…": "dots", "·": "textperiodcentered", "°": "textdegree", "†": "dag"},
    **{"ß": "ss", "ø": "o", "Ø": "O", "æ": "ae", "Æ": "AE", "œ": "oe", "ł": "l", "Ł": "L", "ı": "i", "€": "texteuro"},
}
_MATHS = {
    **{"−": "-", "×": r"\times", "±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq"},
    **{"∞": r"\infty", "→": r"\rightarrow", "←": r"\leftarrow", "↑": r"\uparrow", "↓": r"\downarrow", "✓": r"\surd"},
    **{"✗": r"\times", "√": r"\surd", "²": "^2", "³": "^3", "¹": "^1", "₂": "_2", "µ": r"\mu", "λ": r"\lambda"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"\\{name}{{}}" for sign, name in _NAMED.items()},
    **{sign: f"${formula}$" for sign, formula in _MATHS.items()},
    **{'"': r"\texttt{\char34}", "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_GAP = 4  # points on each side of a column
_NARROW_GAP = 2.8  # two of them hold a dagger; a wider face than Times may squeeze them by a third
_SLACK = 1.08  # the widths of text are estimates
_PAGE_LINES = 40
_KEY_SHARE = 0.45  # of the width, at most, for the columns that name the rows


def escaped(text: str) -> str:
    """Text that stays text."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    # Pairs such as -- would merge, and [ or * would be read as part of the line break before them.
    pieces = re.split(r"(?<=-)(?=-)|(?<=')(?=')|(?<=,)(?=,)|^(?=[\[*])", text)
    return "{}".join("".join(map(_character, piece)) for piece in pieces)


def _character(character: str) -> str:
    if character in _SPELLINGS or " " <= character <= "~":
        return _SPELLINGS.get(character, character)
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return ""
    letter, *accents = unicodedata.normalize("NFD", character)
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{letter}}}"
    # pdfLaTeX has no such glyph, and would stop.
    return rf"\ifdefined\Umathchar {character}\else{{{code_point(character)}}}\fi{{}}"


def latex_notes(latex: str) -> list[str]:
    listed = " ".join(list(dict.fromkeys(re.findall(r"\\Umathchar (.)", latex)))[:12])
    remedy = "Compile with XeLaTeX or LuaLaTeX and a font that has them, or set a display name."
    return [f"pdfLaTeX cannot set {listed}, and prints their code points. {remedy}"] if listed else []


def _comment(command: str) -> list[str]:
    return [f"% {line}" for line in re.sub(r"[\x00-\x09\x0e-\x1f\x7f]", " ", command).splitlines()]


def figure_latex(file: str, caption: str, label: str, paper: Paper, command: str) -> str:
    """The picture is not scaled, so its text keeps its size."""
    venue = VENUES[paper.venue]
    name = "figure*" if venue.two_columns and paper.points > venue.column + 3 else "figure"
    body = [
        r"\centering",
        rf"\includegraphics{{{file}}}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{fig:{label}}}",
    ]
    return "\n".join([*_comment(command), rf"\begin{{{name}}}[tp]", *body, rf"\end{{{name}}}", ""])


@dataclass(frozen=True)
class _Set:
    """A column, broken into lines."""

    column: GridColumn
    heading: list[str]
    cells: list[list[str]]
    width: float
    upright: bool = False  # its heading


def _set(column: GridColumn, venue: Venue, most: float) -> _Set:
    """`most` is the widest that its text may be, in points."""

    def ems(text: str) -> float:
        return text_width(text, serif=True)

    room = most / venue.small / _SLACK
    cells = [[each.text] if column.numeric else wrap(each.text, room, 40, serif=True) for each in column.cells]
    widths = [ems(line) for lines in cells for line in lines] + [0.8 * ems(each.interval) for each in column.cells]
    widest = max(widths, default=0) + 0.5 * any(each.tied or each.best for each in column.cells)
    words = [ems(word) for word in f"{column.heading} {column.over}".split()]
    least = min(max([*words, ems(column.heading) / 3], default=0), 9)
    heading = wrap(column.heading, max(widest, least) + 0.01, 40, serif=True)
    return _Set(column, heading, cells, max(widest, least) * venue.small * _SLACK + 2 * _GAP)


def _compact(grid: Grid, venue: Venue) -> list[_Set] | None:
    """Many columns of short numbers as one table, if it then fits: in smaller type, under upright headings."""
    if any(column.over or not column.numeric for column in grid.columns[grid.keys :]):
        return None
    columns: list[_Set] = []
    for at, column in enumerate(grid.columns):
        ems = max(max(text_width(each.text, True), 0.9 * text_width(each.interval, True)) for each in column.cells)
        width = ems * (venue.small - 1) * _SLACK + 2 * _NARROW_GAP
        columns.append(_Set(column, [column.heading], [[each.text] for each in column.cells], width, at >= grid.keys))
    short = all(text_width(column.heading, True) < 14 for column in grid.columns)
    return columns if short and sum(each.width for each in columns) <= venue.full else None


def _blocks(grid: Grid, venue: Venue) -> list[list[_Set]]:
    """The columns, in as few tables as fit the page. Each repeats those that name the rows."""
    naming = grid.columns[: grid.keys]
    for most in (0.4 * venue.full, max(_KEY_SHARE * venue.full / max(len(naming), 1), 40)):
        columns = [_set(column, venue, most) for column in grid.columns]
        if sum(each.width for each in columns) <= venue.full:
            break
    else:
        if compact := _compact(grid, venue):
            return [compact]
    keys, rest = columns[: grid.keys], columns[grid.keys :]
    room = venue.full - sum(each.width for each in keys)
    for count in range(1, len(rest) + 1):
        size = -(-len(rest) // count)
        blocks = [rest[start : start + size] for start in range(0, len(rest), size)]
        if size == 1 or all(sum(each.width for each in block) <= room for block in blocks):
            return [keys + block for block in blocks]
    return [keys]


def _stacked(lines: Sequence[str], place: str, side: str) -> str:
    body = r"\\".join(map(escaped, lines))
    return body if len(lines) < 2 else rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _cell(cell: Cell, lines: list[str]) -> str:
    text = _stacked(lines, "t", "l")
    return (rf"\textbf{{{text}}}" if cell.best else text) + r"\rlap{$^\dagger$}" * cell.tied


def _side(column: GridColumn) -> str:
    return "c" if any(each.interval for each in column.cells) else "r" if column.numeric else "l"


def _line(cells: Sequence[str], end: str = r" \\") -> str:
    return " & ".join(cells) + end


def _head(block: list[_Set], venue: Venue) -> Iterator[str]:
    if any(each.column.over for each in block):
        spans, rules, start = [], [], 1
        for over, grouped in itertools.groupby(block, lambda each: each.column.over):
            members = list(grouped)
            room = (sum(each.width for each in members) - 2 * _GAP) / venue.small / _SLACK + 0.01
            spans.append(rf"\multicolumn{{{len(members)}}}{{c}}{{{_stacked(wrap(over, room, 40, True), 'b', 'c')}}}")
            rules += [rf"\cmidrule(lr){{{start}-{start + len(members) - 1}}}"] * bool(over)
            start += len(members)
        yield from (_line(spans), " ".join(rules))
    headings = [_stacked(each.heading, "b", _side(each.column)) for each in block]
    yield _line(
        [rf"\rotatebox{{90}}{{{text}}}" if each.upright else text for each, text in zip(block, headings, strict=True)]
    )


def _row_lines(block: list[_Set], row: int) -> float:
    return max(len(each.cells[row]) for each in block) + 0.9 * any(each.column.cells[row].interval for each in block)


def _tabular(block: list[_Set], rows: Sequence[int], grid: Grid, venue: Venue) -> Iterator[str]:
    name, start = ("tabular*", r"{\linewidth}{@{\extracolsep{\fill}}") if block[-1].upright else ("tabular", "{")
    yield rf"\begin{{{name}}}{start}{''.join(_side(each.column) for each in block)}}}"
    yield from (r"\toprule", *_head(block, venue), r"\midrule")
    for row in rows:
        if row in grid.breaks and row != rows[0]:
            yield r"\midrule"
        intervals = [each.column.cells[row].interval for each in block]
        cells = [_cell(each.column.cells[row], each.cells[row]) for each in block]
        yield _line(cells, r" \\[-2pt]" if any(intervals) else r" \\")
        if any(intervals):
            yield _line([each and rf"{{\scriptsize {escaped(each)}}}" for each in intervals], r" \\[1.5pt]")
    yield from (r"\bottomrule", rf"\end{{{name}}}")


def _pages(grid: Grid, blocks: list[list[_Set]]) -> list[list[tuple[list[_Set], list[int]]]]:
    """A float cannot break, so a long table becomes several."""
    pages: list[list[tuple[list[_Set], list[int]]]] = [[]]
    used = 0.0
    for block in blocks:
        head = 2 + max(text_width(each.heading[0], True) if each.upright else len(each.heading) for each in block)
        sizes = [_row_lines(block, row) for row in range(grid.length)]
        if pages[-1] and used + head + sum(sizes) > _PAGE_LINES:
            pages, used = [*pages, []], 0
        pages[-1].append((block, []))
        used += head
        for row, size in enumerate(sizes):
            if pages[-1][-1][1] and used + size > _PAGE_LINES:
                pages, used = [*pages, [(block, [])]], head
            pages[-1][-1][1].append(row)
            used += size
    return pages


def to_latex(grid: Grid, venue: Venue, label: str, command: str) -> str:
    blocks = _blocks(grid, venue)
    wide = venue.two_columns and max(sum(each.width for each in block) for block in blocks) > venue.column
    name, pages = "table*" if wide else "table", _pages(grid, blocks)
    compact = blocks[0][-1].upright
    size, gap = ("footnotesize", round(_NARROW_GAP * 0.65, 1)) if compact else ("small", _GAP)
    lines = [rf"% Needs \usepackage{{booktabs{',graphicx' * compact}}}. To rebuild it:", *_comment(command)]
    for number, page in enumerate(pages):
        lines += [r"\clearpage"] * (number % 12 == 11)  # LaTeX holds only so many floats
        lines += [rf"\begin{{{name}}}[tp]", r"\centering"]
        if number:
            lines.append(rf"{{\small\tablename~\ref{{tab:{label}}}, continued.\par}}\smallskip")
        else:
            lines += [rf"\caption{{{escaped(grid.caption)}}}", rf"\label{{tab:{label}}}", r"\smallskip"]
        lines.append(rf"\{size}\setlength{{\tabcolsep}}{{{gap}pt}}")
        for index, (block, rows) in enumerate(page):
            lines += [*[r"\par\medskip"] * bool(index), *_tabular(block, rows, grid, venue)]
        lines.append(rf"\end{{{name}}}")
    return "\n".join([*lines, ""])
