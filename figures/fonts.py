"""The width of text in the faces of exported figures, and text wrapped to a width."""

import functools
import importlib.util
import re
import unicodedata
from pathlib import Path

FAMILIES = {"sans": "Liberation Sans, Arial, Helvetica, sans-serif", "serif": "STIXGeneral, Times New Roman, serif"}
_OTHER_WIDTHS = {"·": 0.3, "†": 0.56, "“": 0.39, "”": 0.39, "\xa0": 0.28}
_SPACES = re.compile(r"[^\S\xa0]+")
_BREAKS = re.compile(r"[^ \-_/]*[\-_/]* *")


def matplotlib_fonts() -> Path:
    package = importlib.util.find_spec("matplotlib")
    assert package and package.origin
    return Path(package.origin).with_name("mpl-data") / "fonts"


@functools.cache
def _widths(serif: bool, bold: bool) -> dict[str, float]:
    """Of ASCII, in ems. Our faces have the widths of Times and Helvetica."""
    name = (("Helvetica", "Helvetica-Bold"), ("Times-Roman", "Times-Bold"))[serif][bold]
    metrics = (matplotlib_fonts() / "pdfcorefonts" / f"{name}.afm").read_text(encoding="latin-1")
    listed = re.findall(r"^C (\d+) ; WX (\d+)", metrics, re.MULTILINE)
    return {chr(int(code)): int(width) / 1000 for code, width in listed if int(code) < 127} | _OTHER_WIDTHS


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
