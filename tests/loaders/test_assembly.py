from making import reports, results, tally, write
from PIL import Image

from evalsight.loaders import open_study
from evalsight.queries import accuracy

SIX = [True, False, True, True, False, False]


def items(topic="cats", **more):
    return [
        {"id": f"q{i}", "question": f"{topic} {topic}{i}?", "subject": "ab"[i % 2], "image": f"images/{i}.png"} | more
        for i in range(6)
    ]


def picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (4, 4)).save(path)


def test_an_item_table_joins_by_id_and_summaries_and_copies_add_nothing(tmp_path):
    write(tmp_path / "data/test.jsonl", items()[::-1])
    write(tmp_path / "data/mini.jsonl", items()[:3])
    write(tmp_path / "out/m.jsonl", results(SIX))
    write(tmp_path / "out/m_scores.json", {"a": {"correct": 2, "total": 3}, "b": {"correct": 1, "total": 3}})
    write(tmp_path / "out/summary.csv", "model,accuracy\nm,0.5\n")
    assert tally(tmp_path, keys=["model", "group"], by="subject") == {("m", "a"): (2, 3, 0), ("m", "b"): (1, 3, 0)}


def test_equal_ids_alone_never_merge_benchmarks(tmp_path):
    write(tmp_path / "one/items.jsonl", items())
    for folder in ("one", "two"):
        write(tmp_path / folder / "m.jsonl", results(SIX))
    study = open_study(tmp_path / "one", tmp_path / "two")
    assert list(study.benchmarks) == ["one", "two"]
    assert (list(study.facets("one")), list(study.facets("two"))) == (["subject"], [])


def test_runs_join_their_nearest_table_and_its_pictures(tmp_path):
    for folder, topic in (("one", "cats"), ("two", "sums")):
        write(tmp_path / folder / "data/items.jsonl", items(topic))
        write(tmp_path / folder / "out/m.jsonl", results(SIX))
    picture(tmp_path / "one/images/0.png")
    assert {each.name: each.pictured for each in open_study(tmp_path).benchmarks.values()} == {"one": 1, "two": 0}


def test_the_same_questions_in_two_folders_are_one_benchmark(tmp_path):
    for folder in ("a", "b"):
        write(tmp_path / folder / "out.jsonl", results(SIX, question=[row["question"] for row in items()]))
    study = open_study(tmp_path / "a", tmp_path / "b")
    assert len(study.benchmarks) == 1
    assert [run.model for run in study.runs] == ["a/out", "b/out"]


def test_runs_are_named_by_file_unless_it_holds_several_models(tmp_path):
    write(tmp_path / "plain.jsonl", results(SIX, model="m"))
    write(tmp_path / "cot.jsonl", results(SIX, model="m"))
    write(tmp_path / "both.jsonl", results(SIX, model="x") + results([True] * 6, model="y"))
    assert tally(tmp_path) == {"plain": (3, 6, 0), "cot": (3, 6, 0), "x": (3, 6, 0), "y": (6, 6, 0)}


def test_a_facet_is_short_repeated_and_the_same_in_every_run(tmp_path):
    shared = {"level": [1, 1, 2, 2, 3, 3], "skills": [["x", "y"], ["x"]] * 3, "essay": "long " * 50}
    write(tmp_path / "a.jsonl", results(SIX, **shared, choice=list("AABBAA")))
    write(tmp_path / "b.jsonl", results(SIX, **shared, choice=list("BBBBAA")))
    facets = open_study(tmp_path).facets(tmp_path.name)
    assert {name: (each.numeric, each.multiple) for name, each in facets.items()} == {
        "level": (True, False),
        "skills": (False, True),
    }


def test_revised_labels_follow_most_files_and_the_others_are_named(tmp_path):
    for name, last in (("a", "old"), ("b", "new"), ("c", "new")):
        write(tmp_path / f"{name}.jsonl", results(SIX, category=["x"] * 5 + [last]))
    assert open_study(tmp_path).facets(tmp_path.name)["category"].values == ("new", "x")
    assert [each.status for each in reports(tmp_path).values()] == ["warning", "loaded", "loaded"]


def test_a_resumed_row_counts_once_but_ids_that_restart_are_other_items(tmp_path):
    resumed = write(tmp_path / "a/m.jsonl", results(SIX) + results([False]))
    assert tally(resumed) == {"m": (2, 6, 0)}
    assert reports(resumed)["m.jsonl"].status == "warning"
    assert tally(write(tmp_path / "b/m.jsonl", results(SIX, split="dev") + results(SIX, split="test"))) == {
        "m": (6, 12, 0)
    }


def test_ids_are_text(tmp_path):
    write(tmp_path / "items.csv", "id,category\n7,plain\n007,padded\n")
    write(tmp_path / "m.jsonl", [{"id": 7.0, "correct": 1}, {"id": "007", "correct": 0}])
    assert tally(tmp_path, keys=["group"], by="category") == {"plain": (1, 1, 0), "padded": (0, 1, 0)}


def test_items_that_share_a_picture_widen_the_interval(tmp_path):
    verdicts = [True] * 20 + [False] * 20
    alone = write(tmp_path / "a/m.jsonl", results(verdicts))
    shared = write(tmp_path / "b/m.jsonl", results(verdicts, image=[f"{i // 4}.png" for i in range(40)]))
    low_alone, low_shared = (accuracy(open_study(path)).table["low"][0] for path in (alone, shared))
    assert low_shared < low_alone - 0.1


def test_no_picture_outside_the_given_folders_is_used(tmp_path):
    picture(tmp_path / "private/secret.png")
    picture(tmp_path / "study/own.png")
    (tmp_path / "study/link.png").symlink_to(tmp_path / "private/secret.png")
    names = ["../private/secret.png", str(tmp_path / "private/secret.png"), "link.png", "/another/machine/own.png"]
    write(tmp_path / "study/m.jsonl", results(SIX[:4], image=names))
    paths = open_study(tmp_path / "study").sql("SELECT path FROM pictures")["path"].tolist()
    assert paths == [str(tmp_path / "study/own.png")]


def test_each_file_has_one_vote_on_a_facet_whatever_its_repeats(tmp_path):
    write(tmp_path / "a.jsonl", [row for n in range(3) for row in results([True], category="old", repeat=n)])
    for name in "bc":
        write(tmp_path / f"{name}.jsonl", results([True], category="new"))
    study = open_study(tmp_path)
    assert [facet.values for facet in study.catalog.facets] == [("new",)]
    assert "this one has 'old' where 'new' is used" in reports(tmp_path)["a.jsonl"].message


def test_the_catalog_says_what_menus_ask(tmp_path):
    calls = [{"name": "zoom", "arguments": {"by": 2}}]
    write(tmp_path / "a.jsonl", results([True] * 3, reference=["Yes.", " no", "7"], tool_calls=[[], calls, []]))
    write(tmp_path / "b.jsonl", results([True] * 3))
    catalog = open_study(tmp_path).catalog
    assert [run.has_tool_calls for run in catalog.runs] == [True, False]
    assert catalog.benchmarks[0].yes_no


def test_a_run_is_not_renamed_to_another_runs_name(tmp_path):
    write(tmp_path / "a/x.jsonl", results([True, True]))
    write(tmp_path / "b/x.jsonl", results([False, False]))
    write(tmp_path / "c.jsonl", results([True, False], model="a/x") + results([True, False], model="y"))
    assert sorted(tally(tmp_path).values()) == [(0, 2, 0), (1, 2, 0), (1, 2, 0), (2, 2, 0)]


def test_only_benchmarks_under_settings_that_say_so_are_simulated(tmp_path):
    for name in ("invented", "real"):
        write(tmp_path / name / "m.jsonl", results([True]))
    paths = tmp_path / "invented", tmp_path / "real"
    assert not open_study(*paths).simulated()
    write(tmp_path / "invented/evalsight.toml", "simulated = true\n")
    study = open_study(*paths)
    assert (study.simulated("invented"), study.simulated("real"), study.simulated()) == (True, False, True)


def test_tags_stay_a_facet_where_runs_disagree_on_a_few(tmp_path):
    skills, choices = [["count", "read"], ["count"]] * 10, ["A", "B"] * 10
    write(tmp_path / "a.jsonl", results([True] * 20, skills=skills, pick=choices))
    write(tmp_path / "b.jsonl", results([True] * 20, skills=[["read"], *skills[1:]], pick=["B", *choices[1:]]))
    assert [facet.name for facet in open_study(tmp_path).catalog.facets] == ["skills"]
    assert "Files disagree on 'skills' for 1 item" in reports(tmp_path)["b.jsonl"].message
