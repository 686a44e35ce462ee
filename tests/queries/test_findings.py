import dataclasses

import numpy as np
import pytest
from making import results, write
from scipy import stats

from evalsight.data.demo import quiz
from evalsight.data.errors import EvalsightError
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import accuracy, findings, suspects
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.scope import Scope

N = 1200
TOPIC = np.array([f"t{index % 6}" for index in range(N)])
STYLE = np.array([f"s{index // 6 % 4}" for index in range(N)])


def study_of(folder, chances, **columns):
    rng = np.random.default_rng(0)
    for model, chance in chances.items():
        verdicts = (rng.random(N) < chance).tolist()
        write(folder / f"{model}.jsonl", results(verdicts, category=TOPIC.tolist(), style=STYLE.tolist(), **columns))
    return open_study(folder)


def listed(result):
    return [(row.kind, row.model, row.slice) for row in result.table.itertuples()]


def test_one_weak_spot_is_one_finding_with_the_numbers_of_accuracy(tmp_path):
    study = study_of(tmp_path, {"a": np.where(TOPIC == "t2", 0.2, 0.7), "b": 0.7, "c": 0.7})
    result = findings(study)
    assert listed(result) == [("weak", "a", "category “t2”")]
    row, cells = result.table.iloc[0], accuracy(study, model="a", by="category").table.set_index("group")
    own, rest = cells.loc["t2"], cells.drop("t2")[["correct", "n"]].sum()
    assert (row["items"], row["on_slice"], row["on_rest"]) == (200, own["accuracy"], rest["correct"] / rest["n"])
    table = [[each["correct"], each["n"] - each["correct"]] for each in (own, rest)]
    assert row["p"] == pytest.approx(stats.fisher_exact(table, alternative="less").pvalue, rel=1e-6)
    assert row["p_adjusted"] == pytest.approx(row["p"] * (6 + 4 + 24) * 4 / 0.8, rel=1e-9, abs=0)


def test_a_pair_of_facets_stands_for_its_parents(tmp_path):
    study = study_of(tmp_path, {"a": np.where((TOPIC == "t2") & (STYLE == "s1"), 0.02, 0.9)})
    assert listed(findings(study)) == [("weak", "a", "category “t2” and style “s1”")]


def test_a_slice_that_is_hard_for_all_is_nobodys_weak_spot(tmp_path):
    hard = TOPIC == "t4"
    study = study_of(
        tmp_path, {name: np.where(hard, rate / 4, rate) for name, rate in zip("abc", (0.9, 0.5, 0.3), strict=True)}
    )
    assert listed(findings(study)) == [("hard", "Mean of models", "category “t4”")]


def test_a_swap_needs_a_lead_on_both_sides(tmp_path):
    study = study_of(
        tmp_path, {"a": 0.7, "b": np.where(TOPIC == "t1", 0.95, 0.5), "c": np.where(TOPIC == "t3", 0.95, 0.7)}
    )
    swaps = findings(study).table.query("kind == 'swap'")
    assert set(zip(swaps["model"], swaps["value"], strict=True)) == {("b", "t1")}
    assert (swaps["on_slice"] > swaps["rival_on_slice"]).all()
    assert (swaps["on_rest"] < swaps["rival_on_rest"]).all()


def test_people_and_probes_feed_nothing(demo, tmp_path):
    assert findings(study_of(tmp_path, {"humans": np.where(TOPIC == "t2", 0.1, 0.9), "a": 0.6})).table.empty
    probe = next(run for run in demo.runs if run.role == "probe")
    result = findings(demo, benchmark=probe.benchmark, condition=probe.condition)
    assert result.table.empty
    assert "only people, probes" in result.finding


def test_too_few_items_is_not_called_no_finding(tmp_path):
    write(tmp_path / "a.jsonl", results([0] * 29 + [1] * 100, category=["x"] * 29 + ["y"] * 100))
    assert "large enough" in findings(open_study(tmp_path)).finding


def test_browse_lists_the_items_of_each_finding(demo):
    table = findings(demo, where={"style": ["printed", "handwritten"]}).table
    assert table["facet_2"].notna().any()
    for row in table.itertuples():
        paired = isinstance(row.facet_2, str)
        selection = Selection((row.benchmark,), where=("style=printed", "style=handwritten"), by=row.facet)
        scope = Scope(demo, dataclasses.replace(selection, within=row.facet_2 if paired else None))
        assert len(find_items(scope, ItemFilter(group=(row.value,), panel=(row.value_2,) * paired))) == row.items


def test_the_wrong_references_of_the_demo_are_its_suspects(demo):
    result = suspects(demo, benchmark=quiz.FOLDER)
    items = result.part("items").frame
    assert set(items["id"]) == {f"quiz{number:03}" for number in quiz.WRONG_REFERENCES}
    whole = accuracy(demo, benchmark=quiz.FOLDER).table.set_index("model")
    for row in result.table.itertuples():
        assert row.accuracy_without == pytest.approx(whole["correct"][row.model] / (whole["n"][row.model] - len(items)))


def test_agreement_is_suspect_only_where_it_is_telling(tmp_path):
    special = {  # the reference, and what the six models reply
        "agreed": ("7", ["12", "**12**", "12.0", r"\boxed{12}", "12.", "3"]),
        "hard": ("7", ["1", "2", "3", "4", "5", "6"]),
        "signs": ("7", ["1.5", "15", "-15", "-1.5", ".15", "6"]),
        "forced": ("yes", ["no"] * 6),
        "silent": ("7", [""] * 6),
        "misgraded": ("Cat", ["cat."] * 6),
        "reversed": ("7", ["1", "2", "3", "7", "7", "7"]),
    }
    for model in range(6):
        rows = [
            {"id": name, "reference": reference, "response": replies[model], "correct": replies[model] == reference}
            for name, (reference, replies) in special.items()
        ]
        verdicts = [index % 20 >= 2 * model for index in range(200)]
        write(tmp_path / f"m{model}.jsonl", rows + results(verdicts, response=[f"{model} {i}" for i in range(200)]))
    study = open_study(tmp_path)
    items = suspects(study).part("items").frame
    assert dict(zip(items["id"], items["reason"], strict=True)) == {
        "misgraded": "right answer marked wrong",
        "agreed": "same other answer",
        "reversed": "weak beat strong",
    }
    with pytest.raises(EvalsightError, match="three or more"):
        suspects(study, model=["m0", "m1"])


def test_runs_without_scores_or_replies(tmp_path):
    for model, verdict in zip("abc", (None, 1, 0), strict=True):
        write(tmp_path / f"{model}.jsonl", results([verdict] * 80, category=["x", "y"] * 40, response=None))
    study = open_study(tmp_path)
    assert suspects(study).finding == "No item looks suspect."
    assert findings(study).table.empty
    assert findings(study, model="a").table.empty
    for model in "bc":
        write(tmp_path / f"{model}.jsonl", results([None] * 80, category=["x", "y"] * 40))
    assert suspects(open_study(tmp_path)).part("items").frame.empty


def test_findings_about_the_last_models_come_last(tmp_path):
    chances = {"a": np.where(TOPIC == "t1", 0.6, 0.8), "b": 0.8, "c": 0.8, "d": np.where(TOPIC == "t2", 0.0, 0.6)}
    table = findings(study_of(tmp_path, chances)).table
    assert table[["model", "minor"]].to_numpy().tolist() == [["a", False], ["d", True]]


def test_suspects_in_a_later_benchmark_are_not_denied(demo):
    assert suspects(demo).finding.startswith("6 items of simulated-quiz look suspect")
