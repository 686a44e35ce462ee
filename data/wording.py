"""Numbers and lists as they stand in sentences and table cells."""

import math
from collections.abc import Iterable

UNDEFINED = "–"


def count(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def percent(rate: float) -> str:
    return UNDEFINED if math.isnan(rate) else f"{hundredths(rate)}%"


def hundredths(rate: float, signed: bool = False) -> str:
    """A fraction in percent, to one decimal. Halves round away from zero, as they do by hand: 1/16 is 6.3."""
    if math.isnan(rate):
        return UNDEFINED
    tenths = math.floor(abs(rate) * 1000 + 0.5 + 1e-9)
    sign = "" if not tenths else "−" if rate < 0 else "+" if signed else ""
    return f"{sign}{tenths / 10:.1f}"


def points(difference: float) -> str:
    """The size of a difference between two rates."""
    return f"{hundredths(abs(difference))} points"


def p_value(p: float) -> str:
    if math.isnan(p):
        return UNDEFINED
    if p < 0.001:
        return "<0.001"
    if p >= 0.9995:
        return "1" if p >= 1 - 1e-12 else ">0.999"
    if 0.0495 <= p < 0.05:  # must not read as 0.050
        return f"{min(p, 0.0499):.4f}"
    return f"{p:.4f}" if 0.05 <= p < 0.0505 else f"{p:.3f}"


def p_clause(p: float, name: str = "p") -> str:
    text = p_value(p)
    return f"{name} {text[0]} {text[1:]}" if text[0] in "<>" else f"{name} = {text}"


def listing(names: Iterable[object], most: int = 4, last: str = "and") -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    texts = [str(name) for name in names]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    return f" {last} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
