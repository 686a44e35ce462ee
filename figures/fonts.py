"""The faces of exported figures, the width of text in them, and the characters that no font can draw.

Liberation Sans is built into the exporter. STIX (like Times) and DejaVu Sans (for signs) come with Matplotlib, which is
never imported. Other scripts are drawn with the machine's own fonts.
"""

import functools
import importlib.util
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable
from html import escape
from pathlib import Path

FAMILIES = {"sans": "Liberation Sans, Arial, Helvetica, sans-serif", "serif": "STIXGeneral, Times New Roman, serif"}
_SHIPPED = ("STIXGeneral*.ttf", "DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
_UNASSIGNED = "\U0010fffd"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_OTHER_WIDTHS = {"·": 0.3, "†": 0.56, "“": 0.39, "”": 0.39, "\xa0": 0.28}
_SPACES = re.compile(r"[^\S\xa0]+")
_BREAKS = re.compile(r"[^ \-_/]*[\-_/]* *")


def _folder() -> Path:
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).with_name("mpl-data") / "fonts"


@functools.cache
def register() -> tempfile.TemporaryDirectory[str]:
    """The exporter takes whole folders, and Matplotlib's also holds a font that draws every character as a box."""
    import vl_convert

    chosen = tempfile.TemporaryDirectory(prefix="evalsight-fonts-", ignore_cleanup_errors=True)
    for path in (path for pattern in _SHIPPED for path in (_folder() / "ttf").glob(pattern)):
        shutil.copy(path, chosen.name)
    vl_convert.register_font_directory(chosen.name)
    return chosen


@functools.cache
def _widths(serif: bool, bold: bool) -> dict[str, float]:
    """Of ASCII, in ems. Our faces have the widths of Times and Helvetica."""
    name = (("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"))[serif][bold]
    metrics = (_folder() / "pdfcorefonts" / f"{name}.afm").read_text(encoding="latin-1")
    listed = re.findall(r"^C (\d+) ; WX (\d+)", metrics, re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in listed if int(code) < 127} | _OTHER_WIDTHS


def without_controls(text: str) -> str:
    """They have no glyph, and end the whole process if the exporter meets one."""
    return _NOT_XML.sub(" ", text)


@functools.lru_cache(32768)
def text_width(text: str, serif: bool = False, bold: bool = False) -> float:
    """In ems."""
    widths = _widths(serif, bold)
    return sum(
        widths.get(each) or (0 if unicodedata.combining(each) else 0.62 if each < "\u2000" or each in "−–" else 1.0)
        for each in unicodedata.normalize("NFD", text)
    )


def wrap(text: str, room: float, most: int = 3, serif: bool = False, bold: bool = False) -> list[str]:
    """Lines of at most `room` ems. Past `most` lines the middle gives way: names and replies differ at their ends."""

    def fits(line: str) -> bool:
        return text_width(line.rstrip(), serif, bold) <= room

    text = _SPACES.sub(" ", text).strip()
    keep = int(room * most * 6)  # more characters than can show
    text = text if len(text) <= 2 * keep else f"{text[:keep]} {text[-keep:]}"
    lines = [""]
    for word in _BREAKS.findall(text):
        for piece in [word] if fits(word) else word:
            if lines[-1] and not fits(lines[-1] + piece):
                lines.append("")
            lines[-1] += piece
    if len(lines) > most:
        start, tail = "", "".join(lines[most - 1 :])
        while most == 1 and text_width(tail[: len(start) + 1], serif, bold) < room / 2 - 0.5:
            start = tail[: len(start) + 1]
        tail = tail[-int(room * 6) :]
        while tail and not fits(f"{start}…{tail}"):
            tail = tail[1:]
        if most > 1 and " " in tail[: len(tail) // 2]:
            tail = tail[tail.index(" ") :]
        lines = [*lines[: most - 1], f"{start}…{tail}"]
    return [line.strip() for line in lines]


@functools.lru_cache(8192)
def _drawn(character: str) -> bytes:
    import vl_convert

    register()
    text = f'<text x="4" y="18" font-size="16" font-family="{FAMILIES["sans"]}">{escape(character)}</text>'
    return vl_convert.svg_to_png(f'<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">{text}</svg>')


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
