import numpy as np
import pytest
from making import write
from statsmodels.stats.inter_rater import cohens_kappa

from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import accuracy, judge_rules, judges, self_preference


def judged(folder, verdicts):
    """From {model: {judge: verdicts}}."""
    for model, by_judge in verdicts.items():
        rows = [
            {
                "id": f"q{i}",
                "occluded_response": "x",
                "occluded_correct": dict(zip(by_judge, map(bool, each), strict=True)),
            }
            for i, each in enumerate(zip(*by_judge.values(), strict=True))
        ]
        write(folder / f"{model}_judged_results.json", rows)
    return open_study(folder)


@pytest.fixture(scope="module")
def verdicts():
    """The judge ash accepts many wrong replies of its own model."""
    rng = np.random.default_rng(8)
    found = {}
    for model, skill in {"ash-2": 0.45, "beech": 0.55, "cork": 0.2}.items():
        right = rng.random(600) < skill
        favour = rng.random(600) < 0.4 * (model == "ash-2")
        found[model] = {"ash": (right ^ (rng.random(600) < 0.03)) | favour, "other": right}
    return found


@pytest.fixture(scope="module")
def study(verdicts, tmp_path_factory):
    return judged(tmp_path_factory.mktemp("judged"), verdicts)


def test_agreement_and_kappa_match_statsmodels(study, verdicts):
    table = judges(study).table
    assert len(table) == 3
    for row in table.itertuples():
        a, b = verdicts[row.model].values()
        expected = cohens_kappa(np.bincount(2 * a + b).reshape(2, 2))
        assert (row.agreement, row.only_a, row.kappa) == pytest.approx((np.mean(a == b), sum(a & ~b), expected.kappa))
        assert (row.low, row.high) == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.015)


def test_every_rule_is_scored_and_a_change_of_ranking_is_named(study, verdicts):
    result = judge_rules(study)
    a, b = verdicts["ash-2"].values()
    own = result.table[result.table["model"] == "ash-2"].set_index("judge")
    expected = {"any": a | b, "all": a & b, "ash": a, "other": b}
    assert own["accuracy"].to_dict() == pytest.approx({rule: each.mean() for rule, each in expected.items()})
    assert own["place"].to_dict() == {"any": 1, "all": 2, "ash": 1, "other": 2}
    assert "The ranking changes" in result.finding
    assert "No two models change places" in judge_rules(study, model=["beech", "cork"]).finding


def test_a_judge_that_favours_its_own_model_is_found(study, verdicts):
    lenient = {model: each["ash"].mean() - each["other"].mean() for model, each in verdicts.items()}
    (row,) = self_preference(study).table.itertuples()
    assert (row.judge, row.model) == ("ash", "ash-2")
    assert row.difference == pytest.approx(lenient["ash-2"] - (lenient["beech"] + lenient["cork"]) / 2)
    assert row.low > 0.1
    assert row.p < 1e-6


def test_a_judges_own_model_can_be_named(study):
    result = self_preference(study, model=["beech", "cork"], own={"other": "beech"})
    assert result.table["model"].tolist() == ["beech"]
    assert self_preference(study, model=["beech", "cork"]).table.empty
    with pytest.raises(EvalsightError, match="'beech'"):
        self_preference(study, own={"other": "nobody"})


def test_perfect_agreement_keeps_an_interval_and_one_verdict_has_no_kappa(tmp_path):
    mixed, accepted = [True, False] * 10, [True] * 20
    table = judges(judged(tmp_path, {"m": {"a": mixed, "b": mixed}, "n": {"a": accepted, "b": accepted}})).table
    assert table.loc[0, "kappa"] == 1
    assert 0.5 < table.loc[0, "low"] < 0.9
    assert table.loc[1, ["kappa", "low", "high"]].isna().all()


@pytest.mark.parametrize("analysis", [judges, judge_rules, self_preference])
def test_a_selection_with_no_rows_is_an_empty_table(demo, analysis):
    inferential = accuracy(demo, benchmark="simulated-occlusion", by="category", where={"type": "inferential"}).table
    nothing = {"type": "direct", "category": inferential["group"][0]}
    assert analysis(demo, benchmark="simulated-occlusion", where=nothing).table.empty
