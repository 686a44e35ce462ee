"""Tables and figure environments as LaTeX. They need booktabs and graphicx, and compile with any engine."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from ...data.styling import VENUES, Paper, Venue
from ..fonts import wrap
from .glyphs import code_point
from .grids import Cell, Grid, GridColumn
from .table_layout import SLACK, Block, Setting, layout_of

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


@functools.lru_cache(8192)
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


def _stacked(lines: Sequence[str], place: str, side: str) -> str:
    body = r"\\".join(map(escaped, lines))
    return body if len(lines) < 2 else rf"\begin{{tabular}}[{place}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _cell(cell: Cell, lines: Sequence[str]) -> str:
    text = _stacked(lines, "t", "l")
    return (rf"\textbf{{{text}}}" if cell.best else text) + r"\rlap{$^\dagger$}" * cell.tied


def _side(column: GridColumn) -> str:
    return "c" if any(each.interval for each in column.cells) else "r" if column.numeric else "l"


def _head(block: Block, setting: Setting, venue: Venue) -> Iterator[str]:
    if any(each.column.over for each in block):
        spans, rules, start = [], [], 1
        for over, grouped in itertools.groupby(block, lambda each: each.column.over):
            members = list(grouped)
            room = (sum(each.width for each in members) - 2 * setting.gap) / setting.size(venue) / SLACK + 0.01
            spans.append(rf"\multicolumn{{{len(members)}}}{{c}}{{{_stacked(wrap(over, room, 40, True), 'b', 'c')}}}")
            rules += [rf"\cmidrule(lr){{{start}-{start + len(members) - 1}}}"] * bool(over)
            start += len(members)
        yield from (" & ".join(spans) + r" \\", " ".join(rules))
    headings = ((each, _stacked(each.heading, "b", _side(each.column))) for each in block)
    yield " & ".join(rf"\rotatebox{{90}}{{{text}}}" if each.upright else text for each, text in headings) + r" \\"


def _row(block: Block, row: int) -> Iterator[str]:
    """Intervals take lines of their own below it, and a long name runs on beside them."""
    below = max(len(each.intervals[row]) for each in block)
    columns: list[list[str]] = []
    for each in block:
        lines = each.cells[row]
        pieces = [*([line] for line in lines[:below]), lines[below:]]
        texts = [
            _cell(each.column.cells[row], pieces[0]),
            *(_stacked(piece, "t", "l") for piece in pieces[1:] if piece),
        ]
        columns.append(texts + [rf"{{\scriptsize {escaped(line)}}}" for line in each.intervals[row]])
    for at, cells in enumerate(itertools.zip_longest(*columns, fillvalue="")):
        yield " & ".join(cells) + (r" \\[-2pt]" if at < below else r" \\[2pt]" if below else r" \\")


def _tabular(block: Block, rows: Sequence[int], grid: Grid, setting: Setting, venue: Venue) -> Iterator[str]:
    name, start = ("tabular*", r"{\linewidth}{@{\extracolsep{\fill}}") if setting.tight else ("tabular", "{")
    yield rf"\begin{{{name}}}{start}{''.join(_side(each.column) for each in block)}}}"
    yield from (r"\toprule", *_head(block, setting, venue), r"\midrule")
    for row in rows:
        if row in grid.breaks and row != rows[0]:
            yield r"\midrule"
        yield from _row(block, row)
    yield from (r"\bottomrule", rf"\end{{{name}}}")


def to_latex(grid: Grid, venue: Venue, label: str, command: str) -> str:
    layout = layout_of(grid, venue)
    setting = layout.setting
    name = "table*" if layout.across_columns else "table"
    # A tight table is spread over the width, so its gaps can give way to a face that is wider than Times.
    size, gap = ("footnotesize", setting.gap / 2) if setting.tight else ("small", setting.gap)
    lines = [rf"% Needs \usepackage{{booktabs{',graphicx' * setting.upright}}}. To rebuild it:", *_comment(command)]
    for number, blocks in enumerate(layout.floats):
        lines += [r"\clearpage"] * (number % 12 == 11)  # LaTeX holds only so many floats
        lines += [rf"\begin{{{name}}}[tp]", r"\centering"]
        if number:
            lines.append(rf"{{\small\tablename~\ref{{tab:{label}}}, continued.\par}}\smallskip")
        else:
            lines += [rf"\caption{{{escaped(grid.caption)}}}", rf"\label{{tab:{label}}}", r"\smallskip"]
        lines.append(rf"\{size}\setlength{{\tabcolsep}}{{{gap:g}pt}}")
        for index, (block, rows) in enumerate(blocks):
            lines += [*[r"\par\medskip"] * bool(index), *_tabular(block, rows, grid, setting, venue)]
        lines.append(rf"\end{{{name}}}")
    return "\n".join([*lines, ""])
