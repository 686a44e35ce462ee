"""What a condition's name says was done to the picture."""

import re
from dataclasses import dataclass

from .catalog import BASE

CLEAN, NO_IMAGE, IMAGE_SWAP = "clean", "no image", "another picture"
BLACK_MASK, BLACK_BOX, ENTITY_SWAP = "entity mask", "entity box", "entity swap"
ENTITY_KINDS = (BLACK_MASK, BLACK_BOX, ENTITY_SWAP)

_SPELLINGS = {
    CLEAN: f"{BASE} baseline clean normal original orig none",
    NO_IMAGE: "noimage noimg nopicture withoutimage textonly blind blankimage",
    IMAGE_SWAP: "imageswap shuffledimage wrongimage",
    BLACK_MASK: "blackmask blackentity entitymask",
    BLACK_BOX: "blackbox entitybox",
    ENTITY_SWAP: "entityswap",
}
_NAMED = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings.split()}
# In blur-2 the dash only separates; in rotate=-30 it is a sign.
_NUMBERED = re.compile(
    r"(.*?)(?:(?:[\s_=:(]|-(?!(?<=[_=:(]-)[\d.]))+p?)?((?:(?<=[_=:(])-)?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d\d?)?)"
    r"\s*(?:%|px)?\)?"
)
_SEVERITY = re.compile(r"[\s_,-]*severity$")
# Those of which 0 is the untouched picture. The number in prompt_2, shots=5 or jpeg_quality=90 is no such severity.
_DEGRADATIONS = re.compile(
    r"(?<![a-z])(blur|noise|black|drop|mask|occlu|fog|snow|frost|rotat|pixelat|corrupt|degrad|distort|severity)"
)


@dataclass(frozen=True)
class Intervention:
    kind: str  # one of the names above, or the words before a severity
    severity: float | None = None

    @property
    def harmless(self) -> bool:
        return self.kind == CLEAN or self.severity == 0


def intervention(condition: str, severity: float | None = None) -> Intervention | None:
    """Of names such as no_image, black_p0.5 and blur=2. With a known `severity`, any name is a degradation."""
    name = condition.strip().lower().removesuffix(", severity=none")
    numbered = _NUMBERED.fullmatch(name)
    stem = _SEVERITY.sub("", numbered[1]) if numbered else name
    named = _NAMED.get(re.sub(r"[\W_]", "", stem))
    if named and (
        stem == name or severity is not None or "severity" in name or float(numbered[2] if numbered else 0) == 0
    ):
        return Intervention(named, severity if named == CLEAN else None)
    if severity is None and numbered and _DEGRADATIONS.search(numbered[1]):
        severity = float(numbered[2])
    return None if severity is None else Intervention(stem.replace("_", " ") or "severity", severity)


def with_severity(kind: str, severity: float) -> str:
    """The name of a condition."""
    return f"{kind}_{severity:.10g}"
