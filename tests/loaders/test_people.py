import pytest
from making import reports, tally, write

from evalsight.loaders import open_study

HEADER = "subj,session,trial,rt,object_response,category,condition,imagename\n"


def answer(rater, image, *verdicts, **more):
    known = {"id": f"{rater}_{image}", "image_id": image, "prolific_pid": rater, "is_physical": True, "response": "cup"}
    return known | {"correct": dict(zip("ab", verdicts, strict=True)), "consensus_correct": all(verdicts)} | more


def shown(rater, image, second):
    return {"prolific_pid": rater, "image_id": image, "timestamp": f"2026-04-20T10:00:{second:02}Z"}


@pytest.fixture
def survey(tmp_path):
    judged = [answer("secret-a", 1, True, False, response_time_ms=1500), answer("secret-a", "2", False, False)]
    judged += [answer("secret-b", 1.0, None, None)]
    write(tmp_path / "data/eval_results_human/human_prolific_judged_results.json", judged)
    unjudged = [{key: value for key, value in row.items() if "correct" not in key} for row in judged]
    write(tmp_path / "data/eval_results_human/human_prolific_results.json", unjudged)
    export = [shown("secret-a", "1", 30), shown("secret-a", "dropped", 20), shown("secret-a", 2, 10)]
    write(tmp_path / "data/occlusion_prolific_human_baseline.json", export)
    return tmp_path


def test_verdicts_come_from_the_judges_and_count_once(survey):
    assert tally(survey) == {"humans": (1, 2, 1)}
    assert tally(survey, judge="all") == {"humans": (0, 2, 1)}


def test_order_is_numbered_on_the_raw_export(survey):
    query = "SELECT id, name, value FROM measures JOIN responses USING (response) JOIN items USING (item) ORDER BY ALL"
    assert open_study(survey).sql(query).to_numpy().tolist() == [
        ["1", "order", 3],
        ["1", "seconds", 1.5],
        ["2", "order", 1],
    ]


def test_no_table_holds_a_raters_id(survey):
    write(
        survey / "more/people.csv",
        "id,item_id,participant,correct\n" + "".join(f"secret-{r}_{i},{i},secret-{r},1\n" for r in "cd" for i in "xy"),
    )
    study = open_study(survey)
    tables = study.sql("SELECT table_name FROM information_schema.tables")["table_name"]
    assert "secret" not in "".join(
        [repr(study.catalog), *(study.sql(f"FROM {name}").to_csv() for name in tables)]
    ).replace(str(survey), "")


def test_a_consensus_alone_is_no_verdict(tmp_path):
    write(tmp_path / "human_prolific_judged_results.json", [answer("a", 1, True, True) | {"correct": None}])
    assert tally(tmp_path) == {"humans": (0, 0, 1)}
    assert "consensus" in reports(tmp_path)["human_prolific_judged_results.json"].message


def trials(observer, *rows, session=1):
    lines = (
        f"{observer},{session},{i},0.5,{said},{truth},{level},{i:04}_abc_s01_{level}_{truth}_00_{name}.png\n"
        for i, (said, truth, level, name) in enumerate(rows, 1)
    )
    return HEADER + "".join(lines)


def test_trials_pool_people_and_keep_experiments_apart(tmp_path):
    seen = [("cat", "cat", 0, "cat1"), ("na", "dog", 0, "dog1")]
    for experiment, observer in (
        ("line-experiment", "subject-01"),
        ("line-experiment", "subject-02"),
        ("blob", "net_1"),
    ):
        write(tmp_path / f"raw-data/{experiment}_{observer}_session_1.csv", trials(observer, *seen))
    write(tmp_path / "stimuli/lines/cat/cat1.png", b"")
    assert tally(tmp_path, keys=("benchmark", "model", "condition")) == {
        ("line-experiment", "humans", "base"): (2, 4, 0),
        ("blob", "net_1", "base"): (1, 2, 0),
    }
    assert {name: each.pictured for name, each in open_study(tmp_path).benchmarks.items()} == {
        "line-experiment": 1,
        "blob": 0,
    }


def test_levels_are_conditions_and_sessions_are_one_run(tmp_path):
    write(
        tmp_path / "noise_net_session_1.csv",
        trials("net", ("cat", "cat", "0.00", "n01_7"), ("cat", "cat", "0.10", "n02_7")),
    )
    again = [("cat", "dog", "0.1", "n03_7")] * 2
    write(tmp_path / "noise_net_session_2.csv", trials("net", ("cat", "cat", "0", "n04_7"), *again, session=2))
    assert tally(tmp_path, keys=("condition",)) == {"0": (2, 2, 0), "0.1": (1, 3, 0)}
    study = open_study(tmp_path)
    assert [(run.severity, run.baseline) for run in study.runs] == [(0, None), (0.1, "0")]
    assert study.benchmarks["noise"].items == 4


def test_summed_responses_are_the_default(tmp_path):
    write(
        tmp_path / "noise_net.csv",
        HEADER.replace("\n", ",object_response_sums\n") + "net,1,1,NaN,dog,cat,0,a.png,cat\n",
    )
    assert tally(tmp_path) == {"net": (1, 1, 0)}
    assert tally(tmp_path, metric="object_response") == {"net": (0, 1, 0)}


def test_a_blank_response_column_is_not_scored_as_all_wrong(tmp_path):
    write(tmp_path / "edge_net.csv", trials("net", ("", "cat", 0, "cat1")))
    assert tally(tmp_path) == {"net": (0, 0, 1)}
    assert "blank object_response" in reports(tmp_path)["edge_net.csv"].message
