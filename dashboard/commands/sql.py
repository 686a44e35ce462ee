"""Run one SQL query over the tables of a study. `SHOW TABLES` lists them, and docs/sql.md describes them.

Example: evalsight sql "SELECT model, condition, avg(score) FROM outcomes GROUP BY ALL" results/ --format csv
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import pandas as pd

from ...data.errors import EvalsightError
from ...data.result import Column, Origin, Table
from ...data.selection import Selection
from ...data.styling import TableStyle
from ...queries.reviews.counts import review_notes
from ...queries.scope import Scope
from ...queries.sql.user_sql import Answer, run_query
from ..flags import add_options, add_paths, given, named_study
from ..terminal import FORMATS, print_table, tell


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    parser.add_argument("query", metavar="QUERY", help="in DuckDB's dialect; - reads it from standard input")
    add_paths(parser)
    add_options(parser, Selection, "selection")
    parser.add_argument("--format", choices=(*FORMATS, "markdown", "latex"), default="text")


def run(arguments: Namespace) -> int:
    query = sys.stdin.read() if arguments.query == "-" else arguments.query
    study = named_study(arguments)
    scope = Scope(study, given(Selection, arguments))
    answer = run_query(scope, query)
    simulated = ["Simulated data."] * study.simulated(*scope.selection.benchmark)
    if arguments.format in FORMATS:
        table = _aligned(answer) if arguments.format == "text" else Table("", answer.frame, ())
        print_table(table, arguments.format, study.display, simulated)
    else:
        print(_for_paper(answer, query, scope, arguments.format, " ".join([*simulated, *scope.notes()])), end="")
    tell(*scope.notes(), *review_notes(scope))
    return 0


def _aligned(answer: Answer) -> Table:
    cells: dict[str, list[str]] = {}
    columns: list[Column] = []
    for place, (name, texts, numeric) in enumerate(answer.texts()):
        width = max(map(len, [name, *texts])) * numeric
        cells[f"c{place}"] = [text.rjust(width) for text in texts]
        columns.append(Column(f"c{place}", name.rjust(width)))
    return Table("", pd.DataFrame(cells), tuple(columns))


def _for_paper(answer: Answer, query: str, scope: Scope, form: str, caption: str) -> str:
    from ...figures.paper.grids import Cell, Grid, GridColumn  # other formats must not wait for these
    from ...figures.paper.printed import Printed

    if answer.frame.empty:
        raise EvalsightError("The query gives no rows.")
    columns = [GridColumn(name, list(map(Cell, texts)), numeric) for name, texts, numeric in answer.texts()]
    command = Origin.of(scope.study, scope.selection, query).command("sql")
    return Printed(Grid(columns, 0, frozenset(), caption), TableStyle(), "query", command).text(form)
