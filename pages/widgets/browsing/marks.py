"""Right and wrong, told by sign and word as well as by colour."""

from collections.abc import Iterable

from ....data.wording import percent
from ....queries.item_details import Reply
from ..text import tag


def verdict(score: float | None) -> tuple[str, str, str]:
    """The style, the sign and the word."""
    if score is None:
        return "unscored", "–", "unscored"
    if score in (0, 1):
        return ("right", "✓", "right") if score else ("wrong", "✗", "wrong")
    return "partial", "◐", percent(score)


def mark(score: float | None, who: str, colour: str, reviewed: bool = False) -> str:
    """A small sign, underlined in its run's colour."""
    style, sign, word = verdict(score)
    label = f"{who}: {word}" + ", by your review" * reviewed
    return tag(
        "span",
        f"es-mark es-{style}" + " es-reviewed" * reviewed,
        sign,
        title=label,
        aria_label=label,
        **_coloured(colour),
    )


def badge(score: float | None, who: str = "") -> str:
    style, sign, word = verdict(score)
    return tag("span", f"es-badge es-{style}", f"{sign} {who or word}", title=word)


def mean_badge(replies: Iterable[Reply]) -> str:
    scores = [reply.score for reply in replies if reply.score is not None]
    return badge(sum(scores) / len(scores) if scores else None)


def run_name(label: str, colour: str) -> str:
    return tag("span", "es-run", label, **_coloured(colour))


def _coloured(colour: str) -> dict[str, str]:
    return {"style": f"--run: {colour}"}
