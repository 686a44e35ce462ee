"""The places along a categorical axis, in panels. Panels share one chart, so that it can be fitted to any width."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from .look import Look

CHARACTER = 0.55  # the mean width of one, in ems


@dataclass(frozen=True)
class Slots:
    """Rows carry a slot's number; names reach the chart only as quoted labels, never as fields or expressions."""

    of_row: list[int]
    labels: list[str]  # by slot; blank for the slot that opens a panel
    headings: dict[int, str]  # by that slot

    @property
    def longest(self) -> int:
        return max(map(len, self.labels), default=0)

    def scale(self, padding: float = 0.1) -> alt.Scale:
        return alt.Scale(type="band", domain=list(range(len(self.labels))), paddingInner=padding, paddingOuter=0.1)

    def down(self, look: Look, share: float = 0.35, padding: float = 0.1) -> tuple[alt.Y, float]:
        """The y channel, with labels wrapped into a share of the width, and the height that one slot needs."""
        texts = [self.headings.get(slot, label) for slot, label in enumerate(self.labels)]
        lines = wrapped(texts, int(share * look.width / look.em(CHARACTER)))
        bold = alt.ExprRef(f"indexof({list(self.headings)}, datum.value) < 0 ? 'normal' : 'bold'")
        axis = _axis(lines, look, labelFontWeight=bold)
        channel = alt.Y("slot:O", scale=self.scale(padding), axis=axis)
        return channel, look.em(0.9 + 1.1 * max(map(len, lines), default=1))

    def across(
        self, look: Look, room: float, field: str = "slot", padding: float = 0.1, title: str | None = None
    ) -> alt.X:
        """The x channel over `room` of width. Labels are wrapped if their words fit, and slanted if not."""
        fits = int(room / max(len(self.labels), 1) / look.em(CHARACTER))
        words = max((len(word) for label in self.labels for word in label.split()), default=0)
        if words <= fits and self.longest <= 2.5 * fits:
            axis = _axis(wrapped(self.labels, fits), look, labelAngle=0)
        else:
            lines = [[textwrap.shorten(label, 200)[:40]] for label in self.labels]
            axis = _axis(lines, look, labelAngle=-45, labelAlign="right", labelBaseline="middle")
        axis["title"] = title
        return alt.X(f"{field}:O", scale=self.scale(padding), axis=axis)

    def headings_across(self, look: Look, x: alt.X, field: str = "slot") -> list[alt.Chart]:
        """A layer that names each panel above its first slot."""
        rows = pd.DataFrame({field: [slot + 1 for slot in self.headings], "heading": list(self.headings.values())})
        text = alt.Chart(values(rows)).mark_text(align="left", baseline="bottom", fontWeight="bold", dy=-look.em(0.4))
        return [text.encode(x=x.bandPosition(0), y=alt.value(0), text="heading:N")] if self.headings else []


def slots(labels: Iterable[str], panels: Iterable[str] | None = None, *, leading: bool = True) -> Slots:
    """One slot for each label in each panel, in order of appearance. Without `leading`, none opens the first panel."""
    labels = list(labels)
    keys = list(zip([""] * len(labels) if panels is None else panels, labels, strict=True))
    by_panel: dict[str, list[str]] = {}
    for panel, label in dict.fromkeys(keys):
        by_panel.setdefault(panel, []).append(label)
    texts: list[str] = []
    headings: dict[int, str] = {}
    places: dict[tuple[str, str], int] = {}
    for panel, members in by_panel.items():
        if panel and (texts or leading):
            texts.append("")
        if panel:
            headings[len(texts) - 1] = panel
        places |= {(panel, label): len(texts) + index for index, label in enumerate(members)}
        texts += members
    return Slots([places[key] for key in keys], texts, headings)


def wrapped(texts: Sequence[str], width: int) -> list[list[str]]:
    return [textwrap.wrap(text, max(width, 6), max_lines=3, placeholder=" …") or [""] for text in texts]


def _axis(lines: list[list[str]], look: Look, **more: Any) -> alt.Axis:
    if "labelFontWeight" in more:  # centre a label of several lines on its row
        more["labelOffset"] = alt.ExprRef(f"{[(1 - len(each)) * look.em(0.55) for each in lines]}[datum.value]")
    return alt.Axis(
        labelExpr=f"{json.dumps(lines)}[datum.value]",
        labelLineHeight=look.em(1.1),
        labelPadding=look.em(0.5),
        title=None,
        ticks=False,
        domain=False,
        **more,
    )


def values(frame: pd.DataFrame) -> Any:
    """A frame as a chart's inline data, which has no limit on rows."""
    return {"values": json.loads(frame.to_json(orient="records", double_precision=12))}
