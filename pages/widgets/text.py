"""Text from result files stays text. Streamlit reads Markdown in labels and messages, so it never gets it raw."""

import re
from html import escape
from pathlib import Path

import streamlit as st

_LONGEST = 30_000  # characters shown of one text
_MATHS = re.compile(
    r"\$\$(?P<block>[^$]+?)\$\$|\\\[(?P<bracketed>[^$]+?)\\\]|\\\(([^$]+?)\\\)"
    # Not "$5 and $6": a formula has no space inside its dollars, unless it holds a command, a power or an index.
    r"|\$((?!\s)[^$\n]+?(?<![\s\\])|[^$\n]*[\\^_][^$\n]*?(?<!\\))\$(?!\d)"
    r"|(\\boxed\{(?:[^{}$]|\{(?:[^{}$]|\{[^{}$]*\})*\})*\})"
)


def plain(text: str) -> str:
    """Markdown that renders as exactly this text.

    Emoji names, arrows and bare addresses are rewritten after escapes are read, so an invisible joiner breaks them up.
    """
    joined = re.sub(r"(:(?=\S)|@|www(?=\.)|[-<>~](?=[->=]))", "\\1\u2060", text)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def with_maths(text: str) -> str:
    """Markdown in which formulas are typeset, and all else is plain."""

    def prose(piece: str) -> str:
        # The joiners keep Markdown from reading an indent as code, or one formula's dollar as part of the next.
        return "\u2060" + re.sub(r"[ \t]*(\r\n|\r|\n)[ \t]*", "  \n\u2060", plain(piece)) + "\u2060"

    pieces: list[str] = []
    end = 0
    for match in _MATHS.finditer(text := clipped(text)):
        formula = " ".join(next(group for group in match.groups() if group is not None).split())
        formula = re.sub(r"\\mbox\b", r"\\text", formula)  # KaTeX lacks it
        # Streamlit loads its typesetter only if it sees no space just inside the dollars.
        inline = "${}" + formula + " {}$"
        set_apart = match["block"] or match["bracketed"]
        pieces += [prose(text[end : match.start()]), f"\n\n$$\n{formula}\n$$\n\n" if set_apart else inline]
        end = match.end()
    return "".join([*pieces, prose(text[end:])])


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}\n[… and {len(text) - _LONGEST:,} more characters]"


def tag(name: str, classes: str, text: object = "", /, *, inner: str = "", **attributes: object) -> str:
    """An HTML element. `text` and attributes are escaped; `inner` is HTML made by other calls of this."""
    listed = "".join(f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items())
    return f'<{name} class="{classes}"{listed}>{escape(clipped(str(text)))}{inner}</{name}>'


def say(text: str, style: str = "es-text") -> None:
    st.html(tag("div", style, text))


def passage(text: str, maths: bool) -> None:
    """A question or a reply."""
    if maths:
        st.markdown(with_maths(text))
    else:
        say(text)


def notice(title: str, text: str) -> None:
    """An empty or failed state."""
    st.html(tag("div", "es-notice", inner=tag("strong", "", title) + tag("div", "es-text", text)))


def run_script(name: str) -> None:
    """One of this folder's own files. It runs again whenever its place is drawn anew."""
    source = Path(__file__).with_name(name).read_text(encoding="utf-8")
    st.html(f'<script class="es-script">{source}</script>', unsafe_allow_javascript=True)
