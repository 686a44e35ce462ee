"""Print an analysis as a table.

Example: evalsight table accuracy results/ --by category --where type=direct --format csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ...data.styling import TableStyle
from ..flags import add_analysis, add_options, given, named_study, run_analysis
from ..terminal import FORMATS, print_table, tell

_FOR_PAPERS = ("markdown", "latex")


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_analysis(parser, words)
    parser.add_argument("--format", choices=(*FORMATS, *_FOR_PAPERS), default="text")
    parser.add_argument("--part", metavar="NAME", help="one of the analysis's further tables, not its main one")
    add_options(parser, TableStyle, "Markdown and LaTeX")


def run(arguments: Namespace) -> int:
    study = named_study(arguments)
    result = run_analysis(study, arguments)
    if arguments.format in _FOR_PAPERS:
        from ...figures.paper.latex import latex_notes  # other formats must not wait for these
        from ...figures.paper.printed import printed

        text = printed(study, result, given(TableStyle, arguments), arguments.part).text(arguments.format)
        print(text, end="")
        tell(*latex_notes(text))
        return 0
    table = result.part(arguments.part)
    above = ["Simulated data."] * result.origin.simulated + [result.finding]
    print_table(table, arguments.format, study.display, above, [str(result.counts), *result.notes, result.full_method])
    return 0
