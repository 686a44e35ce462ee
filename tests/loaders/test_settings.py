import io
import json

import pytest
from making import reports, results, tally, write
from PIL import Image

from evalsight.data.config import Columns, FileSettings, read_config, save_entries
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.queries import accuracy

GRADED = "nr,said,mark,area\n1,a,Good,x\n2,b,so-so,x\n3,c,bad,y\n4,d,?,y\n"
UNSCORED = [{"id": i, "response": reply} for i, reply in enumerate(["B", "The answer is (A)", "a dog", "pass", ""])]
ITEMS = [{"id": i, "answer": "B", "options": ["a cat", "a dog"], "category": "xy"[i % 2]} for i in range(5)]


def settings(folder, text):
    write(folder / "evalsight.toml", text)


def picture(path):
    Image.new("RGB", (2, 2)).save(out := io.BytesIO(), "PNG")
    return write(path, out.getvalue())


def pictures(*paths):
    rows = open_study(*paths).sql("SELECT id, variant, path FROM pictures JOIN items USING (item)")
    return {(row.id, row.variant): row.path for row in rows.itertuples()}


def test_columns_and_words_are_mapped(tmp_path):
    write(tmp_path / "m.csv", GRADED)
    assert "Files page" in reports(tmp_path)["m.csv"].message
    columns = Columns(id="nr", reply="said", score="mark", category="area")
    entry = FileSettings(columns=columns, values={"good": 1, "so-so": 0.5, "bad": 0})
    save_entries(tmp_path / "evalsight.toml", "files", {"*.csv": entry})
    assert tally(tmp_path, keys=["group"], by="category") == {"x": (1.5, 2, 0), "y": (0, 1, 1)}
    assert tally(tmp_path / "m.csv") == {"m": (1.5, 3, 1)}


@pytest.mark.parametrize(("scale", "total"), [("[1, 5]", 1.75), ("[5, 1]", 1.25)])
def test_a_scale_becomes_0_to_1(tmp_path, scale, total):
    write(tmp_path / "m.jsonl", results([1, 4, 5, 9]))
    settings(tmp_path, f'[files."m.jsonl"]\nscale = {scale}')
    assert tally(tmp_path) == {"m": (total, 3, 1)}


def test_a_mapped_column_that_is_missing_fails_with_the_choices(tmp_path):
    write(tmp_path / "m.csv", GRADED)
    settings(tmp_path, '[files."m.csv".columns]\nscore = "marks"')
    assert reports(tmp_path)["m.csv"].status == "failed"
    assert "'mark'" in reports(tmp_path)["m.csv"].message


def test_a_column_for_each_model(tmp_path):
    write(tmp_path / "wide.csv", "id,alder,birch\n1,1,0\n2,1,1\n3,0,\n")
    settings(tmp_path, '[files."wide.csv".columns]\nmodels = ["alder", "birch"]')
    assert tally(tmp_path) == {"alder": (2, 3, 0), "birch": (1, 2, 0)}


def test_names_roles_and_baselines(tmp_path):
    for name in ("r[1]", "r2", "old"):
        write(tmp_path / f"{name}.jsonl", results([True, False]))
    settings(
        tmp_path,
        """
        files."r[1].jsonl".condition = "sharp"
        files."*" = { model = "alder", benchmark = "pets", condition = "blur" }
        files."old.jsonl".skip = true
        conditions.sharp.role = "baseline"
        conditions.blur = { role = "control", severity = 2 }
        """,
    )
    study = open_study(tmp_path)
    expected = [("pets", "alder", "sharp", "baseline", None), ("pets", "alder", "blur", "control", "sharp")]
    assert [(run.benchmark, run.model, run.condition, run.role, run.baseline) for run in study.runs] == expected
    assert study.sql("SELECT baseline, severity FROM runs WHERE role = 'control'").values.tolist() == [["sharp", 2]]
    assert reports(tmp_path)["old.jsonl"].status == "skipped"


def test_one_name_never_mixes_the_models_of_a_file(tmp_path):
    write(tmp_path / "m.jsonl", results([1, 0], model=["a", "b"]))
    settings(tmp_path, 'files."m.jsonl".model = "one"')
    assert tally(tmp_path) == {"a": (1, 1, 0), "b": (0, 1, 0)}
    assert reports(tmp_path)["m.jsonl"].status == "warning"


def test_a_rule_scores_against_the_item_table_and_says_so(tmp_path):
    write(tmp_path / "m.jsonl", UNSCORED)
    write(tmp_path / "judged.jsonl", [row | {"correct": True} for row in UNSCORED])
    write(tmp_path / "items.json", ITEMS)
    assert tally(tmp_path)["m"] == (0, 0, 5)
    settings(tmp_path, 'files."*.jsonl".rule = "choice"')
    assert tally(tmp_path) == {"m": (2, 5, 0), "judged": (5, 5, 0)}
    assert tally(tmp_path, empty="exclude")["m"] == (2, 4, 1)
    assert any("choice letter rule" in note for note in accuracy(open_study(tmp_path), model="m").notes)
    report = reports(tmp_path)["m.jsonl"]
    assert (report.status, "no answer in 1" in report.message, "unscored" in report.message) == ("loaded", True, False)


def test_a_rule_follows_a_corrected_item_table(tmp_path):
    write(tmp_path / "m.jsonl", UNSCORED)
    settings(tmp_path, 'files."m.jsonl".rule = "choice"')
    for answer, right in (("B", 2), ("A", 1)):
        write(tmp_path / "items.json", [item | {"answer": answer} for item in ITEMS])
        assert tally(tmp_path) == {"m": (right, 5, 0)}


def test_a_rule_without_references_leaves_the_run_unscored(tmp_path):
    write(tmp_path / "m.jsonl", UNSCORED)
    settings(tmp_path, 'files."m.jsonl".rule = "exact"')
    assert tally(tmp_path) == {"m": (0, 0, 5)}
    assert "attach an item table" in reports(tmp_path)["m.jsonl"].message


@pytest.mark.parametrize(("references", "expected"), [([0, 1], (2, 2, 0)), ([1, 2], (0, 0, 2))])
def test_numbered_choices_are_scored_only_if_they_start_at_0(tmp_path, references, expected):
    write(tmp_path / "m.jsonl", [{"id": i, "response": "AB"[i], "answer": references[i]} for i in range(2)])
    settings(tmp_path, 'files."m.jsonl".rule = "choice"')
    assert tally(tmp_path) == {"m": expected}


@pytest.mark.parametrize(
    ("options", "replies"), [("3210", "DCBA"), ("3210", "0123"), ("wxyz", "0123"), ("wxyz", "ABCD")]
)
def test_digits_are_an_options_text_before_they_are_its_number(tmp_path, options, replies):
    rows = [{"id": i, "options": list(options), "answer": i, "response": replies[i]} for i in range(4)]
    write(tmp_path / "m.jsonl", rows)
    settings(tmp_path, 'files."m.jsonl".rule = "choice"')
    assert tally(tmp_path) == {"m": (4, 4, 0)}


def test_the_attached_item_table_wins_over_a_nearer_one(tmp_path):
    write(tmp_path / "runs/m.jsonl", [row | {"correct": True} for row in UNSCORED])
    write(tmp_path / "runs/near.json", ITEMS)
    write(tmp_path / "far/items.json", [item | {"category": "far"} for item in ITEMS])
    settings(tmp_path, 'files."runs/m.jsonl".items = "far/items.json"')
    assert tally(tmp_path, keys=["group"], by="category") == {"far": (5, 5, 0)}


def test_each_condition_gets_the_pictures_of_its_folder(tmp_path):
    for name in ("a", "b"):
        write(tmp_path / f"{name}.jsonl", results([1], image="/elsewhere/1.jpg"))
    sharp, blurred = picture(tmp_path / "sharp/1.png"), picture(tmp_path / "blurred/1.png")
    settings(
        tmp_path, 'files."a.jsonl".pictures = "sharp"\nfiles."b.jsonl" = { condition = "blur", pictures = "blurred" }'
    )
    assert pictures(tmp_path) == {("q0", "picture"): str(sharp), ("q0", "blur"): str(blurred)}


@pytest.mark.parametrize("way", ["..", "absolute", "link"])
def test_settings_reach_nothing_outside_the_folders_given(tmp_path, way):
    write(tmp_path / "given/m.jsonl", results([1]))
    write(tmp_path / "private/items.json", [{"id": "q0", "question": "secret"}])
    picture(tmp_path / "private/q0.png")
    place = {"..": "../private", "absolute": (tmp_path / "private").as_posix(), "link": ".hidden"}[way]
    (tmp_path / "given/.hidden").symlink_to(tmp_path / "private")
    settings(tmp_path / "given", f'files."m.jsonl" = {{ items = "{place}/items.json", pictures = "{place}" }}')
    study = open_study(tmp_path / "given")
    assert study.sql("SELECT question FROM questions")["question"].isna().all()
    assert pictures(tmp_path / "given") == {}
    assert reports(tmp_path / "given")["evalsight.toml"].message.count("under the folders given") == 2


def test_settings_in_a_subfolder_speak_only_of_it(tmp_path):
    write(tmp_path / "mine.jsonl", results([1]))
    write(tmp_path / "theirs/m.jsonl", results([0]))
    settings(tmp_path / "theirs", 'files."*".model = "theirs"\nfiles."../mine.jsonl".skip = true')
    assert tally(tmp_path) == {"mine": (1, 1, 0), "theirs": (0, 1, 0)}
    assert "matches no file" in reports(tmp_path)["evalsight.toml"].message


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('[file."a.csv"]', "Did you mean 'files'"),
        ('[files."a.csv".colums]', "'colums' in [files.\"a.csv\"]. Did you mean 'columns'"),
        ('files.a.columns.scor = "x"', "Did you mean 'score'"),
        ('files.a.rule = "yes_no"', "Did you mean 'yes-no'"),
        ('conditions.a.role = "xyz"', "upper bound"),
        ("files.a.scale = [1, 1]", "two different numbers"),
        ("files.a.values.good = 5", "from 0 to 1"),
        ("files.a.model = 5", "files.a.model: Expected `str`"),
        ("version = 2\nnew = 1", "Upgrade"),
        ("files.a.model = gpt", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, advice):
    settings(tmp_path, text)
    with pytest.raises(EvalsightError) as error:
        open_study(tmp_path)
    assert advice in str(error.value)


@pytest.mark.parametrize(
    "form",
    [
        '[files."a.csv"]\nmodel = "m" # mine\n',
        'files."a.csv".model = "m" # mine\n',
        '[files]\n"a.csv" = { model = "m" } # mine\n',
    ],
)
def test_saving_keeps_comments_and_other_entries(tmp_path, form):
    path = write(tmp_path / "evalsight.toml", form + '\n[display]\norder = ["m"]\n')
    entries = {
        "a.csv": FileSettings(model="m", scale=(1, 5), columns=Columns(id="n")),
        "b": FileSettings(values={"x": 1}),
    }
    save_entries(path, "files", entries)
    assert (read_config(path).files, read_config(path).display.order) == (entries, ["m"])
    assert "# mine" in path.read_text()
    save_entries(path, "files", {"a.csv": FileSettings()})
    assert list(read_config(path).files) == ["b"]


def test_a_document_in_mid_write_keeps_its_rows(tmp_path):
    whole = json.dumps(results([1, 1, 0]))
    write(tmp_path / "m.json", results([1, 0]))
    open_study(tmp_path)
    for size in (0, 20, 50, 90):
        write(tmp_path / "m.json", whole[:size])
        assert tally(tmp_path) == {"m": (1, 2, 0)}
        assert reports(tmp_path)["m.json"].status == "warning"
    write(tmp_path / "m.json", whole)
    assert tally(tmp_path) == {"m": (2, 3, 0)}
    write(tmp_path / "m.json", whole.replace(",", ";"))
    assert reports(tmp_path)["m.json"].status == "failed"
