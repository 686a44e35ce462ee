import numpy as np
import pandas as pd
import pytest
import scipy.stats
from making import results, write
from statsmodels.stats.multitest import multipletests

from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import accuracy, contrasts, independence


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(3)
    items = pd.DataFrame(
        {"id": range(300), "category": rng.choice(list("abcd"), 300), "size": rng.integers(0, 99, 300)}
    )
    items["type"] = np.where(items["category"] < "c", "x", "y")
    items["skills"] = [
        ["add", "count"] if number % 3 == 0 else ["count", "read"][number % 2 :][:1] for number in range(300)
    ]
    runs = [
        items.assign(model=model, correct=rng.random(300) < 0.4 + 0.3 * (items["category"] == "a")) for model in "mn"
    ]
    return pd.concat(runs)


@pytest.fixture(scope="module")
def study(frame, tmp_path_factory):
    return open_study(write(tmp_path_factory.mktemp("study") / "all.jsonl", frame.to_dict("records")))


def test_accuracy_matches_pandas(study, frame):
    table = accuracy(study, by="category", where={"type": "x"}).table.set_index(["model", "group"])
    assert (
        table["accuracy"].to_dict()
        == frame[frame["type"] == "x"].groupby(["model", "category"])["correct"].mean().to_dict()
    )


def test_the_mean_of_models_is_unweighted(study, frame):
    means = accuracy(study, by="type").extras["means"].frame.set_index("group")["accuracy"]
    assert means.to_dict() == pytest.approx(
        frame.groupby(["type", "model"])["correct"].mean().groupby("type").mean().to_dict()
    )


def test_values_merge_and_numbers_bin(study, frame):
    own = frame[frame["model"] == "m"]
    merged = accuracy(study, model="m", by="category", merge={"a": "ab", "b": "ab"}).table
    assert merged.set_index("group")["n"]["ab"] == (own["category"] < "c").sum()
    binned = accuracy(study, model="m", by="size", cut=[10, 50]).table
    assert binned["group"].tolist() == ["under 10", "10 to under 50", "50 or more"]
    assert binned["n"].tolist() == np.histogram(own["size"], [0, 10, 50, 100])[0].tolist()


def test_a_facet_knows_its_parent(study):
    assert next(facet.parent for facet in study.catalog.facets if facet.name == "category") == "type"


def test_each_run_is_tested_alone(study, frame):
    expected = [
        scipy.stats.chi2_contingency(pd.crosstab(own["category"], own["correct"])).pvalue
        for _, own in frame.groupby("model")
    ]
    table = independence(study, by="category").table
    assert table["p"].tolist() == pytest.approx(expected)
    assert table["p_adjusted"].tolist() == pytest.approx(multipletests(expected, method="holm")[1])


def test_showing_more_models_changes_no_contrast(study):
    both, alone = contrasts(study, by="category").table, contrasts(study, by="category", model="m").table
    assert both[both["model"] == "m"]["p_adjusted"].tolist() == alone["p_adjusted"].tolist()
    assert alone["p_adjusted"].tolist() == pytest.approx(multipletests(alone["p"], method="holm")[1])


def test_a_facet_with_several_values_is_tested_against_the_rest(study, frame):
    own = frame[frame["model"] == "m"]
    table = contrasts(study, model="m", by="skills").table.set_index("group_a")
    counted = pd.crosstab(own["skills"].map(lambda skills: "count" in skills), own["correct"])
    assert table["p"]["count"] == pytest.approx(scipy.stats.fisher_exact(counted).pvalue)


@pytest.mark.parametrize(
    ("keywords", "listed"),
    [
        ({"model": "z"}, "'m', 'n'"),
        ({"by": "z"}, "'category'"),
        ({"where": "type=z"}, "'x', 'y'"),
        ({"judge": "z"}, "'any'"),
    ],
)
def test_an_unknown_name_lists_the_valid_ones(study, keywords, listed):
    with pytest.raises(EvalsightError, match=listed):
        accuracy(study, **keywords)


@pytest.mark.parametrize("analysis", [accuracy, independence, contrasts])
def test_a_selection_with_no_rows_is_an_empty_table(study, analysis):
    result = analysis(study, by="category", where={"type": "x", "category": "d"})
    assert result.table.empty
    assert result.counts.scored == 0


def test_quartiles_are_cut_at_short_numbers(tmp_path):
    study = open_study(write(tmp_path / "m.jsonl", results([True] * 40, size=[i / 7 for i in range(40)])))
    table = accuracy(study, by="size").table
    assert table["group"].tolist() == ["under 1.28", "1.28 to under 2.71", "2.71 to under 4.14", "4.14 or more"]
    assert table["n"].tolist() == [9, 10, 10, 11]


def test_a_tiny_sample_is_called_too_small(tmp_path):
    study = open_study(write(tmp_path / "m.jsonl", results([True, False, False, False], category=list("aabb"))))
    for result in (independence(study), contrasts(study)):
        assert "too small" in result.finding


def test_changing_a_table_does_not_change_the_next_result(demo):
    means = accuracy(demo, by="type").extras["means"].frame
    means["accuracy"] = 0.0
    assert accuracy(demo, by="type").extras["means"].frame["accuracy"].min() > 0


def test_groups_are_compared_over_the_same_models(tmp_path):
    """The weak model never saw y, which would make y look easy."""
    write(tmp_path / "strong.jsonl", results([True] * 8 + [False] * 2, category=list("xxxxxyyyyy")))
    write(tmp_path / "weak.jsonl", results([False] * 5, category="x"))
    finding = accuracy(open_study(tmp_path), by="category").finding
    assert finding == "The accuracy of strong is lowest on y (60.0%) and highest on x (100.0%)."


def test_only_simulated_benchmarks_are_called_simulated(demo_folder, tmp_path):
    study = open_study(demo_folder, write(tmp_path / "real.jsonl", results([True, False])))
    assert accuracy(study).origin.simulated
    assert not accuracy(study, model="real").origin.simulated
