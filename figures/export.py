"""Figures as files. No browser and no network are involved."""

from typing import Any

import vl_convert

from ..data.result import Result
from .drawing import specification
from .look import Look

MEDIA_TYPES = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}
_PNG_DPI = 300


def figure_bytes(result: Result, look: Look, suffix: str, view: str | None = None) -> bytes:
    spec: dict[str, Any] = specification(result, look, view)
    if result.origin.simulated:
        spec["title"] = {"text": "Simulated data", "fontWeight": "normal", "fontStyle": "italic"}
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    if suffix == "pdf":
        return vl_convert.svg_to_pdf(svg)
    return vl_convert.svg_to_png(svg, ppi=_PNG_DPI) if suffix == "png" else svg.encode()
