"""Pictures side by side, to pan and zoom, with their outlines."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from ..data.catalog import Shape
from ..data.outlines import CUE
from .pictures import Shown

_GAP = 0.015  # of the width
_OUTLINE = {"color": "#00C2FF", "width": 2}
_CUE = {"color": "#FF4FA3", "width": 2, "dash": "dash"}


@dataclass(frozen=True)
class Pane:
    title: str
    picture: Shown
    shapes: Sequence[Shape] = ()


def viewer_figure(panes: Sequence[Pane], height: int, revision: str, across: int | None = None) -> dict[str, Any]:
    """A Plotly figure. Pictures of one size move together; the view is kept while `revision` is.

    With `across`, the panes are as wide as if there were that many, and even a single one has its title.
    """
    layout: dict[str, Any] = {"images": [], "shapes": [], "annotations": []}
    traces: list[dict[str, Any]] = []
    leaders: dict[tuple[int, int], str] = {}
    share, titled = (1 + _GAP) / (across or len(panes)), bool(across) or len(panes) > 1
    for index, pane in enumerate(panes):
        n = str(index + 1) if index else ""
        size = width, tall = pane.picture.width, pane.picture.height
        axes = {"xref": f"x{n}", "yref": f"y{n}"}
        leader = leaders.setdefault(size, n)
        x_link = {} if leader == n else {"matches": f"x{leader}"}
        y_link = {"scaleanchor": f"x{n}"} if leader == n else {"matches": f"y{leader}"}
        domain = [index * share, min((index + 1) * share - _GAP, 1)]
        layout[f"xaxis{n}"] = {"domain": domain, "range": [0, width], "visible": False, "anchor": f"y{n}", **x_link}
        layout[f"yaxis{n}"] = {"range": [tall, 0], "visible": False, "anchor": f"x{n}", **y_link}
        place = {"x": 0, "y": 0, "sizex": width, "sizey": tall, "layer": "below", **axes}
        layout["images"].append({"source": pane.picture.address, "sizing": "stretch", **place})
        corners = {"x": [0, width], "y": [0, tall], "xaxis": f"x{n}", "yaxis": f"y{n}"}
        traces.append({"type": "scatter", "mode": "none", "hoverinfo": "skip", **corners})
        for shape in pane.shapes:
            path = "M" + "L".join(f"{x},{y}" for x, y in shape.points) + "Z"
            line = _CUE if shape.label == CUE else _OUTLINE
            layout["shapes"].append({"type": "path", "path": path, "line": line, **axes})
        if titled:
            above = {"x": sum(domain) / 2, "y": 1, "xref": "paper", "yref": "paper"}
            anchors = {"xanchor": "center", "yanchor": "bottom", "showarrow": False}
            layout["annotations"].append({"text": escape(pane.title, quote=False), **above, **anchors})
    margin = {"l": 0, "r": 0, "t": 26 if titled else 0, "b": 0}
    clear = {"plot_bgcolor": "rgba(0,0,0,0)", "paper_bgcolor": "rgba(0,0,0,0)", "showlegend": False}
    return {
        "data": traces,
        "layout": layout | clear | {"height": height, "margin": margin, "dragmode": "pan", "uirevision": revision},
    }
