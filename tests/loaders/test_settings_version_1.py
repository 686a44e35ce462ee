"""Every key of version 1. Users keep these files for years, so neither this text nor its meaning ever changes."""

from making import tally, write

from evalsight.loaders import open_study

SAVED = """
version = 1
simulated = true

[display]
names = { alder = "Alder 7B" }
order = ["alder"]
colours = { alder = "#0072B2" }

[files."runs/*.csv"]
model = "alder"
benchmark = "pets"
items = "items.csv"
pictures = ""
sheet = ""
scale = [1, 5]
values = { refused = 0 }

[files."runs/*.csv".columns]
id = "nr"
reply = "said"
score = ["stars"]
reference = ""
question = ""
category = ""
picture = ""
model = ""
condition = ""
benchmark = ""
options = ""
answer = ""
repeat = ""
rater = ""
judge = ""
metric = ""
cluster = ""
error = ""
tokens = ""

[files."runs/blur.csv"]
condition = "blur"

[files."runs/old.csv"]
skip = true

[files."wide.csv"]
benchmark = "pets"
columns = { models = ["birch", "cedar"] }

[files.unjudged]
benchmark = "pets"
rule = "yes-no"

[conditions.blur]
role = "control"
baseline = "base"
severity = 2
"""


def test_a_file_of_version_1_opens(tmp_path):
    write(tmp_path / "evalsight.toml", SAVED)
    write(tmp_path / "items.csv", "id,answer\n1,yes\n2,no\n")
    write(tmp_path / "runs/plain.csv", "nr,said,stars\n1,a,5\n2,b,3\n")
    write(tmp_path / "runs/blur.csv", "nr,said,stars\n1,a,2\n2,b,refused\n")
    write(tmp_path / "runs/old.csv", "nr,said,stars\n3,a,5\n")
    write(tmp_path / "wide.csv", "id,birch,cedar\n1,1,0\n2,1,0\n")
    write(tmp_path / "unjudged/elm.csv", "id,response\n1,Yes.\n2,Yes.\n")
    assert tally(tmp_path, keys=("model", "condition"), condition=["base", "blur"]) == {
        ("alder", "base"): (1.5, 2, 0),
        ("alder", "blur"): (0.25, 2, 0),
        ("birch", "base"): (2, 2, 0),
        ("cedar", "base"): (0, 2, 0),
        ("elm", "base"): (1, 2, 0),
    }
    study = open_study(tmp_path)
    assert [(run.role, run.baseline, run.severity) for run in study.runs if run.condition == "blur"] == [
        ("control", "base", 2)
    ]
    assert study.display.name("alder") == "Alder 7B"
