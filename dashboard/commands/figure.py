"""Draw an analysis as PDF, SVG or PNG, at the width of a venue's page, and print its caption.

Example: evalsight figure accuracy results/ --by category --venue cvpr --span column -o categories.pdf

The NAME `qualitative` draws chosen items with their replies:
         evalsight figure qualitative results/ --item 17 --item 204 -o examples.pdf
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...data.errors import unknown
from ...data.selection import Selection
from ...data.styling import MEDIA_TYPES, QUALITATIVE, FigureStyle, ItemsStyle
from ...figures.paper.renderer import warm_up
from ..flags import add_analysis, add_options, add_study, given, named_study, run_analysis
from ..terminal import printable, tell


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    if QUALITATIVE in words[:1]:
        parser.add_argument("name", metavar=QUALITATIVE)
        add_study(parser, ItemsStyle)
    else:
        add_analysis(parser, words)
        add_options(parser, FigureStyle, "figure")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="its suffix sets the format")


def run(arguments: Namespace) -> int:
    warm_up()  # first, so that it starts while Altair is imported
    from ...figures.paper.export import figure_of
    from ...figures.paper.qualitative import qualitative_figure

    suffix = arguments.output.suffix.lower().removeprefix(".")
    if suffix not in MEDIA_TYPES:
        raise unknown("format", suffix, MEDIA_TYPES)
    style = given(ItemsStyle if arguments.name == QUALITATIVE else FigureStyle, arguments)
    study = named_study(arguments)
    if isinstance(style, ItemsStyle):
        figure = qualitative_figure(study, given(Selection, arguments), style)
    else:
        figure = figure_of(study, run_analysis(study, arguments), style)
    content = figure.sheet.file(suffix, style.dpi)
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_bytes(content)
    print(printable(figure.caption))
    tell(*figure.sheet.notes)
    return 0
