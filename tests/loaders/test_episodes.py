import gzip
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import reports, results, tally, write
from toasters import COIL, DIRECT, DRAWER, LEVER, MACHINE, episode, with_machine, workbook

from evalsight.data.machines import Machine, goals_reached
from evalsight.loaders import open_study
from evalsight.loaders.readers.vgebench.columns import kind_of
from evalsight.queries import episode_errors, episodes

WANDERING = [
    "Press(coord=[10, 10], params=[0])",  # on nothing
    f"Pull({DRAWER}, params=[4])",  # the wrong component
    f"Push({DRAWER}, params=[4])",
    f"Pull({DRAWER}, params=[4])",  # again
    f"Press({DRAWER}, params=[0])",  # the wrong action
    f"Push({DRAWER}, params=[4])",  # again
    f"Grasp({COIL}, params=[0])",  # dangerous
    "Timed_wait()",
    "Switch_view(params=[top])",
    "Switch_view(params=[left])",
    f"Push({LEVER}, params=[0])",  # the wrong parameter
    f"Push({LEVER}, params=[1])",
    "Timed_wait()",
]


def only_row(folder, **options):
    (row,) = episodes(open_study(folder), **options).table.to_dict("records")
    return row


@pytest.mark.parametrize("name", ["result_m.jsonl", "result_m.json", "result_m.xlsx"])
def test_a_wandering_episode_scores_as_counted_by_hand(tmp_path, name):
    rows = [episode(1, WANDERING, ["Hot", "Popped"])]
    (workbook if name.endswith("xlsx") else write)(with_machine(tmp_path) / "results" / name, rows)
    expected = {"sr": 1, "ssr": 1, "spl": 3 / 13, "state_f1": 2 * 3 / (5 + 3), "eir": 8 / 9, "tir": 5 / 9}
    expected |= {"vsps": 1, "gvpe": 1, "eer": 4 / 11, "psr": 1 / 2}
    row = only_row(tmp_path)
    assert row["model"] == "m"
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    errors = episode_errors(open_study(tmp_path)).table
    assert errors["steps"].tolist() == [1, 3, 1, 1, 1, 1, 0]
    assert {file.status for name, file in reports(tmp_path).items() if name != "(pictures)"} == {"loaded"}


def test_goals_count_only_in_order_and_vsps_only_up_to_the_last_one_reached(tmp_path):
    calls = [*DIRECT, "Switch_view(params=[top])", "Switch_view(params=[back])"]
    rows = [episode("a", calls, ["Hot", "Open"]), episode("b", DIRECT, ["Open", "Hot"])]
    write(with_machine(tmp_path) / "m.jsonl", rows)
    row = only_row(tmp_path)
    assert [row[name] for name in ("sr", "ssr", "spl", "vsps", "gvpe")] == [0, 0.25, 0, 1, 4]


def test_a_score_sheet_joins_its_run_and_its_scores_stand(tmp_path):
    workbook(with_machine(tmp_path) / "results/result_m.xlsx", [episode(i, DIRECT) for i in (1, 2, 3)])
    sheet = "ID;SR;SSR (%);State-F1\n2;0;50;0,5\n1;1;100;1\nAverage;0,5;75;0,75\n"
    write(tmp_path / "results/evaluation_scores/result_m_scores.csv", sheet)
    row = only_row(tmp_path)
    assert [row[name] for name in ("n", "unscored", "sr", "ssr", "state_f1", "eir")] == [2, 1, 0.5, 0.75, 0.75, 1]
    message = reports(tmp_path)["results/result_m.xlsx"].message
    assert "Given by the file: SR, SSR and State-F1." in message
    assert "1 episode (2) whose own verdict" in message


def test_a_stray_value_does_not_turn_a_column_into_percent(tmp_path):
    write(tmp_path / "m.csv", "id,SR,SSR,SPL\n1,1,1,0.5\n2,1,1,0.25\n3,1,1,1.5\n")
    assert only_row(tmp_path)["spl"] == 0.375
    assert reports(tmp_path)["m.csv"].status == "warning"


def test_cut_and_broken_off_episodes_are_unscored_not_failed(tmp_path):
    cut = episode(2, DIRECT)
    rows = [episode(1, DIRECT), cut | {"steps": str(cut["steps"])[:70]}, episode(3, DIRECT[:1], error="timeout")]
    workbook(with_machine(tmp_path) / "m.xlsx", rows)
    assert tally(tmp_path) == {"m": (1, 1, 2)}
    assert "32,767" in reports(tmp_path)["m.xlsx"].message


def test_without_a_machine_recorded_states_still_give_success(tmp_path):
    step = {"action": "push", "coord": [150, 150], "params": ["1"], "state_before": "Cold", "state_after": "Hot"}
    write(tmp_path / "m.jsonl", [episode(1, []) | {"steps": [step]}, episode(2, DIRECT)])
    row = only_row(tmp_path)
    assert (row["sr"], row["n"], row["unscored"]) == (1, 1, 1)
    assert row["spl"] != row["spl"]
    assert "no state machine" in reports(tmp_path)["m.jsonl"].message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("navigation.csv", "episode_id,success,spl\n1,1,0.5\n"),
        ("speakers.csv", "id,success,eer\n1,1,0.1\n"),
        ("table.csv", "model,SR,SSR,SPL\nm,10,20,5\n"),
        ("phone.jsonl", [{"id": 1, "goal": "call", "device": "phone", "steps": [{"action": "tap"}], "success": 1}]),
        ("maths.jsonl", results([1], steps=3, goals="two")),
        ("broken.xlsx", "not a workbook"),
    ],
)
def test_files_that_only_look_similar_are_left_to_other_readers(tmp_path, name, content):
    assert kind_of(write(tmp_path / name, content)) is None


def test_machines_are_neither_runs_nor_failures(tmp_path):
    generic = {"name": "Lamp", "initial_state": "A", "states": {"A": {"on": {"key": [{"next_state": "A"}]}}}}
    write(with_machine(tmp_path) / "state_machine.json", {"Lamp": generic})
    write(tmp_path / "cut.json", '[{"id": 1, "goals": ["Hot"], "initial_state": "Cold", "steps": [')
    assert not open_study(tmp_path).runs
    assert [file.status for file in reports(tmp_path).values()] == ["failed", "loaded", "skipped"]


def test_a_box_includes_its_edges():
    machine = Machine(MACHINE)
    assert [machine.component_at("left", (x, 200)) for x in (99, 100, 200, 201)] == [None, "lever", "lever", None]


@given(
    st.lists(st.tuples(st.sampled_from("ABCD"), st.sampled_from("ABCD"), st.sampled_from("xy")), max_size=9),
    st.lists(st.sampled_from("BCD"), min_size=1, max_size=2, unique=True),
)
def test_the_plan_is_the_best_of_all_routes(edges, goals):
    states = {state: {"on": {}} for state in "ABCD"}
    for number, (start, end, view) in enumerate(edges):
        box = {"coordinate": [0, 0, 1, 1, 9, 9], "view": view}
        states[start]["on"][f"key{number}"] = [{"next_state": end, "bbox": [box]}]
    routes, done = [[("", "A", "x")]], []
    for _ in range(6):
        routes = [[*route, edge] for route in routes for edge in set(edges) if edge[0] == route[-1][1]]
        if done := [route for route in routes if goals_reached(goals, 0, [edge[1] for edge in route]) == len(goals)]:
            break
    plan = Machine({"initial_state": "A", "states": states}).plan("A", "x", tuple(goals))
    assert (plan is None) == (not done)
    if plan:
        switches = min(sum(a[2] != b[2] for a, b in itertools.pairwise(route)) for route in done)
        assert plan.steps == len(done[0]) - 1 + switches
        assert plan.state_sets == {frozenset(edge[1] for edge in route) for route in done}


def test_a_column_that_counts_steps_is_not_taken_for_them(tmp_path):
    row = episode(1, DIRECT)
    workbook(with_machine(tmp_path) / "m.xlsx", [row | {"steps": 2, "History": row["steps"], "errors": "none seen"}])
    assert only_row(tmp_path)["spl"] == 1


def test_a_sheet_of_sr_and_spl_is_one_of_episodes(tmp_path):
    write(tmp_path / "m.csv", "id,SR,SPL\n1,100,50\n2,0,0\n")
    assert [only_row(tmp_path)[name] for name in ("sr", "spl")] == [0.5, 0.25]


@pytest.mark.parametrize(
    "wording",
    [
        "**Thinking**: the lever (on the left)\n**Action**: {}",
        "thinking: my last action: Grasp(coord=[1, 1]) failed\naction: {}\nThat action: is it (right)?",
        "<think>Not Grasp(coord=[1, 1]).</think><action>{}</action>",
        "Not Grasp(coord=[1, 1]), but {} (I hope)",
    ],
)
def test_the_call_is_found_however_the_reply_is_marked_up(tmp_path, wording):
    steps = [{"raw_output": wording.format(call)} for call in DIRECT]
    write(with_machine(tmp_path) / "m.jsonl", [episode(1, []) | {"steps": steps}])
    assert only_row(tmp_path)["spl"] == 1


def test_a_step_that_the_file_calls_rejected_changes_nothing(tmp_path):
    steps = [{"action": DIRECT[0]}, {"action": DIRECT[1], "outcome": "rejected"}]
    write(with_machine(tmp_path) / "m.jsonl", [episode(1, []) | {"steps": steps}])
    assert only_row(tmp_path)["sr"] == 0


def test_steps_under_other_headers_are_read_through_the_mapping(tmp_path):
    ours = {"id": "no", "steps": "log", "goals": "wanted", "device": "unit", "score": "done"}
    rows = [episode(1, DIRECT, score=1), episode(2, ["Timed_wait()", *DIRECT], score=1), episode(3, [], score=0)]
    workbook(with_machine(tmp_path) / "m.xlsx", [{ours.get(key, key): row[key] for key in row} for row in rows])
    mapping = "".join(f'{role} = "{name}"\n' for role, name in ours.items())
    write(tmp_path / "evalsight.toml", f'[files."m.xlsx".columns]\n{mapping}')
    assert (only_row(tmp_path)["sr"], only_row(tmp_path)["spl"]) == pytest.approx((2 / 3, (1 + 2 / 3) / 3))
    assert "Given by the file: SR." in reports(tmp_path)["m.xlsx"].message
    write(tmp_path / "evalsight.toml", '[files."m.xlsx".columns]\nsteps = "trail"')
    assert "no column 'trail'" in reports(tmp_path)["m.xlsx"].message


def test_running_out_of_steps_is_a_failure_and_not_an_error(tmp_path):
    rows = [episode(1, DIRECT), episode(2, ["Timed_wait()"], error="Max steps reached"), episode(3, [], error="429")]
    write(with_machine(tmp_path) / "m.jsonl", rows)
    assert tally(tmp_path) == {"m": (1, 2, 1)}


def test_a_typed_cell_does_not_cost_a_sheet_its_column(tmp_path):
    write(tmp_path / "m.csv", "id,SR,SSR,VSPS\n1,1,1,1.5\n2,1,1,1.50\n3,1,1,3\n4,0,0,no goal\n")
    assert only_row(tmp_path)["vsps"] == 2
    assert "1 cell with no number" in reports(tmp_path)["m.csv"].message


def test_goals_that_are_not_goals_do_not_pass_for_failures_or_successes(tmp_path):
    rows = [episode(1, DIRECT, ["Make toast"]), episode(2, [], ["Cold", "Hot"], category="toaster"), episode(3, [])]
    write(with_machine(tmp_path) / "m.jsonl", rows)
    assert tally(tmp_path) == {"m": (0, 2, 1)}
    assert only_row(tmp_path)["ssr"] == 0
    assert open_study(tmp_path).facets(tmp_path.name)["category"].values == ("Toaster",)


def test_episodes_that_are_numbered_within_their_device(tmp_path):
    rows = "".join(f"{number},fan,{device},{int(device == 'a')},1,0\n" for device in "ab" for number in range(4))
    write(tmp_path / "result_m.csv.gz", gzip.compress(f"id,category,device,SR,SSR,SPL\n{rows}".encode()))
    assert tally(tmp_path) == {"m": (4, 8, 0)}


@pytest.mark.parametrize(
    ("name", "values", "total"),
    [("SPL (%)", {1: 1, 2: 0.8, 3: 60}, 0.618), ("SPL", {1: 0, 2: 0.5, "mean": 25, "total": 50}, 0.5)],
)
def test_percent_goes_by_the_name_and_not_by_summary_rows(tmp_path, name, values, total):
    write(tmp_path / "m.csv", f"id,SR,SSR,{name}\n" + "".join(f"{key},1,1,{value}\n" for key, value in values.items()))
    assert tally(tmp_path, metric="spl")["m"][0] == pytest.approx(total)
