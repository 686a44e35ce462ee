"""60 runs under 20 conditions."""

import random

import pytest
from making import results, write
from sweeping import NAMED, draw, every_tab, undefined_in

from evalsight.loaders import open_study
from evalsight.pages.menu import PAGES

MODELS = ("Sim-Alder-72B-Instruct", "Sim-Birch-Vision-Pro", "Sim-Cedar-8B")
CONDITIONS = ["original", "no_image", *(f"{kind}_0.{step}" for kind in ("blur", "noise") for step in (2, 4, 6, 8))]
CONDITIONS += [f"prompt {letter} with worked examples" for letter in "abcdefghij"]


def write_crowd(folder):
    chance, size = random.Random(0), 60
    for rank, model in enumerate(MODELS):
        for step, condition in enumerate(CONDITIONS):
            rate = 0.85 - 0.1 * rank - 0.04 * (step % 10)
            verdicts = [chance.random() < rate for _ in range(size)]
            judged = [{"Sim-Elm": each, "Sim-Fir": each != (chance.random() < 0.1)} for each in verdicts]
            columns = {"model": model, "condition": condition, "category": ["shadow", "mirror", "count"] * 20}
            replies = ["It is a kettle. " * chance.randint(1, 30) for _ in range(size)]
            write(folder / f"{model}-{condition}.jsonl", results(judged, response=replies, **columns))
    return folder


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    return open_study(write_crowd(tmp_path_factory.mktemp("crowd")))


def test_every_page_shows_them_all(crowd):
    assert len(crowd.runs) == 60
    offered = [page for page in PAGES if page.can_show(crowd, next(iter(crowd.benchmarks)))]
    tabs = [tab for page in offered for tab in every_tab(crowd, page, condition=CONDITIONS)]
    tabs.append(draw(crowd, NAMED["browse"], condition=CONDITIONS, item="q0"))
    assert len(offered) > 10
    for tab in tabs:
        assert undefined_in(tab.sentences()) == []
        assert [notice for notice in tab.notices() if "cannot be shown" in notice] == []
    assert "3,600 scored responses of 60 runs" in " ".join(tabs[0].sentences())
