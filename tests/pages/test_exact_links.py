"""On a ragged design, a count and its link to Browse speak of the same items."""

import dataclasses

import numpy as np
import pytest
from making import write

from evalsight import queries
from evalsight.data.options import options_of, updated
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.pages import categories, compare, humans, judges, length
from evalsight.pages.widgets.links import scored_filters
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
            "skills": [["x"], ["y"], ["x", "z"], ["y", "z"], []][item % 5],
            "response": "word " * rng.integers(0, 30),
            "correct": verdicts if rng.random() < 0.9 else None,
        }

    for model in ("ash", "beech"):
        write(folder / f"{model}.jsonl", [row(item) for item in range(60) if rng.random() < 0.9])
    write(folder / "x.jsonl", [row(item) | {"repeat": each} for item in range(60) for each in range(item % 3)])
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
        ("human-gap", None, "n", {"by": "skills"}),
        ("human-bins", None, "items", {}),
        ("human-difficulty", "bins", "items", {}),
        ("length", None, "n", {"trim": True}),
        ("length-bins", None, "n", {}),
        ("length-bands", None, "n", {"bins": 2}),
        ("length-spread", None, "n", {}),
        ("length-within", None, "items", {"trim": True}),
        ("length-limit", None, "at_limit", {"limit": 20}),
    ],
)
def test_a_count_opens_its_items(view, name, part, column, options):
    """The model x has repeats, so its replies outnumber its items."""
    models = ["ash", "beech"] if name.startswith("length") and column != "items" else []
    table = queries.analysis_named(name)(view.study, model=models, **options).part(part).frame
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


@pytest.mark.parametrize("by", ["category", "skills"])
def test_a_test_of_groups_opens_the_items_that_it_read(view, by):
    view = view.narrowed(by=by, model=["ash", "beech"])
    table = queries.independence(view.study, view.selection).table
    assert [opened(view, categories._tested(view, row)) for _, row in table.iterrows()] == table["n"].tolist() != []
    table = queries.contrasts(view.study, view.selection).table
    assert [opened(view, scored_filters(row)) for _, row in table.iterrows()] == (table["n_a"] + table["n_b"]).tolist()


def test_a_run_under_one_judge_opens_the_items_that_this_judge_scored(view):
    table = queries.judge_rules(view.study).table
    assert table["items"].nunique() > 4
    assert [opened(view, judges._under_rule(row)) for _, row in table.iterrows()] == table["items"].tolist()


def test_self_preference_opens_the_items_that_it_compared(view):
    table = queries.self_preference(view.study, own="y=ash").table
    assert table["judge"].tolist() == ["y", "x"]
    assert [opened(view, judges._compared(view, ["y=ash"], row)) for _, row in table.iterrows()] == table["n"].tolist()
