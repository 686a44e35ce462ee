"""Draw an analysis as PDF, SVG or PNG.

Example: evalsight figure accuracy results/ --by category --view heatmap -o categories.pdf
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...data.errors import unknown
from ...figures.export import MEDIA_TYPES, figure_bytes
from ...figures.look import look_of
from ..flags import add_analysis, run_analysis
from ..terminal import load


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_analysis(parser, words)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="its suffix sets the format")
    parser.add_argument("--view", metavar="NAME", help="another way to draw it, such as bars or heatmap")


def run(arguments: Namespace) -> int:
    suffix = arguments.output.suffix.lower().removeprefix(".")
    if suffix not in MEDIA_TYPES:
        raise unknown("format", suffix, MEDIA_TYPES)
    study = load(arguments.paths)
    arguments.output.write_bytes(figure_bytes(run_analysis(study, arguments), look_of(study), suffix, arguments.view))
    return 0
