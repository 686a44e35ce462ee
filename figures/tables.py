"""Tables as text: for people (rounded, with display names) and for programs (JSON and CSV, in full)."""

import csv
import io
import math
import re
from collections.abc import Callable
from typing import Any

import msgspec
import pandas as pd

from ..data.display import Display
from ..data.result import Column, Kind, Table
from ..data.wording import UNDEFINED, hundredths, p_value


def fixed(value: float, digits: int = 2, signed: bool = False) -> str:
    """Halves round away from zero, as they do in rates: 0.125 is 0.13. What rounds to zero has no sign."""
    if pd.isna(value):
        return UNDEFINED
    size = f"{abs(value) + 10.0 ** (-digits - 9):,.{digits}f}"
    return ("" if not size.strip("0.") else "−" if value < 0 else "+" * signed) + size


_UNITS: dict[Kind, str] = {"rate": " (%)", "points": " (points)", "gap": " (points)"}
_FORMATS: dict[Kind, Callable[[float], str]] = {
    "count": lambda value: fixed(value, 0 if value == round(value) else 2),
    "number": fixed,
    "rate": hundredths,
    "gap": hundredths,
    "points": lambda value: hundredths(value, signed=True),
    "p": p_value,
}


def heading(column: Column) -> str:
    return column.label if column.high else column.label + _UNITS.get(column.kind, "")


def is_interval(column: Column) -> bool:
    """Of confidence. Other ranges, such as a bin's, say what a row is about."""
    return "% interval" in column.label


def is_numeric(column: Column) -> bool:
    return column.kind in _FORMATS


def shown_columns(table: Table) -> list[Column]:
    """Without the columns that would say the same, or nothing new, in every row."""
    frame = table.frame

    def tells(column: Column) -> bool:
        if column.name in ("benchmark", "condition"):
            return frame[column.name].nunique() > 1
        return column.name != "items" or "n" not in frame or not frame["items"].equals(frame["n"])

    return [column for column in table.columns if column.name in frame and tells(column)]


def cell(value: Any, kind: Kind, display: Display) -> str:
    if pd.isna(value):
        return UNDEFINED
    if kind in _FORMATS:
        return _FORMATS[kind](float(value)) if math.isfinite(value) else "∞" if value > 0 else "−∞"
    return display.name(str(value)) if kind == "name" else str(value)


def cells(table: Table, column: Column, display: Display) -> list[str]:
    texts = [cell(value, column.kind, display) for value in table.frame[column.name]]
    if column.high is None:
        return texts
    highs = (cell(value, column.kind, display) for value in table.frame[column.high])
    return [
        low if low == UNDEFINED or (low == high and not is_interval(column)) else f"{low} to {high}"
        for low, high in zip(texts, highs, strict=True)
    ]


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """What is undefined is None."""
    rows: Any = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows


def to_json(frame: pd.DataFrame) -> str:
    return msgspec.json.encode(records(frame), enc_hook=lambda value: value.tolist()).decode() + "\n"


def to_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def safe(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value

    out = io.StringIO()
    rows = [frame.columns, *(row.values() for row in records(frame))]
    csv.writer(out, lineterminator="\n").writerows(map(safe, row) for row in rows)
    return out.getvalue()
