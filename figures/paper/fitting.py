"""A chart's specification drawn as SVG, with its plots stretched until it has the size asked for."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ...data.errors import EvalsightError
from ..look import INSIDE, Look
from .glyphs import without_controls
from .renderer import convert

Vega = dict[str, Any]

SVG = "http://www.w3.org/2000/svg"
_ESCAPED_CONTROL = re.compile(r"\\(?:u00[01][0-9a-f]|[bf]|(.))")
_SHIFT = re.compile(r"translate\(([^,]+),([^)]+)\)")
_SIZES = {"width": re.compile(r"[wW]idth$|x_step$"), "height": re.compile(r"[hH]eight$|y_step$")}
_LEAST_PLOT = 24  # points


def fitted(spec: dict[str, Any], look: Look, height: float | None = None) -> tuple[Element, float]:
    """The drawing, at most `look.width` wide, and its height. A legend below it may use the whole width."""
    vega: Vega = convert("vegalite_to_vega", _drawable(spec) | {"autosize": {"type": "pad"}})
    unmeasured = set(_hide_inner_text(vega))
    below = [each for each in vega.get("legends", ()) if each.get("orient", "bottom") == "bottom"]
    root = _fit(vega, "width", look.width)
    while any(width > look.width - 2 for _, width in _legends(root)) and any(e.get("columns", 0) > 1 for e in below):
        for legend in below:
            legend["columns"] = max(legend.get("columns", 1) - 1, 1)
        root = _rendered(vega)
    if height is not None:
        root = _fit(vega, "height", height)
    for group in (each for each in root.iter("g") if unmeasured.intersection(each.get("class", "").split())):
        for text in group:
            text.text = text.get("aria-label", "").strip()
    drawing = next(each for each in reversed(root) if each.tag == "g")
    if float(root.attrib["width"]) > look.width and len(legends := _legends(root)) == 1:
        frame, width = legends[0]
        left = max((look.width - width) / 2, 0) - shift_of(drawing)[0]
        frame.set("transform", f"translate({left:g},{shift_of(frame)[1]:g})")
    group = Element("g")
    group.extend(each for each in root if each.tag != "rect")
    return group, height or float(root.attrib["height"])


def shift_of(element: Element) -> tuple[float, float]:
    found = _SHIFT.match(element.get("transform", ""))
    return (float(found[1]), float(found[2])) if found else (0, 0)


def _drawable(value: Any, key: str = "") -> Any:
    """A specification with no control character, in its data or in the literals of its expressions."""
    if isinstance(value, dict):
        return {name: _drawable(each, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_drawable(each) for each in value]
    if isinstance(value, str) and key.lower().endswith("expr"):
        value = _ESCAPED_CONTROL.sub(lambda found: found[0] if found[1] else " ", value)
    return without_controls(value) if isinstance(value, str) else value


def _hide_inner_text(group: Vega) -> Iterator[str]:
    """The names of the marks whose text now travels as their description.

    Measuring text is nearly all the time that drawing takes, and the layout does not depend on text inside a plot.
    """
    for mark in group.get("marks", ()):
        yield from _hide_inner_text(mark)
        if INSIDE in mark.get("style", ()):
            mark["encode"]["update"]["description"] = mark["encode"]["update"].pop("text")
            yield mark["name"]


def _rendered(vega: Vega) -> Element:
    svg = convert("vega_to_svg", vega, allowed_base_urls=[])
    return ElementTree.fromstring(svg.replace(f' xmlns="{SVG}"', "", 1))


def _plot_sizes(vega: Vega, side: str) -> list[tuple[Vega, str]]:
    """Where the widths or heights of the plots are held."""
    signals = [each for each in vega.get("signals", ()) if _SIZES[side].search(each["name"]) and "value" in each]
    return [(vega, side)] * isinstance(vega.get(side), int | float) + [(each, "value") for each in signals]


def _fit(vega: Vega, side: str, target: float) -> Element:
    """Stretch the plots until they and their labels fill `target`. Text keeps its size. Returns the drawing."""
    places = _plot_sizes(vega, side)
    first = [holder[key] for holder, key in places]
    # Panels side by side all grow, each in whole points.
    across = vega["layout"].get("columns", len(vega["marks"])) if side == "width" and "layout" in vega else 1
    panels = across if isinstance(across, int) else 1
    slope, scale, tried = max(first, default=1) * panels, 1.0, []
    for _ in range(9):
        size, root = _measured(vega, side, with_legend=bool(tried))
        if target - panels - 0.5 <= size <= target or (size <= target and (len(tried) > 4 or not places)):
            return _rendered(vega) if root is None else root
        if tried and tried[-1][1] != size and tried[-1][0] != scale:
            slope = max((size - tried[-1][1]) / (scale - tried[-1][0]), slope / 2)
        tried.append((scale, size))
        scale = max(scale + (target - panels / 2 - size) / slope, min(_LEAST_PLOT / max(first, default=1), 0.5))
        for (holder, key), value in zip(places, first, strict=True):
            holder[key] = value * scale
    remedy = "Choose a wider figure, shorter display names or fewer runs" if side == "width" else "Choose a taller one"
    raise EvalsightError(f"This chart and its labels do not fit in that {side}. {remedy}.")


def _measured(vega: Vega, side: str, with_legend: bool) -> tuple[float, Element | None]:
    """The size, to which a legend below adds no width; and the whole drawing, if that was made on the way."""
    others = [each for each in vega.get("legends", ()) if each.get("orient", "bottom") != "bottom"]
    if side == "height" or len(others) == len(vega.get("legends", ())):
        return float((root := _rendered(vega)).attrib[side]), root
    root = _rendered(vega) if with_legend else None
    if root is not None:
        left, size = shift_of(next(each for each in reversed(root) if each.tag == "g"))[0], float(root.attrib[side])
        if all(left + shift_of(frame)[0] + width < size - 6 for frame, width in _legends(root)):
            return size, root
    return float(_rendered(vega | {"legends": others}).attrib[side]), root


def _legends(root: Element) -> list[tuple[Element, float]]:
    """Each legend's frame, and its width."""
    frames = [group[0] for group in root.iter("g") if group.get("class") == "mark-group role-legend"]
    return [(frame, float(re.findall(r"h([\d.]+)", frame[0].get("d", ""))[0])) for frame in frames]
