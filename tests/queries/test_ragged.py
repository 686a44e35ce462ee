"""Analyses on runs with unscored rows, partial coverage and repeats, against pandas and SciPy."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest
from making import write
from scipy import stats

from evalsight.data.analyses import ANALYSES
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import analysis_named, conditions, episodes, gap, properties, stages, tools

ITEMS = 80
MODELS = ("alder", "birch")
ROLES = '[conditions.look]\nrole = "probe"\nbaseline = "base"\n'


@pytest.fixture(scope="module", params=[1, 3], ids=["once", "repeats"])
def rows(request):
    random = np.random.default_rng(request.param)
    items = pd.DataFrame({"id": [f"q{i}" for i in range(ITEMS)], "type": ["direct", "hidden"] * (ITEMS // 2)})
    items["category"] = random.choice(["cats", "dogs", "owls"], ITEMS)
    items["size"] = np.where(random.random(ITEMS) < 0.1, np.nan, random.integers(1, 12, ITEMS))
    levels = {"model": MODELS, "condition": ("base", "hint", "look"), "repeat": range(request.param)}
    frame = items.merge(pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(), how="cross")
    frame = frame.sample(frac=0.8, random_state=0).reset_index(drop=True)
    frame["correct"] = np.where(random.random(len(frame)) < 0.1, np.nan, random.random(len(frame)) < 0.6)
    frame["calls"] = np.where(frame["condition"] == "hint", random.integers(0, 4, len(frame)), 0)
    frame["output_tokens"] = random.integers(5, 200, len(frame))
    return frame


def study_of(folder, frame):
    records = json.loads(frame.to_json(orient="records"))
    for record in records:
        calls = [{"name": "zoom", "arguments": {}}] * record.pop("calls")
        record |= {"response": "it", "tool_calls": calls}
    write(folder / "quiz" / "evalsight.toml", f"version = 1\n{ROLES}")
    return open_study(write(folder / "quiz" / "runs.jsonl", records).parent)


@pytest.fixture(scope="module")
def study(rows, tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("ragged"), rows)


def scored(rows, model, condition):
    return rows[(rows["model"] == model) & (rows["condition"] == condition)].dropna(subset="correct")


def by_item(rows, model, condition):
    return scored(rows, model, condition).groupby("id")["correct"].mean()


def fisher(a, b):
    return stats.fisher_exact([[each.sum(), len(each) - each.sum()] for each in (a, b)]).pvalue


def test_conditions(rows, study):
    table = conditions(study).table.set_index("model")
    for model in MODELS:
        before, after = by_item(rows, model, "base").align(by_item(rows, model, "hint"), join="inner")
        found = table.loc[model]
        assert found[["n", "baseline_accuracy", "accuracy", "difference"]].tolist() == pytest.approx(
            [len(before), before.mean(), after.mean(), (after - before).mean()]
        )
        if rows["repeat"].max() == 0:
            fixed, broke = int((after > before).sum()), int((after < before).sum())
            tail = stats.binom(fixed + broke, 0.5)
            p = 2 * tail.cdf(min(fixed, broke)) - tail.pmf(min(fixed, broke))
            assert found[["fixed", "broke", "p"]].tolist() == pytest.approx([fixed, broke, min(p, 1)])
        else:
            assert found["p"] == pytest.approx(stats.ttest_rel(after, before).pvalue, abs=0.03)


def test_gap(rows, study):
    table = gap(study, by="type", between=("direct", "hidden")).table
    assert len(table) == 4
    for found in table.itertuples():
        own = scored(rows, found.model, found.condition)
        a, b = (own.loc[own["type"] == each, "correct"] for each in ("direct", "hidden"))
        assert (found.n_a, found.n_b, found.difference) == pytest.approx((len(a), len(b), a.mean() - b.mean()))
        assert rows["repeat"].max() or found.p == pytest.approx(fisher(a, b))


def test_stages(rows, study):
    table = stages(study).table.set_index(["model", "baseline"])
    for model in MODELS:
        probe = scored(rows, model, "look")
        before = probe["id"].map(by_item(rows, model, "base"))
        sides = {"right": probe["correct"][before >= 0.5], "wrong": probe["correct"][before < 0.5]}
        for side, own in sides.items():
            assert table.loc[(model, side), ["n", "correct"]].tolist() == [len(own), own.sum()]
        assert table.loc[model, "n"].sum() == len(probe)
        assert rows["repeat"].max() or table.loc[(model, "right"), "p"] == pytest.approx(fisher(*sides.values()))


def test_tools(rows, study):
    result = tools(study)
    for model in MODELS:
        own = scored(rows, model, "hint")
        cells, test = (
            each[(each["model"] == model) & (each["condition"] == "hint")]
            for each in (result.table, result.part("tests").frame)
        )
        expected = own.groupby("calls")["correct"].agg(["count", "sum"]).reset_index()
        assert cells[["calls", "n", "correct"]].to_numpy().tolist() == expected.to_numpy().tolist()
        right, wrong = (own.loc[own["correct"] == each, "calls"] for each in (1, 0))
        reference = stats.mannwhitneyu(right, wrong)
        assert test[["calls_right", "calls_wrong", "u"]].iloc[0].tolist() == pytest.approx(
            [right.mean(), wrong.mean(), reference.statistic]
        )
        assert rows["repeat"].max() or test["p"].iloc[0] == pytest.approx(reference.pvalue)


def test_properties(rows, study):
    found = properties(study, by="type", between=("direct", "hidden"), property="size").table.iloc[0]
    items = rows.drop_duplicates("id")
    a, b = (items.loc[items["type"] == each, "size"].dropna() for each in ("direct", "hidden"))
    reference = stats.mannwhitneyu(a, b)
    assert found[["n_a", "missing", "median_a", "median_b", "u", "p"]].tolist() == pytest.approx(
        [len(a), items["size"].isna().sum(), a.median(), b.median(), reference.statistic, reference.pvalue]
    )


def test_episodes(rows, tmp_path):
    sheet = rows.loc[rows["condition"] == "base", ["id", "model", "repeat", "category"]].assign(SR=rows["correct"])
    sheet["SSR"] = sheet["SR"].clip(lower=0.25)
    sheet["SPL"] = sheet["SR"] * rows["output_tokens"] / 200
    sheet["VSPS"] = rows["size"].where(sheet["SR"] == 1)
    sheet.to_csv(tmp_path / "scores.csv", index=False)
    table = episodes(open_study(tmp_path), by="category").table.set_index(["model", "group"]).sort_index()
    groups = sheet.groupby(["model", "category"])
    assert table["n"].tolist() == groups["SR"].count().tolist()
    assert table[["sr", "ssr", "spl", "vsps"]].to_numpy() == pytest.approx(
        groups[["SR", "SSR", "SPL", "VSPS"]].mean().to_numpy()
    )


def tables(study, **selection):
    """Of every analysis that the study suits, in an order that does not depend on the files'."""
    found = {}
    for name in set(ANALYSES) - {"findings", "composition", "headline"}:
        sides = {"by": "type", "between": ("direct", "hidden")} if name in ("gap", "properties") else {}
        try:
            result = analysis_named(name)(study, **selection, **sides)
        except EvalsightError:
            continue
        for part in (None, *result.extras):
            frame = result.part(part).frame.drop(columns=["item", "run", "response"], errors="ignore").round(9)
            found[name, part] = sorted(frame.astype(str).to_csv(index=False).splitlines())
        found[name, "counts"] = dataclasses.astuple(result.counts)
    return found


@pytest.mark.parametrize("rows", [3], indirect=True)
def test_a_filter_equals_deleting_the_other_rows_in_any_order(rows, study, tmp_path):
    kept = rows[rows["category"] != "owls"].sample(frac=1, random_state=1)
    expected = tables(study_of(tmp_path, kept))
    found = tables(study, where=("category=cats", "category=dogs"))
    assert len(found) > 20
    assert {key for key in expected if found.get(key) != expected[key]} == set()
