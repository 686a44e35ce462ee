"""On a ragged design, a count and its link to Browse speak of the same items."""

import dataclasses

import numpy as np
import pytest
from making import write

from evalsight import queries
from evalsight.data.options import options_of, updated
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.pages import compare, humans, judges, length
from evalsight.pages.widgets.view import View
from evalsight.queries.browsing import ItemFilter, find_items


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    """Missing items, unscored rows, empty replies, three judges with gaps, and unequal numbers of raters."""
    folder, rng = tmp_path_factory.mktemp("ragged"), np.random.default_rng(2)

    def row(item):
        verdicts = {judge: bool(rng.random() < 0.2 + item / 100) for judge in "xyz" if rng.random() < 0.8}
        return {
            "id": f"q{item}",
            "category": "ab"[item % 2],
            "response": "word " * rng.integers(0, 30),
            "correct": verdicts if rng.random() < 0.9 else None,
        }

    for model in ("ash", "beech"):
        write(folder / f"{model}.jsonl", [row(item) for item in range(60) if rng.random() < 0.9])
    answers = [row(item) | {"rater": f"p{rater}"} for item in range(60) for rater in range(5) if rng.random() < 0.5]
    write(folder / "people.jsonl", answers)
    study = open_study(folder)
    return View(study, next(iter(study.benchmarks)), Selection(), None)


def opened(view, link):
    given = {name: value for name, value in link.items() if value is not None and value != []}
    for name in ("length", "people"):
        if name in given:
            given[name] = [(int if name == "length" else float)(each) for each in given[name]]
    selection = updated(view.selection, {name: given[name] for name in given if name in ("model", "condition")})
    wanted = updated(ItemFilter(), {name: given[name] for name in given if name in options_of(ItemFilter)})
    return len(find_items(dataclasses.replace(view, selection=selection).scope, wanted))


@pytest.mark.parametrize(
    ("name", "part", "column", "options"),
    [
        ("compare", None, "n", {}),
        ("compare", None, "n", {"by": "category"}),
        ("humans", None, "n", {"by": "category"}),
        ("error-consistency", None, "n", {}),
        ("human-gap", None, "n", {"by": "category"}),
        ("human-bins", None, "items", {}),
        ("human-difficulty", "bins", "items", {}),
        ("length", None, "n", {"trim": True}),
        ("length-bins", None, "n", {}),
        ("length-bands", None, "n", {"bins": 2}),
        ("length-spread", None, "n", {}),
        ("length-limit", None, "at_limit", {"limit": 20}),
    ],
)
def test_a_count_opens_its_items(view, name, part, column, options):
    table = queries.analysis_named(name)(view.study, **options).part(part).frame
    view = view.narrowed(by=options.get("by"))
    links = {"compare": compare._shared_items(view), "length": length._filters}
    link = links.get(name.partition("-")[0], lambda row: humans._beside_people(view, row))
    assert len(table)
    assert [opened(view, link(row)) for _, row in table.iterrows()] == table[column].tolist()


def test_two_of_three_judges_open_their_own_disagreements(view):
    table = queries.judges(view.study, model="ash").table
    assert len(table) == 3
    counts = [opened(view, judges._disagreements(row)) for _, row in table.iterrows()]
    assert counts == (table["only_a"] + table["only_b"]).tolist()
