import contextlib

import pytest

from evalsight.data.display import Display
from evalsight.data.errors import EvalsightError
from evalsight.figures.paper.naming import nameable
from evalsight.loaders import open_study
from evalsight.queries import analysis_named


@pytest.fixture(scope="session")
def hostile(demo_folder):
    """The demo, with signs in every name that mean something to LaTeX, Vega, HTML or Markdown."""
    study = open_study(demo_folder)
    names = dict.fromkeys(name for kind in nameable(study).values() for name in kind)
    signs = ["$_2$&", "<i>", "\\{#}", "'\"%", "[0].", "~^|"]
    study.restyle(Display({name: name + signs[at % len(signs)] for at, name in enumerate(names)}))
    return study


@pytest.fixture(scope="session")
def filled(hostile):
    """From an analysis's name to its Result, on the first benchmark that gives it rows."""

    def result_of(name):
        analysis = analysis_named(name)
        for benchmark in (each for each in hostile.benchmarks if analysis.needs.met(hostile, each)):
            # Over all conditions most figures would fill several pages, and be slow to draw.
            few = [{"condition": "base"}] * (benchmark == "simulated-occlusion")
            for narrowed in [*few, {}]:
                with contextlib.suppress(EvalsightError):
                    if len((result := analysis(hostile, benchmark=benchmark, **narrowed)).table):
                        return result
        pytest.fail(f"The demo gives '{name}' no rows.")

    return result_of
