"""Conditions, gap, stages, tools and properties, on files small enough to count by eye."""

import math

import numpy as np
import pytest
from making import results, tally, write
from scipy.stats import fisher_exact, mannwhitneyu

from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import accuracy, conditions, gap, properties, stages, tools
from evalsight.queries.analyses.stages import failures_only

DIRECT, OTHERS = range(20), range(20, 40)
BOTH, ONE, NEITHER = {"a": True, "b": True}, {"a": True, "b": False}, {"a": False, "b": False}


def judged(verdicts, **more):
    return [
        {"id": str(n), "ground_truth": f"thing {n}", "occluded_correct": each, "occluded_response": "it"}
        | {name: values[n] for name, values in more.items()}
        for n, each in verdicts.items()
    ]


def right_on(right, items):
    return {n: BOTH if n in right else NEITHER for n in items}


@pytest.fixture
def root(tmp_path):
    """At baseline, 0 to 7 and 20 to 35 are right; only one judge accepts 7."""
    items = [
        {"id": str(n), "answer": f"thing {n}", "type": "direct" if n in DIRECT else "inferential", "occluders": []}
        | {"category": "easy" if n < 3 else "other"}
        for n in range(40)
    ]
    write(tmp_path / "annotations.json", items)
    base = right_on({*range(7), *range(20, 36)}, range(40)) | {7: ONE}
    calls = [[{"tool": "zoom", "input": {}}] * (n // 7) + [{"tool": "final_answer"}] * (n > 0) for n in DIRECT]
    for folder, records in {
        "eval_results": judged(base),
        "eval_results_nudge": judged(right_on(range(2, 14), DIRECT)),
        "eval_results_fewshot": judged(right_on(range(30), range(40))),
        "eval_results_tool_use_thinking": judged(right_on(range(9), DIRECT), tool_calls=calls),
        "inpainting_multistep": judged(right_on(range(8, 12), range(8, 20))),
    }.items():
        write(tmp_path / folder / "m_judged_results.json", records)
    asked = {"ground_truth": None, "prompt": "?", "response": "it"}
    for name, passed in (("crop_eval", set(DIRECT) - {0, 19}), ("identify_highlight", range(9))):
        rows = [asked | {"id": n, "correct": n in passed, "crop_file": f"{n}-1.png"} for n in DIRECT]
        write(tmp_path / "stages" / f"{name}_m_judged_results.json", rows)
    seen = [
        {"id": n, "ground_truth": None, "transparent_description": "it", "ground_truth_mentioned": n < 17}
        for n in range(8, 20)
    ]
    write(tmp_path / "stages/m_wrong_transparent_judged.json", seen)
    return tmp_path


def by_condition(result, *columns):
    return {row["condition"]: tuple(row[name] for name in columns) for row in result.table.to_dict("records")}


@pytest.mark.parametrize(("judge", "correct"), [("any", 12), ("all", 11), ("mean", 11.5)])
def test_an_upper_bound_follows_the_judge_rule(root, judge, correct):
    assert tally(root, condition="inpaint", judge=judge) == {"m": (correct, 20, 0)}


def test_an_unjudged_retry_is_not_a_perfect_score(root):
    write(root / "inpainting_multistep/m_judged_results.json", judged({n: {} for n in range(8, 20)}))
    assert tally(root, condition="inpaint") == {"m": (0, 0, 20)}


def test_an_upper_bound_without_its_baseline_says_so(root):
    result = accuracy(open_study(root / "inpainting_multistep"))
    assert result.table["n"].tolist() == [12]
    assert "share recovered" in " ".join(result.notes)


def test_conditions_are_paired_on_shared_items_and_the_baseline_brings_them_in(root):
    study = open_study(root)
    result = conditions(study, condition="base")
    assert result.table.equals(conditions(study).table)
    found = by_condition(result, "n", "fixed", "broke", "baseline_accuracy", "p")
    assert found["short steering"] == pytest.approx((20, 6, 2, 0.4, 2 * (1 + 8 + 28 / 2) / 256))
    assert found["inpaint"][:3] == (20, 4, 0)
    assert math.isnan(found["inpaint"][4])
    assert result.extras["recovery"].frame[["n", "correct"]].to_numpy().tolist() == [[12, 4]]
    against = conditions(study, condition="few-shot", against="short steering", by="type")
    assert by_condition(against, "group", "fixed", "broke") == {"few-shot": ("direct", 8, 0)}


def test_a_gap_borrows_only_the_group_that_was_not_covered(root):
    study = open_study(root)
    found = by_condition(gap(study, by="type"), "accuracy_b", "p", "borrowed")
    assert found["short steering"] == pytest.approx((0.8, fisher_exact([[12, 8], [16, 4]]).pvalue, "inferential"))
    assert found["few-shot"][0] == 0.5
    held = gap(study, by="type", hold=True, margin=45)
    assert by_condition(held, "accuracy_b", "equivalent")["few-shot"] == (0.8, "yes")
    assert by_condition(held, "equivalent")["base"] == ("not shown",)
    assert "baseline for: few-shot" in " ".join(held.notes)
    with pytest.raises(EvalsightError, match="'direct', 'inferential'"):
        gap(study, by="type", between="nothing")


def test_a_stray_item_does_not_stand_for_its_group(root):
    write(root / "eval_results_nudge/m_judged_results.json", judged(right_on(range(2, 14), range(21))))
    assert by_condition(gap(open_study(root), by="type"), "n_b")["short steering"] == (20,)


def test_stages_part_at_the_first_significant_probe(root):
    result = stages(open_study(root), condition="base")
    tests = result.extras["tests"].frame.set_index("condition")
    assert tests["verdict"].tolist() == ["not significant", "they part here"]
    assert tests.loc["stage 4: highlighted cue", "p"] == pytest.approx(fisher_exact([[8, 0], [1, 11]]).pvalue)
    assert failures_only(result.table)[["condition", "failure"]].to_numpy().tolist() == [["seeing probe", 0.25]]


def test_tools_count_every_logged_call_or_only_those_that_ran(root):
    study = open_study(root)
    result = tools(study, condition="base")
    assert result.table[["calls", "n", "correct"]].to_numpy().tolist() == [[0, 1, 1], [1, 6, 6], [2, 7, 2], [3, 6, 0]]
    calls = [n // 7 + (n > 0) for n in DIRECT]
    assert result.extras["tests"].frame["p"].item() == pytest.approx(mannwhitneyu(calls[:9], calls[9:]).pvalue)
    assert "go with wrong answers" in result.finding
    assert tools(study, calls="executed").extras["mix"].frame[["tool", "calls"]].to_numpy().tolist() == [["zoom", 19]]


def test_any_study_with_a_condition_column_or_a_numeric_column_will_do(tmp_path):
    size = np.random.default_rng(0).normal(size=60).round(3).tolist()
    columns = {"kind": ["a", "b", "c"] * 20, "size": [None, *size[1:]], "model": "m"}
    before, after = [n % 2 == 0 for n in range(60)], [n % 4 != 1 for n in range(60)]
    rows = results(before, condition="clean", **columns) + results(after, condition="hint", **columns)
    study = open_study(write(tmp_path / "m.jsonl", rows))
    assert by_condition(conditions(study), "fixed", "broke") == {"hint": (15, 0)}
    assert by_condition(gap(study), "n_a", "n_b") == {"clean": (20, 40), "hint": (20, 40)}
    (row,) = properties(study, between=["a", "c"]).table.to_dict("records")
    assert (row["property"], row["missing"]) == ("size", 1)
    assert row["p"] == pytest.approx(mannwhitneyu(size[3::3], size[2::3]).pvalue)


def test_conditions_with_no_known_baseline_are_still_compared(tmp_path):
    rows = [
        {"id": n, "model": "m", "condition": name, "category": "ab"[n % 2], "correct": n < right}
        for name, right in (("terse", 4), ("wordy", 9))
        for n in range(12)
    ]
    study = open_study(write(tmp_path / "m.jsonl", rows))
    assert by_condition(conditions(study), "baseline", "fixed", "broke") == {"wordy": ("terse", 5, 0)}
    assert "first, terse" in conditions(study).notes[0]
    assert by_condition(conditions(study, against="wordy"), "fixed", "broke") == {"terse": (0, 5)}
    assert by_condition(gap(study), "accuracy_a") == {"terse": (2 / 6,), "wordy": (5 / 6,)}


def test_the_counts_are_those_of_the_paired_items(root):
    counts = conditions(open_study(root), condition="short steering").counts
    assert (counts.items, counts.scored) == (20, 40)


def test_an_item_that_is_right_at_baseline_is_not_recovered(root):
    write(root / "eval_results/m_judged_results.json", judged(right_on(range(10), range(40))))
    row = conditions(open_study(root)).extras["recovery"].frame.iloc[0]
    assert (row["correct"], row["n"]) == (2, 10)


def test_a_gap_says_when_a_run_covers_only_part_of_a_group(root):
    notes = gap(open_study(root), by="category", condition="short steering").notes
    assert any("only part of a group" in note for note in notes)


def test_a_lone_run_may_give_its_number_of_calls(tmp_path):
    rows = [{"id": n, "correct": n < 3, "n_tool_calls": n // 4} for n in range(8)]
    table = tools(open_study(write(tmp_path / "m.jsonl", rows))).table
    assert table[["calls", "correct", "n"]].to_numpy().tolist() == [[0, 3, 4], [1, 0, 4]]


def test_probes_go_in_the_order_of_their_numbers(tmp_path):
    names = ("base", "step 10", "step 2")
    rows = [{"id": n, "model": "m", "condition": name, "correct": n < 10} for name in names for n in range(20)]
    write(tmp_path / "m.jsonl", rows)
    roles = "".join(f'[conditions."{name}"]\nrole = "probe"\n' for name in names[1:])
    (tmp_path / "evalsight.toml").write_text(roles)
    tests = stages(open_study(tmp_path)).extras["tests"].frame
    assert tests.loc[tests["verdict"] == "they part here", "condition"].tolist() == ["step 2"]


def test_nothing_is_tested_against_an_upper_bound(root):
    assert conditions(open_study(root), against="inpaint").table["p"].isna().all()


def test_a_finding_about_one_group_names_it(root):
    study = open_study(root)
    assert "m on other passes" in stages(study, by="category").finding
    assert " on other: " in gap(study, by="type", within="category").finding


def test_the_gap_counts_only_its_two_groups(tmp_path):
    kinds = ["a", "b", "c"] * 4
    rows = [row for name in ("base", "hint") for row in results([1, 0] * 6, condition=name, category=kinds)]
    counts = gap(open_study(write(tmp_path / "m.jsonl", rows)), between=("a", "b")).counts
    assert (counts.items, counts.scored) == (8, 16)
