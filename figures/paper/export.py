"""Figures for a paper. No browser and no network are involved."""

import dataclasses
import json
import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ...data.errors import EvalsightError, unknown
from ...data.result import Result
from ...data.study import Study
from ...data.styling import PAGE_HEIGHT, FigureStyle, Paper
from ...queries.levels import LEVELS
from ...queries.standings import with_standings
from .. import fonts
from ..drawing import specification
from ..look import Look, look_of
from . import glyphs
from .captions import caption, command
from .finishing import Spec, add_lines, measures, set_range
from .fitting import fitted
from .sheet import Sheet, heading, sheet_of

_TALLEST = 5 * PAGE_HEIGHT


@dataclass(frozen=True)
class Figure:
    sheet: Sheet
    caption: str
    command: str  # rebuilds it, once `-o FILE` is added
    key: str = ""  # the part of the caption that explains the marks


def paper_look(study: Study, paper: Paper) -> Look:
    family = fonts.FAMILIES[paper.font]
    face = {"font_size": paper.font_size, "font": family, "greyscale": paper.greyscale}
    return look_of(study, width=paper.points, page=PAGE_HEIGHT, **face)


def figure_of(study: Study, result: Result, style: FigureStyle, spec: Spec | None = None) -> Figure:
    """`spec` is the chart's specification in this style, if at hand."""
    look = _chart_look(study, style)
    said: list[str] = []
    if style.significance == "show":
        result, tests = with_standings(study, result)
        said += [f"† marks the best model, and those not significantly worse. {tests}"] if tests else []
    spec = spec or specification(result, look, style.view)
    if (tall := plots_height(spec)) > _TALLEST and not style.figure_height:
        raise EvalsightError(height_note(tall)[0])
    key = spec.pop("usermeta", {})
    said += key.get("key", [])
    said += _finish(spec, study, result, style, look)
    sheet = _sheet(spec, look, style.title, result.origin.simulated, style.height)
    words = caption(study, result, result.main, said, key.get("intervals", True))
    return Figure(sheet, words, command(study, result.origin, "figure", style), " ".join(said))


def has_axis(study: Study, result: Result, style: FigureStyle) -> bool:
    """Whether the chart can take an axis range and reference lines. The form that it takes depends on the style."""
    return bool(measures(specification(result, _chart_look(study, style), style.view)))


def _chart_look(study: Study, style: FigureStyle) -> Look:
    return dataclasses.replace(
        paper_look(study, style),
        values=style.value_labels,
        marks=style.significance,
        page=max(style.height or 0, PAGE_HEIGHT),
        any_form=not style.needs_axis,
    )


def plots_height(spec: Spec) -> float:
    """Before it is drawn; 0 where that is not known."""
    return spec.get("height") or spec.get("usermeta", {}).get("height", 0)


def _sheet(spec: Spec, look: Look, title: str | None, simulated: bool, height: float | None) -> Sheet:
    def parts(spec: Spec, title: str | None) -> list[tuple[Element, float]]:
        top = heading(look, title, simulated)
        return [top, fitted(spec, look, height and height - top[1])]

    drawn = parts(spec, title)
    if lacking := glyphs.lacking(text for part, _ in drawn for text in part.itertext()):
        spelled = json.loads(glyphs.spelled(json.dumps(spec, ensure_ascii=False), lacking))
        drawn = parts(spelled, title and glyphs.spelled(title, lacking))
    return sheet_of(drawn, look, glyphs.lacking_note(lacking) + height_note(sum(size for _, size in drawn)))


def height_note(height: float) -> list[str]:
    remedy = "Select fewer runs or groups, or another view."
    return [f"At {height:.0f} pt, this figure is taller than a page. {remedy}"] if height > PAGE_HEIGHT else []


def _finish(spec: Spec, study: Study, result: Result, style: FigureStyle, look: Look) -> list[str]:
    """Apply the axis range and the lines. Returns what the caption must say of them."""
    if not style.needs_axis:
        return []
    if not (axes := measures(spec)):
        raise EvalsightError("This view has no axis of values, so it takes no axis range and no reference line.")
    lines: dict[str, float] = {}
    said: list[str] = []
    for given in style.line:
        name, equals, number = given.rpartition("=")
        if equals:
            lines[name] = _number(number, given)
            continue
        if given not in LEVELS:
            raise unknown("line", given, [*LEVELS, "LABEL=NUMBER"])
        if not all(axis.is_rate for axis in axes):
            raise EvalsightError(f"The line '{given}' is an accuracy, and this chart's axis is not.")
        rate, meaning = LEVELS[given](study, result.origin.selection)
        lines[given] = 100 * rate
        said.append(meaning)
    for axis in axes:
        if (style.axis_min, style.axis_max) != (None, None) and set_range(axis, style.axis_min, style.axis_max):
            said.append("Intervals are cut at the ends of the axis.")
        if lines:
            add_lines(axis, lines, look, outside=not spec.keys() & {"facet", "hconcat"})
    return list(dict.fromkeys(said))


def _number(text: str, given: str) -> float:
    try:
        if math.isfinite(number := float(text.removesuffix("%"))):
            return number
    except ValueError:
        pass
    raise EvalsightError(f"The line '{given}' needs a number after its equals sign, as in chance=25.")
