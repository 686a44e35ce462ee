"""The characters that no font can draw, and what stands in for them."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from html import escape

from ..fonts import FAMILIES
from .renderer import convert

_UNASSIGNED = "\U0010fffd"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    """They have no glyph, and end the exporter if it meets one."""
    return _NOT_XML.sub(" ", text)


@functools.lru_cache(8192)
def _drawn(character: str) -> bytes:
    text = f'<text x="4" y="18" font-size="16" font-family="{FAMILIES["sans"]}">{escape(character)}</text>'
    return convert("svg_to_png", f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">{text}</svg>')


def lacking(texts: Iterable[str]) -> list[str]:
    """The characters that would be drawn as a box, or not at all."""
    unusual = sorted({each for text in texts for each in without_controls(text) if each > "\u017f"})
    visible = [each for each in unusual if unicodedata.category(each) not in ("Cf", "Mn", "Zs", "Zl", "Zp")]
    return [each for each in visible if _drawn(each) in (_drawn(_UNASSIGNED), _drawn(" "))]


def code_point(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def spelled(text: str, characters: Iterable[str]) -> str:
    return text.translate({ord(each): code_point(each) for each in characters})


def lacking_note(characters: list[str]) -> list[str]:
    listed = " ".join(characters[:12]) + " …" * (len(characters) > 12)
    remedy = "Install a font that has them, such as Noto, or set a display name."
    return [f"No font on this machine has {listed}, so their code points stand in. {remedy}"] if characters else []
