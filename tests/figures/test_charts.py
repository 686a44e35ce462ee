import io

import altair as alt
import pandas as pd
import pypdf
import pytest

from evalsight.data.analyses import ANALYSES
from evalsight.figures.drawing import specification, views_of
from evalsight.figures.export import figure_bytes
from evalsight.figures.look import look_of
from evalsight.figures.tables import to_csv
from evalsight.queries import analysis_named


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_draws_the_demo_in_every_view(demo, name):
    analysis = analysis_named(name)
    benchmark = next(each for each in demo.benchmarks if analysis.needs.met(demo, each))
    result = analysis(demo, benchmark=benchmark)
    alt.Root.validate(specification(result, look_of(demo)))
    for view in views_of(name):
        (sheet,) = pypdf.PdfReader(io.BytesIO(figure_bytes(result, look_of(demo), "pdf", view))).pages
        assert "Simulated" in sheet.extract_text()


def test_csv_holds_no_formula():
    assert (
        to_csv(pd.DataFrame({"group": ["=1+1", "a"], "difference": [-0.5, None]}))
        == "group,difference\n'=1+1,-0.5\na,\n"
    )
