"""Every analysis and export that a study allows, through Python and the command line."""

import math
import tempfile
import time
from pathlib import Path

from evalsight.data.analyses import ANALYSES
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import analysis_named

from .. import generate
from .processes import EVALSIGHT, measure


def every_analysis(folder: Path | str) -> None:
    study = open_study(folder)
    benchmark = next(iter(study.benchmarks))
    chosen = [folder, "--benchmark", benchmark]
    print(f"  {'seconds':20}{'Python':>8}{'table':>8}{'figure':>8}")
    with tempfile.TemporaryDirectory() as out:
        for name in (name for name in ANALYSES if analysis_named(name).needs.met(study, benchmark)):
            start = time.perf_counter()
            try:
                empty = analysis_named(name)(study, benchmark=benchmark).table.empty
            except EvalsightError as error:
                print(f"  {name:20}{error}")
                continue
            python = time.perf_counter() - start
            table = measure([EVALSIGHT, "table", name, *chosen]).seconds
            drawing = [EVALSIGHT, "figure", name, *chosen, "-o", Path(out, "figure.pdf")]
            figure = math.nan if empty or name == "audit" else measure(drawing).seconds  # an audit needs labels
            print(f"  {name:20}{python:8.2f}{table:8.2f}{figure:8.2f}", flush=True)
        for command, file in (("report", "report.html"), ("bundle", "bundle.zip"), ("export", "tables.duckdb")):
            print(f"  {command:28}{measure([EVALSIGHT, command, *chosen, '-o', Path(out, file)]).seconds:8.2f}")


def generated() -> None:
    studies = {
        "1,000,000 responses": generate.varied,
        "100,000 pictures": generate.pictured,
        "5,000 small files": generate.scattered,
    }
    for name, folder in studies.items():
        print(f" {name}")
        every_analysis(folder())
