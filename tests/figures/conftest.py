import pytest

from evalsight.data.display import Display
from evalsight.figures.naming import nameable
from evalsight.loaders import open_study
from evalsight.queries import analysis_named

# Over all conditions, these make figures of several pages.
FEWER = {
    name: {"condition": "base"}
    for name in (
        "compare",
        "contrasts",
        "human-bins",
        "human-gap",
        "judge-rules",
        "length-bands",
        "length-bins",
        "length-spread",
    )
}
FEWER["contrasts"]["model"] = ["Sim-Alder", "Sim-Elm"]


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
        for benchmark in hostile.benchmarks:
            if analysis.needs.met(hostile, benchmark):
                result = analysis(hostile, benchmark=benchmark, **FEWER.get(name, {}))
                if len(result.table):
                    return result
        pytest.fail(f"The demo gives '{name}' no rows.")

    return result_of
