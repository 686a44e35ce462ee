"""Write one HTML file that opens offline: findings, figures, tables, methods and example items.

Example: evalsight report results/ --title "Occlusion study" -o report.html
"""

import dataclasses
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...data.errors import EvalsightError
from ...data.selection import Selection
from ...data.styling import Paper
from ...figures.paper.contents import chapters
from ...figures.paper.report import report
from ..flags import add_study, given, named_study
from ..terminal import progress_bar


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_study(parser, Paper)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.html")


def run(arguments: Namespace) -> int:
    if arguments.output.suffix.lower() not in (".html", ".htm"):
        raise EvalsightError("The report's name must end in .html. `evalsight bundle` writes a folder or a zip.")
    paper = dataclasses.replace(given(Paper, arguments), title=None)
    study = named_study(arguments)
    with progress_bar() as progress, study.reviews.held():
        page = report(study, chapters(study, given(Selection, arguments), paper, progress), paper, arguments.title)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(page, encoding="utf-8")
    print(f"Wrote {arguments.output}")
    return 0
