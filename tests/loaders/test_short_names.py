from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import results, tally, write

from evalsight.data.display import Display
from evalsight.loaders import open_study
from evalsight.loaders.assembly.short_names import short_names

CACHED = "/hub/models--lab--sim-7b/snapshots/0123456789abcdef0123456789abcdef01234567"


def shown(*models):
    names = short_names([SimpleNamespace(model=model, benchmark="b", human=False) for model in models])
    return [names.get(model, model) for model in models]


@pytest.mark.parametrize(
    ("models", "names"),
    [
        (["lab/sim-7b", r"C:\my models\tiny"], ["sim-7b", "tiny"]),
        (["lab/sim-7b", CACHED], ["sim-7b", "sim-7b@0123456"]),
        (["/x/a/sim", "/x/b/sim", "/x/run-7/checkpoint-500"], ["a/sim", "b/sim", "run-7/checkpoint-500"]),
        (["output_alder", "output_birch"], ["alder", "birch"]),
        (["Sim-Alder", "Sim-Birch", "ViT-B/32", "ours w/o vision"],) * 2,
    ],
)
def test_short_names(models, names):
    assert shown(*models) == names


@given(
    st.lists(
        st.lists(st.sampled_from(["sim", "/", "output_", "final", " (2)", CACHED]), min_size=1).map("".join),
        unique=True,
    )
)
def test_no_two_models_are_shown_alike(models):
    assert len(set(shown(*models))) == len(models)


def test_the_users_names_come_first_and_options_keep_those_of_the_files(tmp_path):
    for name in ("output_alder", "output_birch"):
        write(tmp_path / f"{name}.jsonl", results([True]))
    assert list(tally(tmp_path, model="output_alder")) == ["output_alder"]
    study = open_study(tmp_path)
    study.restyle(Display(names={"output_birch": "Ours"}))
    assert [study.label(run) for run in study.runs] == ["alder", "Ours"]
