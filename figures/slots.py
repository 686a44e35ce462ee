"""The places along a categorical axis, in panels. Panels share one chart, so that it can be fitted to any width."""

import itertools
import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import altair as alt
import pandas as pd

from .fonts import wrap
from .look import Look


@dataclass(frozen=True)
class Slots:
    """Rows carry a slot's number; names reach the chart only as quoted labels, never as fields or expressions."""

    of_row: list[int]
    labels: list[str]  # by slot; blank for the slot that opens a panel
    headings: dict[int, str]  # by that slot

    def scale(self, padding: float, domain: list[int] | None = None) -> alt.Scale:
        domain = domain or list(range(len(self.labels)))
        return alt.Scale(type="band", domain=domain, paddingInner=padding, paddingOuter=padding / 2)

    def _lines(self, look: Look, share: float) -> list[list[str]]:
        """All rows are as tall as the tallest, so labels get more than their share if that saves a line."""
        widest = look.span(self.labels) / look.font_size + 0.01
        rooms = [max(factor * share * look.ems, 4) for factor in (1, 1.2, 1.4)]
        labels = set(self.labels)
        in_two = (room for room in rooms if all(len(wrap(label, room, 3, look.serif)) < 3 for label in labels))
        room = max(widest, rooms[0]) if widest <= rooms[-1] else next(in_two, rooms[-1])
        return [
            wrap(self.headings.get(slot, label), room, 3, look.serif, slot in self.headings)
            for slot, label in enumerate(self.labels)
        ]

    def margin(self, look: Look, share: float = 0.35) -> float:
        """The width that the labels of `down` take."""
        return look.span(line for lines in self._lines(look, share) for line in lines) + look.em(1)

    def down(self, look: Look, share: float = 0.35, padding: float = 0.1, least: float = 0) -> tuple[alt.Y, float]:
        """The y channel, with labels wrapped into a share of the width, and its height. A slot has at `least` that.

        A heading of several lines rises into empty slots, so that it makes no row taller.
        """
        lines = self._lines(look, share)
        tallest = max((len(each) for slot, each in enumerate(lines) if slot not in self.headings), default=1)
        step = max(look.em(look.leading + 1.1 * tallest - 0.15 * (tallest > 1)), least)
        domain: list[int] = []
        shifts: list[float] = []
        for slot, each in enumerate(lines):
            empty = (
                max(math.ceil(look.em(1.1 * len(each) + min(look.leading, 0.2)) / step) - 1, 0)
                if slot in self.headings
                else 0
            )
            domain += [*range(-len(domain) - 1, -len(domain) - 1 - empty, -1), slot]
            shifts.append((1 - len(each)) * look.em(1.1 if empty else 0.55))
        bold = alt.ExprRef(f"indexof({list(self.headings)}, datum.value) < 0 ? 'normal' : 'bold'")
        centred = alt.ExprRef(f"{shifts}[datum.value]") if any(shifts) else 0
        axis = _axis(lines, look, labelFontWeight=bold, labelOffset=centred, values=list(range(len(lines))))
        return alt.Y("slot:O", scale=self.scale(padding, domain), axis=axis), step * len(domain)

    def across(
        self,
        look: Look,
        room: float,
        field: str = "slot",
        padding: float = 0.1,
        title: str | None = None,
        above: bool = False,
    ) -> alt.X:
        """The x channel over `room` of width. Labels are wrapped if their words fit, else slanted, else upright."""
        lines, angle = self._turned(look, room)
        # Slanted labels always reach to the left, where the names of the rows leave room.
        angle = 45 if above and angle == -45 else angle
        ends = {"labelAlign": "left" if above and angle < 0 else "right", "labelBaseline": "middle"} if angle else {}
        axis = _axis(lines, look, labelAngle=angle, **ends)
        if above and not angle:  # further lines hang below the first
            axis["labelPadding"] = look.em(0.5 + 1.1 * (max(map(len, lines), default=1) - 1))
        axis["title"], axis["orient"] = title, "top" if above else "bottom"
        return alt.X(f"{field}:O", scale=self.scale(padding), axis=axis)

    def _turned(self, look: Look, room: float) -> tuple[list[list[str]], int]:
        """The lines of the labels of `across`, and their angle."""
        step = room / max(len(self.labels), 1) / look.font_size
        words = look.span(word for label in self.labels for word in re.split(r"(?<=[ \-_/])", label))
        level = [wrap(label, step - 0.3, 9, look.serif) for label in self.labels] if step > 1.5 else []
        if level and words <= look.em(step - 0.3) and max(map(len, level)) <= 3:
            return level, 0
        angle = -45 if step >= 1.6 else -90
        return [wrap(label, min(20, 0.5 * look.ems), 1, look.serif) for label in self.labels], angle

    def depth(self, look: Look, room: float) -> float:
        """The height that the labels of `across` take."""
        lines, angle = self._turned(look, room)
        if angle:
            return look.span(each[0] for each in lines) * math.sin(math.radians(-angle)) + look.em(0.5)
        return look.em(1.1 * max(map(len, lines), default=0))

    def _heading_lines(self, look: Look, room: float) -> list[list[str]]:
        step = room / len(self.labels) / look.font_size
        sizes = (end - start for start, end in itertools.pairwise([*self.headings, len(self.labels)]))
        return [
            wrap(heading, max(size * step - 0.6, 2), 3, look.serif, bold=True)
            for heading, size in zip(self.headings.values(), sizes, strict=True)
        ]

    def headings_fit(self, look: Look, room: float) -> bool:
        """Above their slots, with nothing left out."""
        return not any("…" in lines[-1] for lines in self._heading_lines(look, room))

    def headings_across(self, look: Look, x: alt.X, field: str, room: float) -> list[alt.Chart]:
        """A layer that names each panel above its slots, which share `room`."""
        if not self.headings:
            return []
        lines = self._heading_lines(look, room)
        rows = pd.DataFrame({field: [slot + 1 for slot in self.headings], "heading": list(map("\n".join, lines))})
        rows["rise"] = [look.em(0.4 + 1.1 * (len(each) - 1)) for each in lines]
        above = alt.ExprRef("-datum.rise")
        text = alt.Chart(values(rows)).mark_text(
            align="left",
            baseline="bottom",
            fontWeight="bold",
            dy=above,
            lineHeight=look.em(1.1),
            lineBreak="\n",
            aria=False,
        )
        return [text.encode(x=x.bandPosition(0), y=alt.YValue(0), text=alt.Text("heading:N"))]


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


def one_heading(rows: pd.DataFrame) -> pd.DataFrame:
    """Where every panel holds the same single label, that is the heading, and the panels are the labels."""
    if "panel" in rows and rows["label"].nunique() == 1 < rows["panel"].nunique() and rows["panel"].all():
        return rows.assign(label=rows["panel"], panel=rows["label"])
    return rows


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
