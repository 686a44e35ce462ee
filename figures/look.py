"""How charts look: one definition serves the screen and the page."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..data.catalog import HUMANS
from ..data.display import Display
from ..data.study import Study
from ..data.styling import Shown
from .fonts import FAMILIES, text_width
from .paper.naming import distinct_display

# Okabe and Ito's colours, then some of Paul Tol's. Past these they repeat, and charts label runs directly.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6F5BC0", "#999933"),
    *("#AA4499", "#44AA99", "#DDCC77", "#A3325F", "#2E8B46"),
)
GREY = "#8A8F98"
ACCENT = PALETTE[0]
# For series that are outcomes and not models: far down the palette, and unlike in lightness.
RIGHT_COLOUR, WRONG_COLOUR = "#44AA99", "#A3325F"
MOST_SERIES = 7  # in one plot: more colours than this cannot be told apart
INSIDE = "inside"  # the style of text that stays within its plot
# Fills that survive a photocopier: the ground, the ink and the strokes of a tile of 3 points.
_RISING, _FALLING = "M-1,1L1,-1M0,3L3,0M2,4L4,2", "M-1,2L1,4M0,0L3,3M2,-1L4,1"
HATCHES = {
    f"hatch-{index}": hatch
    for index, hatch in enumerate(
        (ground, ink, path)
        for ground, ink in (("#FFFFFF", "#222222"), ("#555555", "#FFFFFF"))
        for path in (_RISING, "M0,1.5H3", _RISING + _FALLING, _FALLING, "M1.1,1.5H1.9")
    )
}


@dataclass(frozen=True)
class Look:
    display: Display
    colours: Mapping[str, str]  # by model, as named in the files
    width: float = 500  # of the whole figure, in pixels on screen and points on paper
    font_size: float = 9
    font: str = FAMILIES["sans"]  # with a font that is missing, all text vanishes
    ink: str = "#1A1A1A"
    background: str = "white"
    greyscale: bool = False  # nothing may be told by hue alone
    values: Shown = "auto"  # numbers beside the marks
    marks: Shown = "auto"  # of significance
    page: float = math.inf  # the height that the whole figure should keep within
    close: bool = False  # rows are as close as they can be
    any_form: bool = True  # to fit the page, a chart may become a heat map

    @property
    def serif(self) -> bool:
        return self.font == FAMILIES["serif"]

    @property
    def on_screen(self) -> bool:
        return self.font not in FAMILIES.values()

    @property
    def leading(self) -> float:
        """The space between rows, in ems. Paper is dearer than screen."""
        return 0.9 if self.on_screen else 0.05 if self.close else 0.4

    @property
    def ems(self) -> float:
        """The width, in sizes of the text."""
        return self.width / self.font_size

    def span(self, texts: Iterable[str], bold: bool = False) -> float:
        """The width of the widest."""
        return self.font_size * max((text_width(text, self.serif, bold) for text in set(texts)), default=0)

    def colour(self, model: str) -> str:
        return self.colours.get(model, GREY)

    def em(self, multiple: float) -> float:
        """A length that scales with the text."""
        return round(self.font_size * multiple, 2)

    def config(self) -> dict[str, Any]:
        text = {"labelColor": self.ink, "titleColor": self.ink, "titleFontWeight": "normal", "labelLimit": 0}
        text |= {"labelFontSize": self.font_size, "titleFontSize": self.font_size}
        lines = {"gridColor": GREY, "gridOpacity": 0.22, "domainColor": GREY, "tickColor": GREY}
        lines |= dict.fromkeys(("gridWidth", "domainWidth", "tickWidth"), min(self.em(0.08), 1))
        return {
            "font": self.font,
            "background": self.background,
            "padding": 2,
            "view": {"stroke": None},
            "axis": text | lines | {"titlePadding": self.em(0.6)},
            "legend": text
            | {
                "orient": "bottom",
                "symbolSize": self.em(0.9) ** 2,
                "offset": self.em(0.8),
                "symbolOpacity": 1,
                "symbolStrokeWidth": 0,
            },
            "header": text | {"labelPadding": self.em(0.4)},
            "text": {"color": self.ink, "fontSize": self.font_size},
            "title": {"color": self.ink, "subtitleColor": self.ink, "fontSize": self.em(1.1), "anchor": "start"},
        }


def look_of(study: Study, **settings: Any) -> Look:
    """A model's colour depends on the study, never on the selection or the order."""
    models = dict.fromkeys(run.model for run in study.runs if run.model != HUMANS)
    colours = dict(zip(models, itertools.cycle(PALETTE))) | study.display.colours
    return Look(distinct_display(study), colours, **settings)
