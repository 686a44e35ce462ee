"""One HTML file that opens offline: findings, figures, tables, methods and example items. It holds no script."""

import dataclasses
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ...data.errors import EvalsightError
from ...data.study import Study
from ...data.styling import ItemsStyle, Paper
from ...data.wording import count
from ...queries.browsing import ItemFilter, find_items
from ...queries.item_details import describe_items
from ...queries.scope import Scope
from ..pictures import data_address
from .contents import LEADING, Chapter, Entry
from .export import Figure
from .grids import Grid
from .qualitative import qualitative_figure

_MOST_ROWS = 500  # of one table
_OPEN_ROWS = 25  # a longer table is folded
_EXAMPLES = 3
_ZOOM = 1.75  # pixels a point
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { max-width: 56rem; margin: 0 auto; padding: 2rem 1.2rem 5rem; font: 16px/1.5 system-ui, sans-serif;
       color: #1a1a1a; background: white; overflow-wrap: anywhere; }
h2 { margin-top: 3rem; padding-bottom: .3rem; border-bottom: 2px solid #0072b2; }
h3 { margin: 2.5rem 0 .3rem; break-after: avoid; }
a { color: #0072b2; text-decoration: none; font-weight: 600; }
li { margin-bottom: .4rem; }
figure { margin: 1rem 0; break-inside: avoid; }
img { max-width: 100%; }
summary { cursor: pointer; color: #0072b2; }
details { margin: .5rem 0; }
pre { padding: .5rem .7rem; background: #f3f4f6; white-space: pre-wrap; font-size: .8rem; }
table { border-collapse: collapse; margin: .6rem 0; font-size: .86rem; border-block: 2px solid;
        font-variant-numeric: tabular-nums; overflow-wrap: normal; }
th, td { padding: .2rem .55rem; text-align: left; vertical-align: top; }
th { vertical-align: bottom; border-bottom: 1px solid; }
td small { display: block; color: #5b616b; }
.scroll { overflow-x: auto; }
.number { text-align: right; }
td.number { white-space: nowrap; }
.section { border-top: 1px solid #999; }
.best { font-weight: 700; }
.leading { padding: .8rem 1rem .4rem 2.2rem; background: #eef5fb; border-radius: .4rem; }
.finding { font-size: 1.12rem; }
.note, figcaption { font-size: .86rem; color: #5b616b; }
.warning { padding: .5rem .9rem; background: #fff4e0; border-radius: .4rem; }
"""


def _add(parent: Element, tag: str, text: str = "", style: str = "", **attributes: str) -> Element:
    """Text goes in only through the tree, which escapes it."""
    element = SubElement(parent, tag, attributes | ({"class": style} if style else {}))
    element.text = text
    return element


def report(study: Study, chapters: Sequence[Chapter], paper: Paper, title: str | None = None) -> str:
    title = title or "Evaluation report"
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    _add(head, "title", title)
    _add(head, "style", _STYLE)
    _add(body, "h1", title)
    if simulated := [study.display.name(each.benchmark) for each in chapters if study.simulated(each.benchmark)]:
        where = f" in {', '.join(simulated)}" * (len(simulated) < len(chapters))
        _add(body, "p", f"Simulated data{where}: models, replies and pictures are invented.", "warning")
    if failed := sum(file.status == "failed" for file in study.catalog.files):
        _add(body, "p", f"{count(failed, 'file')} could not be read, and add nothing here; see Files.", "warning")
    _add(body, "h2", "Findings")
    for number, chapter in enumerate(chapters):
        _add(body, "h3", study.display.name(chapter.benchmark))
        _summary(body, chapter, number)
    for number, chapter in enumerate(chapters):
        _add(body, "h2", study.display.name(chapter.benchmark))
        for place, entry in enumerate(chapter.entries):
            _entry(_add(body, "section", id=f"s{number}-{place}"), entry)
        _examples(body, study, chapter, paper)
        _list(body, "h3", "Left out", chapter.left_out)
    troubled = [file for file in study.catalog.files if file.status in ("failed", "warning")]
    _list(body, "h2", "Files", [f"{file.file} ({file.status}): {file.message}" for file in troubled])
    return f"<!DOCTYPE html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _summary(parent: Element, chapter: Chapter, number: int) -> None:
    """What the search for findings turned up, in full; then a line for each other analysis."""
    for entry in (entry for entry in chapter.entries if entry.result.origin.name == LEADING):
        leading = _add(parent, "ol", style="leading")
        several = entry.result.table["condition"].nunique() > 1
        for condition, statement, evidence in entry.result.table[["condition", "statement", "evidence"]].to_numpy():
            _add(_add(leading, "li", f"{condition}: " * several), "strong", statement).tail = f" {evidence}"
    listed = _add(parent, "ul")
    for place, entry in enumerate(chapter.entries):
        if entry.result.origin.name != LEADING:
            link = _add(_add(listed, "li"), "a", entry.title, href=f"#s{number}-{place}")
            link.tail = f"{'' if entry.title.endswith('?') else '.'} {entry.result.finding}"


def _list(parent: Element, heading: str, title: str, lines: Sequence[str]) -> None:
    if lines:
        _add(parent, heading, title)
        listed = _add(parent, "ul", style="note")
        for line in lines:
            _add(listed, "li", line)


def _entry(section: Element, entry: Entry) -> None:
    result = entry.result
    _add(section, "h3", entry.title)
    _add(section, "p", result.finding, "finding")
    for figure in entry.figures.values():
        _add(_figure(section, figure, entry.title), "figcaption", figure.key)
    _add(section, "p", " ".join(["Method:", result.full_method, str(result.counts), *result.notes]), "note")
    for part, table in entry.tables.items():
        folded = _add(section, "details", **({"open": ""} if not part and table.grid.length <= _OPEN_ROWS else {}))
        _add(folded, "summary", f"Table: {result.part(part).title}")
        _table(_add(folded, "div", style="scroll"), table.grid)
        _add(folded, "p", table.grid.legend, "note")
    folded = _add(section, "details")
    _add(folded, "summary", "Commands that rebuild these")
    figures = [f"{figure.command} -o figure.pdf" for figure in entry.figures.values()]
    _add(folded, "pre", "\n".join([*figures, *(f"{table.command} --format latex" for table in entry.tables.values())]))


def _figure(parent: Element, figure: Figure, about: str) -> Element:
    frame = _add(parent, "figure")
    address = data_address(figure.sheet.file("svg"), "svg+xml")
    SubElement(frame, "img", src=address, alt=about, width=f"{figure.sheet.width * _ZOOM:.0f}")
    return frame


def table_html(grid: Grid) -> str:
    frame = Element("div")
    _table(frame, grid)
    return tostring(frame, encoding="unicode", method="html")


def _table(parent: Element, grid: Grid) -> None:
    table = _add(parent, "table")
    heads = _add(table, "tr")
    for column in grid.columns:
        _add(heads, "th", ": ".join(filter(None, [column.over, column.heading])), "number" * column.numeric)
    for at in range(min(grid.length, _MOST_ROWS)):
        row = _add(table, "tr", style="section" * (at in grid.breaks))
        for column in grid.columns:
            cell = column.cells[at]
            made = _add(row, "td", style="number" * column.numeric)
            _add(made, "span", cell.text + "†" * cell.tied, "best" * cell.best)
            if cell.interval:
                _add(made, "small", cell.interval)
    if grid.length > _MOST_ROWS:
        _add(parent, "p", f"The first {_MOST_ROWS} of {grid.length:,} rows. Its command prints them all.", "warning")


def _examples(parent: Element, study: Study, chapter: Chapter, paper: Paper) -> None:
    """At even steps from the hardest item to the easiest, so that they flatter no one."""
    selection = dataclasses.replace(chapter.selection, benchmark=(chapter.benchmark,))
    found = find_items(Scope(study, selection), ItemFilter(sort="hardest"))
    pictured = study.sql("SELECT DISTINCT item FROM pictures")["item"]
    found = shown if len(shown := found[found["item"].isin(pictured)]) else found
    if found.empty:
        return
    numbers = found["item"].iloc[np.unique(np.linspace(0, len(found) - 1, _EXAMPLES).round().astype(int))]
    ids = tuple(item.id for item in describe_items(study, numbers.tolist()))
    try:
        figure = qualitative_figure(study, selection, ItemsStyle(**dataclasses.asdict(paper), item=ids, lines=8))
    except EvalsightError as error:
        chapter.left_out.append(f"Example items: {error}")
        return
    _add(parent, "h3", "Example items")
    among = ", of those with a picture" * bool(len(shown))
    picked = f"They lie at even steps from the hardest item to the easiest{among}."
    _add(_figure(parent, figure, "Example items"), "figcaption", f"{figure.caption} {picked}")
