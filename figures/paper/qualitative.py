"""The qualitative figure: chosen items side by side, each with its picture, its reference and every run's reply."""

import dataclasses
import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

from PIL import Image

from ...data.catalog import BASE, Run
from ...data.errors import EvalsightError, unknown
from ...data.result import Origin
from ...data.selection import Selection
from ...data.study import Study
from ...data.styling import MOST_ITEMS, QUALITATIVE, ItemsStyle
from ...data.wording import count, percent
from ...queries.item_details import Item, Reply, describe_items, item_number, replies_to
from ...queries.scope import Scope
from .. import fonts
from ..look import GREY, Look
from ..pictures import encoded, flattened, opened
from . import glyphs
from .captions import command
from .export import Figure, height_note, paper_look
from .sheet import heading, sheet_of, write

_NARROWEST = 13  # ems, of one item
_LINE = 1.18  # ems
_PICTURE_DPI = 450
_TINTS = {"right": ("#E3F4EE", "#00704F"), "wrong": ("#FBEAE0", "#B34700"), "other": ("#F1F2F4", "#555555")}
_SIGNS = {"right": "M0,.55L.3,.85L.85,.1", "wrong": "M.05,.1L.8,.85M.8,.1L.05,.85"}  # drawn, so they need no font


@dataclass(frozen=True)
class _Passage:
    """One cell below a picture."""

    label: str
    text: str
    verdict: str | None = None  # a key of _TINTS, for a reply


def qualitative_figure(study: Study, selection: Selection, style: ItemsStyle) -> Figure:
    scope = Scope(study, selection)
    items = _items(scope, style)
    look = paper_look(study, style)
    several = len({run.condition for run in scope.runs}) > 1
    names = {run: look.display.run(run.model, run.condition if several else BASE) for run in scope.runs}
    replies = [replies_to(scope, item.item) for item in items]
    runs = [run for run in scope.runs if any(reply.run == run for own in replies for reply in own)]
    order = look.display.ordered(run.model for run in runs)
    runs.sort(key=lambda run: order.index(run.model))
    cards = [
        [*_about(item), *(_said(names[run], run, own) for run in runs)]
        for item, own in zip(items, replies, strict=True)
    ]
    lacking = glyphs.lacking([style.title or "", *(each.label + each.text for card in cards for each in card)])
    cards = [[_spelled(each, lacking) for each in card] for card in cards]

    most = max(int(look.ems / _NARROWEST), 1)
    across = style.across or math.ceil(len(items) / math.ceil(len(items) / most))
    if not 1 <= across <= look.ems / 7 or style.lines < 1:
        raise EvalsightError(f"--across must be from 1 to {look.ems // 7:.0f} at this width, and --lines at least 1.")
    notes = glyphs.lacking_note(lacking)
    parts = [heading(look, style.title and glyphs.spelled(style.title, lacking), study.simulated(*scope.benchmarks))]
    for start in range(0, len(items), across):
        parts.append(_band(items[start : start + across], cards[start : start + across], across, look, style, notes))
    sheet = sheet_of(parts, look, notes + height_note(sum(size for _, size in parts)))
    origin = Origin.of(study, selection, QUALITATIVE)
    return Figure(sheet, _caption(scope, items, replies), command(study, origin, "figure", style))


def _items(scope: Scope, style: ItemsStyle) -> list[Item]:
    if len(scope.benchmarks) != 1:
        raise EvalsightError("Items belong to one benchmark. Choose it with --benchmark.")
    ids = list(dict.fromkeys(style.item))
    if not 1 <= len(ids) <= MOST_ITEMS:
        raise EvalsightError(f"Choose from 1 to {MOST_ITEMS} items, each with --item ID.")
    numbers: list[int] = []
    for name in ids:
        if (number := item_number(scope.study, scope.benchmarks[0], name)) is None:
            raise EvalsightError(f"{scope.benchmarks[0]} has no item with the id '{name}'.")
        numbers.append(number)
    items = describe_items(scope.study, numbers)
    variants = [picture.variant for item in items for picture in item.pictures]
    if style.picture and style.picture not in variants:
        raise unknown("picture", style.picture, variants)
    return items


def _about(item: Item) -> list[_Passage]:
    options = zip(string.ascii_uppercase, item.options or (), strict=False)
    listed = [f"({letter}) {text}" for letter, text in options if text != letter]
    question = " ".join([item.question or "", *listed]).strip()
    return [_Passage("Question", question), _Passage("Reference", item.reference or "")]


def _said(name: str, run: Run, replies: Sequence[Reply]) -> _Passage:
    """Of repeats or raters, the first reply is shown with its own verdict, and the rest are counted."""
    own = [reply for reply in replies if reply.run == run]
    if not own:
        return _Passage(name, "(no reply)", "other")
    first, scores = own[0], [reply.score for reply in own if reply.score is not None]
    text = (first.reply or "").strip() or first.answer or (f"(error: {first.error})" if first.error else "")
    if len(own) > 1 and scores:
        name += f" (1st of {len(own)}; mean {percent(sum(scores) / len(scores))})"
    if first.score not in (0, 1):
        name += " (unscored)" if first.score is None else f" (scores {percent(first.score)})"
    verdict = "right" if first.score == 1 else "wrong" if first.score == 0 else "other"
    return _Passage(name, text or ("(reply not kept)" if first.reply is None else "(empty reply)"), verdict)


def _spelled(passage: _Passage, lacking: list[str]) -> _Passage:
    label, text = (glyphs.spelled(each, lacking) for each in (passage.label, passage.text))
    return dataclasses.replace(passage, label=label, text=text)


def _band(
    items: list[Item], cards: list[list[_Passage]], across: int, look: Look, style: ItemsStyle, notes: list[str]
) -> tuple[Element, float]:
    """One row of items. Like passages stand level."""
    gap, group = look.em(0.7), Element("g")
    width = (look.width - gap * (across - 1)) / across
    lefts = [index * (width + gap) for index in range(len(items))]
    pictures = [_picture(item, style.picture, width, look, notes) for item in items]
    top = min(max((width * each.height / each.width for each in pictures if each), default=0), width, look.em(20))
    for left, picture in zip(lefts, pictures, strict=True):
        if picture:
            box = {"x": f"{left:.2f}", "width": f"{width:.2f}", "height": f"{top:.2f}"}
            SubElement(group, "image", box, href=encoded(picture).address)
    top += look.em(0.3)
    for passages in zip(*cards, strict=True):
        if any(each.text for each in passages):
            cells = [_lines(each, width, look, style.lines) for each in passages]
            height = look.em(_LINE * max(map(len, cells)) + 0.4)
            for left, passage, lines in zip(lefts, passages, cells, strict=True):
                cell = SubElement(group, "g", transform=f"translate({left:.2f},{top:.2f})")
                _draw(cell, passage.verdict, lines, width, height, look)
            top += height + look.em(0.15)
    return group, top + look.em(0.5)


def _picture(item: Item, variant: str | None, width: float, look: Look, notes: list[str]) -> Image.Image | None:
    found = next((each for each in item.pictures if variant in (None, each.variant)), None)
    if found is None:
        return None
    side = round(width / 72 * _PICTURE_DPI)
    try:
        with opened(found.path) as picture:
            return flattened(picture, (side, side)).convert("L" if look.greyscale else "RGB")
    except EvalsightError as error:
        notes.append(f"Item {item.id}: {error}")
        return None


def _lines(passage: _Passage, width: float, look: Look, most: int) -> list[tuple[str, str]]:
    """Each line's bold start and plain rest. A short text follows its label on the same line."""
    if not passage.text:
        return []
    room = (width / look.font_size - 0.6) / 1.02
    beside = room - 1.2 * bool(passage.verdict in _SIGNS)
    label = fonts.wrap(f"{passage.label}:", beside, 3, look.serif, bold=True)
    text = " ".join(passage.text.split())
    if len(label) == 1 and look.span(label, bold=True) + look.span([f" {text[:300]}"]) <= look.em(beside):
        return [(label[0], text)]
    return [*((line, "") for line in label), *(("", line) for line in fonts.wrap(text, room, most, look.serif))]


def _draw(
    cell: Element, verdict: str | None, lines: list[tuple[str, str]], width: float, height: float, look: Look
) -> None:
    if verdict:
        ground, ink = _TINTS[verdict]
        SubElement(cell, "rect", width=f"{width:.2f}", height=f"{height:.2f}", rx="1.5", fill=ground)
        if verdict in _SIGNS:
            place = f"translate({width - look.em(1.15):.2f},{look.em(0.35)}) scale({look.em(0.9)})"
            stroke = {"stroke-width": "0.17", "stroke-linecap": "round", "stroke-linejoin": "round", "class": verdict}
            SubElement(cell, "path", stroke, d=_SIGNS[verdict], transform=place, stroke=ink, fill="none")
    for index, (label, text) in enumerate(lines):
        x, y = look.em(0.3), look.em(1.1 + _LINE * index)
        if label:
            write(cell, label, x, y, look, font_weight="bold")
            x += look.span([f"{label} "], bold=True)
        if text:
            write(cell, text, x, y, look, **({"fill": GREY} if text == "(no reply)" else {}))


def _caption(scope: Scope, items: list[Item], replies: list[list[Reply]]) -> str:
    study = scope.study
    shown = f"{count(len(items), 'selected item')} of {study.display.name(scope.benchmarks[0])}"
    sentences = [
        *["Simulated data."] * study.simulated(*scope.benchmarks),
        f"Replies to {shown} ({', '.join(item.id for item in items)}); they are not a random sample.",
        "A tick marks a reply scored right, and a cross one scored wrong; an ellipsis marks text left out.",
        *["Verdicts include those overridden by review."] * bool(scope.counts().overridden),
        *scope.of_runs(dict.fromkeys(reply.run for own in replies for reply in own)).notes(),
    ]
    return " ".join(sentences)
