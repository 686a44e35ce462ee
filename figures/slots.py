"""The places along a categorical axis, in panels. Panels share one chart, so that it can be fitted to any width."""

import itertools
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from .fonts import wrap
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

    def _lines(self, look: Look, share: float) -> list[list[str]]:
        """All rows are as tall as the tallest, so labels get more than their share if that keeps each on one line."""
        widest = max(look.span(self.labels), look.span(self.headings.values(), bold=True)) / look.font_size + 0.01
        room = widest if widest <= 1.35 * share * look.ems else max(share * look.ems, 4)
        return [
            wrap(self.headings.get(slot, label), room, 3, look.serif, slot in self.headings)
            for slot, label in enumerate(self.labels)
        ]

    def margin(self, look: Look, share: float = 0.35) -> float:
        """The width that the labels of `down` take."""
        return look.span(line for lines in self._lines(look, share) for line in lines) + look.em(1)

    def down(self, look: Look, share: float = 0.35, padding: float = 0.1) -> tuple[alt.Y, float]:
        """The y channel, with labels wrapped into a share of the width, and the height that one slot needs."""
        lines = self._lines(look, share)
        bold = alt.ExprRef(f"indexof({list(self.headings)}, datum.value) < 0 ? 'normal' : 'bold'")
        centred = alt.ExprRef(f"{[(1 - len(each)) * look.em(0.55) for each in lines]}[datum.value]")
        axis = _axis(lines, look, labelFontWeight=bold, labelOffset=centred)
        channel = alt.Y("slot:O", scale=self.scale(padding), axis=axis)
        return channel, look.em(look.leading + 1.1 * max(map(len, lines), default=1))

    def across(
        self, look: Look, room: float, field: str = "slot", padding: float = 0.1, title: str | None = None
    ) -> alt.X:
        """The x channel over `room` of width. Labels are wrapped if their words fit, else slanted, else upright."""
        step = room / max(len(self.labels), 1) / look.font_size
        words = look.span(word for label in self.labels for word in re.split(r"(?<=[ \-_/])", label))
        level = [wrap(label, step - 0.5, 9, look.serif) for label in self.labels] if step > 1.5 else []
        if level and words <= look.em(step - 0.5) and max(map(len, level)) <= 3:
            axis = _axis(level, look, labelAngle=0)
        else:
            lines = [wrap(label, min(20, 0.5 * look.ems), 1, look.serif) for label in self.labels]
            axis = _axis(
                lines, look, labelAngle=-45 if step >= 1.6 else -90, labelAlign="right", labelBaseline="middle"
            )
        axis["title"] = title
        return alt.X(f"{field}:O", scale=self.scale(padding), axis=axis)

    def headings_across(self, look: Look, x: alt.X, field: str = "slot", room: float | None = None) -> list[alt.Chart]:
        """A layer that names each panel above its slots, which share `room`."""
        if not self.headings:
            return []
        step = (room or 0.8 * look.width) / len(self.labels) / look.font_size
        sizes = (end - start for start, end in itertools.pairwise([*self.headings, len(self.labels)]))
        lines = [
            wrap(heading, max(size * step - 0.6, 2), 3, look.serif, bold=True)
            for heading, size in zip(self.headings.values(), sizes, strict=True)
        ]
        rows = pd.DataFrame({field: [slot + 1 for slot in self.headings], "heading": lines})
        above = alt.ExprRef(f"-{look.em(0.4)} - {look.em(1.1)} * (length(datum.heading) - 1)")
        text = alt.Chart(values(rows)).mark_text(
            align="left", baseline="bottom", fontWeight="bold", dy=above, lineHeight=look.em(1.1), aria=False
        )
        return [text.encode(x=x.bandPosition(0), y=alt.value(0), text="heading:N")]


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
    """`width` is in characters."""
    return [wrap(text, max(width, 6) * CHARACTER) for text in texts]


def quoted(texts: Any) -> str:
    """Lists of text, as a literal in an expression."""
    return json.dumps(texts, ensure_ascii=False).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def _axis(lines: list[list[str]], look: Look, **more: Any) -> alt.Axis:
    return alt.Axis(
        labelExpr=f"{quoted(lines)}[datum.value]",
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
