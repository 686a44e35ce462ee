"""Write the tables of a study for other tools: a DuckDB file, one Parquet file, or a folder of them.

Example: evalsight export results/ -o study.duckdb
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...data.selection import Selection
from ...data.wording import listing
from ...queries.reviews.counts import review_notes
from ...queries.scope import Scope
from ...queries.sql.exporting import export
from ...queries.sql.tables import RELATIONS
from ..flags import add_options, add_paths, given, named_study
from ..terminal import tell


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_paths(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.duckdb|FILE.parquet|FOLDER")
    parser.add_argument(
        "--table",
        action="append",
        metavar="NAME",
        help=f"only this table (repeatable; default: all, or outcomes for FILE.parquet): {', '.join(RELATIONS)}",
    )
    parser.add_argument("--replace", action="store_true", help="write over an earlier export")
    add_options(parser, Selection, "selection")


def run(arguments: Namespace) -> int:
    scope = Scope(named_study(arguments), given(Selection, arguments))
    names = export(scope, arguments.output, arguments.table or (), arguments.replace)
    tell(*["Simulated data."] * scope.study.simulated(*scope.selection.benchmark), *scope.notes(), *review_notes(scope))
    print(f"Wrote {listing(names, len(RELATIONS))} to {arguments.output}.")
    return 0
