"""Print an analysis as a table.

Example: evalsight table accuracy results/ --by category --where type=direct --format csv
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ..flags import add_analysis, run_analysis
from ..terminal import FORMATS, load, print_table


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_analysis(parser, words)
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("--part", metavar="NAME", help="one of the analysis's further tables, not its main one")


def run(arguments: Namespace) -> int:
    study = load(arguments.paths)
    result = run_analysis(study, arguments)
    table = result.part(arguments.part)
    above = ["Simulated data."] * result.origin.simulated + [result.finding]
    print_table(table, arguments.format, study.display, above, [str(result.counts), *result.notes, result.method])
    return 0
