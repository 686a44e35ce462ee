import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from making import write
from scipy import stats
from toasters import DIRECT, episode, with_machine

from evalsight.data.demo.episodes import FOLDER
from evalsight.data.errors import EvalsightError
from evalsight.figures.state_graph import state_graph
from evalsight.loaders import open_study
from evalsight.queries import accuracy, episode_budget, episode_errors, episodes, humans, independence
from evalsight.queries.reviews import reviewing


def sheet(folder, name="m.csv", **columns):
    rows = pd.DataFrame(columns)
    write(folder / name, rows.assign(id=rows.index).to_csv(index=False))
    return open_study(folder)


def test_intervals_agree_with_references(tmp_path):
    chance = np.random.default_rng(1)
    goals, device = chance.integers(0, 3, 90), np.arange(90) // 6
    switches = chance.poisson(2 + device % 4)
    columns = {"SR": goals // 2, "SSR": goals / 2, "view_switches": switches, "goals_achieved": goals}
    row = episodes(sheet(tmp_path / "a", **columns)).table.iloc[0]
    wilson = stats.binomtest(int((goals == 2).sum()), 90).proportion_ci(method="wilson")
    assert (row["sr_low"], row["sr_high"]) == pytest.approx(wilson)

    row = episodes(sheet(tmp_path / "b", **columns, device=device)).table.iloc[0]
    ratio = switches.sum() / goals.sum()
    residuals = (switches - ratio * goals) / goals.mean()
    error = sm.OLS(residuals, np.ones(90)).fit(cov_type="cluster", cov_kwds={"groups": device}).bse[0]
    expected = ratio * np.exp(np.array([-1, 0, 1]) * stats.t.ppf(0.975, 14) * error / ratio)
    assert row[["gvpe_low", "gvpe", "gvpe_high"]].tolist() == pytest.approx(expected)


def test_pooling_weighs_episodes_by_their_steps(tmp_path):
    misses = ["Press(coord=[5, 5], params=[0])"] * 3
    write(with_machine(tmp_path) / "m.jsonl", [episode(1, DIRECT), episode(2, misses)])
    study = open_study(tmp_path)
    assert [episodes(study, pooled=pooled).table["eir"][0] for pooled in (False, True)] == [1 / 2, 1 / 4]


def test_the_budget_curve_follows_from_a_rounded_spl(tmp_path):
    table = episode_budget(sheet(tmp_path, SR=[1, 1, 1, 1, 0], SSR=1, SPL=[1, 0.5, 0.33, 0.32, 0])).table
    assert dict(zip(table["budget"], table["successes"], strict=True)) == {1: 1, 1.5: 1, 2: 2, 3: 3, 4: 4, 5: 4}
    assert table["gain"].iloc[-1] == pytest.approx(0.4)


@pytest.mark.parametrize("runs", [1, 2])
def test_other_column_names_work_through_the_settings(tmp_path, runs):
    names = 'done = "SR"\nshare = "SSR"\nturns = "view_switches"\ngot = "goals_achieved"'
    write(tmp_path / "evalsight.toml", f'[files."*.csv".columns]\nscore = ["share", "done"]\n[display.names]\n{names}')
    for run in range(runs):
        study = sheet(tmp_path, f"m{run}.csv", done=[1, 0], share=[1, 0.5], turns=[1, 5 + run], got=[2, 1 + run])
    row = episodes(study, model="m0").table.iloc[0]
    assert row[["sr", "ssr", "gvpe"]].tolist() == [0.5, 0.75, 2]


def test_success_is_an_ordinary_score(demo):
    played = episodes(demo, metric="spl").table.set_index("model")
    scored = accuracy(demo, benchmark=FOLDER).table.set_index("model").loc[played.index]
    assert played[["sr", "sr_low"]].to_numpy() == pytest.approx(scored[["accuracy", "low"]].to_numpy())
    assert ((played["spl"] <= played["sr"]) & (played["sr"] <= played["ssr"]) & (played["tir"] <= played["eir"])).all()
    assert independence(demo, benchmark=FOLDER).table["p"].notna().all()
    assert humans(demo, benchmark=FOLDER).table["r"].notna().all()
    assert episode_errors(demo).table.groupby("model")["share"].sum().tolist() == pytest.approx([1] * len(played))


def test_a_benchmark_with_no_episodes_says_what_it_needs(demo):
    with pytest.raises(EvalsightError, match="needs a score sheet"):
        episodes(demo, benchmark=next(iter(demo.benchmarks)))


def test_names_stay_text_in_the_graph():
    graph = state_graph([('a" image="x', "<b>&lt;", "end\\")], [], [], "#000000")
    assert all(label in graph for label in (r'label="a\" image=\"x"', 'label="<b>&amp;lt;"', r'label="end\\"'))


def test_runs_on_different_episodes_say_so_and_can_be_cut_to_those_shared(tmp_path):
    sheet(tmp_path, "m.csv", SR=[1, 0, 0, 0], SSR=[1, 0, 0, 0])
    study = sheet(tmp_path, "human.csv", SR=[1, 1], SSR=[1, 1])
    every, shared = episodes(study), episodes(study, shared=True)
    assert every.table["sr"].tolist() == [1, 0.25]
    assert "on the episodes that they played" in every.finding
    assert shared.table["sr"].tolist() == [1, 0.5]
    assert (shared.counts.items, shared.counts.scored) == (2, 4)
    assert not any("different episodes" in note for note in shared.notes)


def test_an_error_that_counts_as_a_failure_has_no_spl_either(tmp_path):
    write(with_machine(tmp_path) / "m.jsonl", [episode(1, DIRECT), episode(2, [], error="timeout")])
    study = open_study(tmp_path)
    assert episodes(study).table.loc[0, ["sr", "spl"]].tolist() == [1, 1]
    assert episodes(study, errors="wrong").table.loc[0, ["sr", "spl"]].tolist() == [0.5, 0.5]
    assert episode_budget(study, errors="wrong").table["sr"].max() == 0.5


def test_a_stray_value_does_not_turn_a_mapped_rate_into_percent(tmp_path):
    write(tmp_path / "evalsight.toml", '[files."*.csv".columns]\nscore = "done"\n[display.names]\nshare = "SSR"')
    study = sheet(tmp_path, done=[1, 0, 0, 0], share=[1, 0.5, 0, 7])
    assert episodes(study).table.loc[0, "ssr"] == 0.5


def test_shares_have_the_intervals_of_any_other_score(demo):
    ours = episodes(demo, benchmark=FOLDER, by="task_length").table
    usual = accuracy(demo, benchmark=FOLDER, by="task_length").table
    both = ours.merge(usual, on=["model", "group"])
    assert len(both) == 15
    assert both[["sr_low", "sr_high"]].to_numpy() == pytest.approx(both[["low", "high"]].to_numpy())


def test_stages_add_up_their_error_types(demo):
    result = episode_errors(demo, benchmark=FOLDER, model="Sim-Alder")
    stages = result.extras["stages"].frame.set_index("kind")["share"]
    assert stages.to_dict() == pytest.approx(result.table.groupby("stage")["share"].sum().to_dict())


@pytest.mark.parametrize(("name", "verdict", "expected"), [("1", "wrong", [0, 0, 0]), ("2", "right", [1, 1, 0.75])])
def test_a_review_carries_into_the_metrics_that_success_defines(tmp_path, name, verdict, expected):
    write(with_machine(tmp_path) / "m.jsonl", [episode(1, DIRECT), episode(2, ["Timed_wait()"] * 4)])
    study = open_study(tmp_path)
    query = "SELECT response FROM responses JOIN items USING (item) WHERE id = $id"
    reviewing.set_verdict(study, study.sql(query, id=name)["response"].item(), verdict)
    assert episodes(study).table.loc[0, ["sr", "ssr", "spl"]].tolist() == expected
    assert episode_budget(study).table["sr"].max() == expected[0]


def test_a_failure_with_a_blank_spl_counts_as_zero(tmp_path):
    study = sheet(tmp_path / "a", SR=[1, 1, 0, 0], SSR=1, SPL=[1, 0.5, None, None])
    assert episodes(study).table["spl"][0] == 1.5 / 4
    assert episode_budget(study).table["sr"].max() == 2 / 4
    # A success lacks it too, so the blanks are unknown, and filling only the failures would lower the mean.
    study = sheet(tmp_path / "b", SR=[1, 1, 0, 0], SSR=1, SPL=[1, None, 0, None])
    assert episodes(study).table["spl"][0] == 1 / 2


@pytest.mark.parametrize("analysis", [episodes, episode_errors, episode_budget])
def test_notes_are_only_about_the_episodes(demo, analysis):
    assert analysis(demo).notes == analysis(demo, benchmark=FOLDER).notes


@pytest.mark.parametrize("by", [None, "category"])
def test_the_budget_curve_ends_at_the_success_rate_with_its_interval(demo, by):
    curve = episode_budget(demo, by=by).table
    keys = ["model", *["group"] * bool(by)]
    last = curve[curve["budget"] == 5].merge(episodes(demo, by=by).table, on=keys, suffixes=("", "_all"))
    assert len(last) == len(curve) / 6
    assert last[["sr", "low", "high"]].to_numpy() == pytest.approx(last[["sr_all", "sr_low", "sr_high"]].to_numpy())
