"""Drawings laid out on a page of an exact size, as SVG, and that page as a file."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from PIL import ImageColor

from ...data.errors import EvalsightError
from ...data.styling import LEAST_TEXT
from .. import fonts
from ..look import HATCHES, Look
from .fitting import SVG, shift_of
from .glyphs import without_controls
from .renderer import convert

_MOST_PIXELS = 150_000_000


@dataclass(frozen=True)
class Sheet:
    svg: str
    width: float
    height: float
    notes: tuple[str, ...] = ()  # what its author should know before printing it

    def file(self, suffix: str, dpi: int = 300) -> bytes:
        if suffix == "svg":
            size = 'width="{0:g}{2}" height="{1:g}{2}"'.format
            return self.svg.replace(size(self.width, self.height, ""), size(self.width, self.height, "pt"), 1).encode()
        if suffix == "pdf":
            return convert("svg_to_pdf", self.svg)
        if self.width * self.height * (dpi / 72) ** 2 > _MOST_PIXELS:
            raise EvalsightError(f"This figure is too large for a PNG at {dpi} dpi. Lower --dpi, or write a PDF.")
        return convert("svg_to_png", self.svg, ppi=dpi)


def write(parent: Element, text: str, x: float, y: float, look: Look, **more: str) -> None:
    attributes = {"font-family": look.font, "font-size": f"{look.font_size:g}px", "fill": look.ink}
    attributes |= {key.replace("_", "-"): value for key, value in more.items()}
    SubElement(parent, "text", attributes, transform=f"translate({x:.2f},{y:.2f})").text = without_controls(text)


def heading(look: Look, title: str | None, simulated: bool) -> tuple[Element, float]:
    """What stands above a figure, and its height."""
    lines = [(line, True) for line in fonts.wrap(title, look.ems - 1, 6, look.serif, bold=True)] if title else []
    lines += [("Simulated data", False)] * simulated
    group = Element("g")
    for index, (line, bold) in enumerate(lines):
        style = {"font_weight": "bold"} if bold else {"font_style": "italic"}
        write(group, line, 2, look.em(1 + 1.25 * index), look, **style)
    return group, look.em(1.25 * len(lines) + 0.3) if lines else 0


def sheet_of(parts: list[tuple[Element, float]], look: Look, notes: list[str]) -> Sheet:
    """The parts, each with its height, one below the other."""
    width, height = look.width, round(sum(each for _, each in parts), 1)
    root = Element("svg", xmlns=SVG, width=f"{width:g}", height=f"{height:g}", viewBox=f"0 0 {width:g} {height:g}")
    SubElement(root, "rect", width="100%", height="100%", fill="white")
    top = 0.0
    for part, size in parts:
        SubElement(root, "g", transform=f"translate(0,{top:g})").append(part)
        top += size
    _tidy(root)
    if look.greyscale:
        _to_grey(root)
    _renumber(root)
    return Sheet(ElementTree.tostring(root, encoding="unicode"), width, height, (*notes, *_crowding(root, look)))


def _tidy(root: Element) -> None:
    """Drop what only a screen needs, and keep all text legible."""
    for parent in list(root.iter()):
        parent[:] = [each for each in parent if each.get("opacity") != "0" and each.get("display") != "none"]
        parent.attrib.pop("aria-label", None)
    for text in root.iter("text"):
        text.set("font-size", f"{max(_size(text), LEAST_TEXT):g}px")
        for piece in text.iter():
            # The exporter gives up on a second font where the first has made a ligature.
            if piece.text and max(piece.text) > "\u2300":
                piece.text = re.sub(r"f(?=[fil])", "f\u200c", piece.text)


def _renumber(root: Element) -> None:
    """Vega numbers gradients and clips through the life of a process, and the same figure must give the same file."""
    names = [name for each in root.iter() if (name := each.get("id")) and name not in HATCHES]
    renamed = {
        form.format(name): form.format(f"part-{at}") for at, name in enumerate(names) for form in ("{}", "url(#{})")
    }
    for element in root.iter():
        element.attrib |= {key: renamed[value] for key, value in element.items() if value in renamed}


def _size(text: Element) -> float:
    return float(text.get("font-size", "0").removesuffix("px"))


def _to_grey(root: Element) -> None:
    for element, name in itertools.product(root.iter(), ("fill", "stroke", "stop-color")):
        if (colour := element.get(name, "")).startswith(("#", "rgb(")) or colour in ImageColor.colormap:
            element.set(name, "#" + f"{ImageColor.getcolor(colour, 'L'):02x}" * 3)
    definitions = SubElement(root, "defs")
    for name, (ground, ink, path) in HATCHES.items():
        pattern = SubElement(definitions, "pattern", id=name, width="3", height="3", patternUnits="userSpaceOnUse")
        SubElement(pattern, "rect", width="3", height="3", fill=ground)
        SubElement(pattern, "path", {"stroke-width": "0.6"}, d=path, stroke=ink)


def _boxes(
    element: Element, look: Look, x: float = 0, y: float = 0
) -> Iterator[tuple[float, float, float, float, str]]:
    """Left, right, top, bottom and words of each level line of text."""
    dx, dy = shift_of(element)
    x, y = x + dx, y + dy
    if element.tag != "text":
        for child in element:
            yield from _boxes(child, look, x, y)
    elif "rotate" not in element.get("transform", ""):
        size, bold = _size(element), element.get("font-weight") == "bold"
        for line in list(element) or [element]:
            y += float(line.get("dy", 0))
            if words := re.sub(" +", " ", line.text or "").strip():
                width = size * fonts.text_width(words, look.serif, bold)
                left = x - width * {"middle": 0.5, "end": 1}.get(element.get("text-anchor", ""), 0)
                yield left, left + width, y - 0.7 * size, y + 0.1 * size, words


def _crowding(root: Element, look: Look) -> list[str]:
    boxes = sorted(set(_boxes(root, look)), key=lambda box: box[2])
    for index, (left, right, _, bottom, words) in enumerate(boxes):
        if left < -1.5 or right > look.width + 1.5:
            return [f"'{words}' runs off the page. Choose a wider figure or a shorter display name."]
        for other in itertools.takewhile(lambda box: box[2] < bottom, boxes[index + 1 : index + 200]):  # noqa: B023
            if min(right, other[1]) - max(left, other[0]) > 0.5:
                return [f"'{words}' and '{other[4]}' overlap. Choose a larger figure, or hide the value labels."]
    return []
