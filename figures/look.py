"""How charts look: one definition serves the screen and the page."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..data.catalog import HUMANS
from ..data.display import Display
from ..data.study import Study

# Okabe and Ito's colours, then some of Paul Tol's. Past these they repeat, and charts label runs directly.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6F5BC0", "#999933"),
    *("#AA4499", "#44AA99", "#DDCC77", "#A3325F", "#2E8B46"),
)
GREY = "#8A8F98"
ACCENT = PALETTE[0]


@dataclass(frozen=True)
class Look:
    display: Display
    colours: Mapping[str, str]  # by model, as named in the files
    width: float = 500  # of the whole figure, in pixels on screen and points on paper
    font_size: float = 9
    font: str = "Liberation Sans"  # built into the exporter; with a font that is missing, all text vanishes
    ink: str = "#1A1A1A"
    background: str = "white"
    greyscale: bool = False  # nothing may be told by hue alone

    def colour(self, model: str) -> str:
        return self.colours.get(model, GREY)

    def em(self, multiple: float) -> float:
        """A length that scales with the text."""
        return round(self.font_size * multiple, 2)

    def config(self) -> dict[str, Any]:
        text = {"labelColor": self.ink, "titleColor": self.ink, "titleFontWeight": "normal", "labelLimit": 0}
        text |= {"labelFontSize": self.font_size, "titleFontSize": self.font_size}
        lines = {"gridColor": GREY, "gridOpacity": 0.22, "domainColor": GREY, "tickColor": GREY}
        return {
            "font": self.font,
            "background": self.background,
            "padding": 3,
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
    """A model's colour depends on the study, never on the selection."""
    models = [model for model in study.display.ordered(run.model for run in study.runs) if model != HUMANS]
    colours = dict(zip(models, itertools.cycle(PALETTE))) | study.display.colours
    return Look(study.display, colours, **settings)
