"""The options of exports. The flags, the Export dialog and the rebuild command all follow from these."""

import re
from dataclasses import dataclass
from typing import Literal

from .errors import EvalsightError
from .options import option

VenueName = Literal["cvpr", "iccv", "neurips", "iclr", "icml", "acl"]
Shown = Literal["auto", "show", "hide"]

MEDIA_TYPES = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}
QUALITATIVE = "qualitative"  # the name of the figure of chosen items, which no analysis makes
MOST_ITEMS = 24  # in it
LEAST_TEXT = 7  # points
PAGE_HEIGHT = 620  # points: what the venues' pages leave above a caption
_POINTS = {"pt": 1, "in": 72, "cm": 72 / 2.54, "mm": 72 / 25.4}


@dataclass(frozen=True)
class Venue:
    """Lengths are in points, 72 to the inch."""

    title: str
    column: float  # on a page of one column, what fits beside a second figure
    full: float
    two_columns: bool = True
    small: float = 9  # the size of LaTeX's \small


VENUES: dict[VenueName, Venue] = {
    "cvpr": Venue("CVPR", 234, 495),
    "iccv": Venue("ICCV", 234, 495),
    "neurips": Venue("NeurIPS", 194, 396, two_columns=False),
    "iclr": Venue("ICLR", 194, 396, two_columns=False),
    "icml": Venue("ICML", 234, 486),
    "acl": Venue("ACL", 218, 453, small=10),
}


def length(text: str, flag: str, least: float, most: float) -> float:
    """In points."""
    found = re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(pt|in|cm|mm)?\s*", text.lower())
    if not found:
        raise EvalsightError(f"'{text}' is not valid for {flag}: give a length such as 240pt, 3.3in or 8.5cm.")
    return _within(float(found[1]) * _POINTS[found[2] or "pt"], flag, least, most, " pt")


def _within(value: float, flag: str, least: float, most: float, unit: str = "") -> float:
    if not least <= value <= most:
        raise EvalsightError(f"{flag} must be from {least:g} to {most:g}{unit}, and is {value:g}{unit}.")
    return value


@dataclass(frozen=True)
class Paper:
    """What every figure has."""

    venue: VenueName = option("cvpr", "whose page sets the width")
    span: Literal["full", "column"] = option("full", "the full width of the text, or one column")
    figure_width: str | None = option(None, "another width, such as 240pt, 3.3in or 8.5cm", "LENGTH")
    font: Literal["sans", "serif"] = option("sans", "a face like Helvetica, or like Times")
    font_size: float = option(8.0, f"of all text, in points; at least {LEAST_TEXT}", "POINTS")
    greyscale: bool = option(False, "tell series apart by shade, hatching and shape")
    title: str | None = option(None, "a title above the figure", "TEXT")
    dpi: int = option(300, "of a PNG", "N")

    def __post_init__(self) -> None:
        _within(self.font_size, "--font-size", LEAST_TEXT, 36)
        _within(self.dpi, "--dpi", 50, 1200)

    @property
    def points(self) -> float:
        """The width of the page."""
        if self.figure_width:
            return round(length(self.figure_width, "--figure-width", 100, 1500), 2)
        return getattr(VENUES[self.venue], self.span)


@dataclass(frozen=True)
class FigureStyle(Paper):
    view: str | None = option(None, "another way to draw it, such as bars or heatmap", "NAME")
    figure_height: str | None = option(None, "of the whole figure (default: what its rows need)", "LENGTH")
    axis_min: float | None = option(None, "where the axis of values starts, in its own unit", "NUMBER")
    axis_max: float | None = option(None, "where it ends", "NUMBER")
    value_labels: Shown = option("auto", "numbers beside the marks")
    significance: Shown = option("auto", "significance marks")
    line: tuple[str, ...] = option((), "a reference line: chance, people, or one of your own", "LABEL[=NUMBER]")

    @property
    def height(self) -> float | None:
        return length(self.figure_height, "--figure-height", 50, 3000) if self.figure_height else None

    @property
    def needs_axis(self) -> bool:
        return bool(self.line) or (self.axis_min, self.axis_max) != (None, None)


@dataclass(frozen=True)
class ItemsStyle(Paper):
    """Of the qualitative figure."""

    item: tuple[str, ...] = option((), "the id of an item to show", "ID")
    across: int | None = option(None, "items side by side (default: as many as fit)", "N")
    lines: int = option(4, "the most lines of one question or reply", "N")
    picture: str | None = option(None, "the variant of the picture (default: the first)", "NAME")


@dataclass(frozen=True)
class TableStyle:
    venue: VenueName = option("cvpr", "whose page a LaTeX table must fit")
    long: bool = option(False, "a row for each run and group, in place of groups as columns")
    no_intervals: bool = option(False, "leave out the intervals")
    no_marks: bool = option(False, "do not mark the best, or those not significantly worse")


@dataclass(frozen=True)
class Naming:
    """Changes to the [display] of evalsight.toml, for one command."""

    rename: tuple[str, ...] = option((), "show a model, category or other name differently", "NAME=SHOWN")
    place: tuple[str, ...] = option((), "put this model or category next in order", "NAME")
    colour: tuple[str, ...] = option((), "a model's colour", "MODEL=#RRGGBB")
    no_display: bool = option(False, "ignore the names, order and colours in evalsight.toml")
