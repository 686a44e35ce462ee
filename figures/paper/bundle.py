"""Every figure and table as files, for a paper's repository."""

import functools
import io
import shlex
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...data.styling import Paper
from ..tables import to_csv
from .captions import slug, stem
from .contents import Chapter, Entry
from .latex import figure_latex, latex_notes
from .markdown import escaped
from .renderer import drawing_threads

_Content = bytes | Callable[[], bytes]  # what is slow to make is left to the threads

INDEX, INDEX_TITLE = "README.md", "# Figures and tables from evalsight"
_MOST_FLOATS = 6  # of a table in all.tex
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=1.5cm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
"""


def bundle(chapters: Sequence[Chapter], paper: Paper) -> dict[str, bytes]:
    """By path. `all.tex` shows them all; `README.md` lists them, with the commands that rebuild them."""
    files: dict[str, _Content] = {}
    index = [
        INDEX_TITLE,
        "`pdflatex all.tex` shows all but the longest tables. Each can be `\\input` from this folder.",
    ]
    inputs: list[str] = []
    folders: list[str] = []
    for chapter in chapters:
        folder = slug(chapter.benchmark) or "benchmark"
        folders.append(f"{folder}-{len(folders) + 1}" if folder in folders else folder)
        index.append(f"## {escaped(chapter.benchmark)}")
        for entry in chapter.entries:
            index += [f"### {escaped(entry.title)}", escaped(entry.result.finding)]
            for own, command, notes in _exports(entry, folders[-1], paper):
                files.update(own)
                inputs += [rf"\input{{{path}}}" for path in own if _in_document(path, own[path])]
                listed = ", ".join(f"[{path}]({path})" for path in own)
                index += [listed, *map(escaped, notes), "\n".join(f"    {line}" for line in command.splitlines())]
            inputs.append(r"\clearpage")
        index += ["### Left out", *map(escaped, chapter.left_out)] * bool(chapter.left_out)
    document = _PREAMBLE + "\n".join([*inputs, r"\end{document}", ""])
    files |= {"all.tex": document.encode(), INDEX: ("\n\n".join(index) + "\n").encode()}
    with drawing_threads() as pool:
        contents = pool.map(lambda each: each if isinstance(each, bytes) else each(), files.values())
        return dict(zip(files, contents, strict=True))


def _in_document(path: str, content: _Content) -> bool:
    return path.endswith(".tex") and isinstance(content, bytes) and content.count(rb"\begin{table") <= _MOST_FLOATS


def _exports(entry: Entry, folder: str, paper: Paper) -> Iterator[tuple[Mapping[str, _Content], str, Sequence[str]]]:
    """For each figure and table: its files, its command and its notes."""
    origin = entry.result.origin
    for view, figure in entry.figures.items():
        path = f"{folder}/figures/{stem(origin, view)}"
        command = f"{figure.command} -o {shlex.quote(path)}.pdf"
        latex = figure_latex(f"{path}.pdf", figure.caption, f"{folder}-{stem(origin, view)}", paper, command)
        own = {f"{path}.{suffix}": functools.partial(figure.sheet.file, suffix, paper.dpi) for suffix in ("pdf", "png")}
        yield own | {f"{path}.tex": latex.encode()}, command, figure.sheet.notes
    for part, table in entry.tables.items():
        texts = {"tex": table.text("latex"), "md": table.text("markdown"), "csv": to_csv(entry.result.part(part).frame)}
        own = {f"{folder}/tables/{stem(origin, part)}.{suffix}": text.encode() for suffix, text in texts.items()}
        yield own, f"{table.command} --format latex", latex_notes(texts["tex"])


def zipped(files: Mapping[str, bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return out.getvalue()
