import io
import shutil
import stat
import zipfile

import pytest
from making import results, write

from evalsight.dashboard.live import LiveStudy
from evalsight.data.display import Display
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study, uploads
from evalsight.queries import accuracy
from evalsight.queries.reviews import reviewing

RUN = b'{"id": 1, "correct": true}\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("EVALSIGHT_DATA_DIR", str(tmp_path / "data"))
    return write(tmp_path / "runs/a.jsonl", results([True, False])).parent


def opened(*paths):
    live = LiveStudy(list(map(str, paths)))
    live.tried.wait()
    return live


def models(live):
    return [run.model for run in live.opened[0].runs]


def zipped(files, name="r.zip"):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return name, out


def test_the_study_is_replaced_only_by_a_change_and_keeps_unsaved_names(folder):
    live = opened(folder)
    first, generation = live.opened[0], live.generation
    first.restyle(Display(names={"a": "Alder"}))
    live.refresh()
    assert (live.opened[0], live.generation) == (first, generation)
    write(folder / "b.jsonl", results([True]))
    live.refresh()
    assert (models(live), live.opened[0].display.name("a"), live.generation) == (["a", "b"], "Alder", generation + 1)
    write(folder / "evalsight.toml", 'display.names.a = "Ash"')
    live.refresh()
    assert live.opened[0].display.name("a") == "Ash"


def test_reviews_that_appear_in_a_subfolder_are_applied(folder):
    live = opened(folder.parent)
    other = open_study(folder)
    reviewing.set_verdict(other, int(other.sql("SELECT max(response) FROM responses").iloc[0, 0]), "right", None)
    live.refresh()
    assert accuracy(live.opened[0]).table["correct"].tolist() == [2]


def test_broken_settings_keep_the_last_study(folder):
    live = opened(folder)
    write(folder / "evalsight.toml", 'files."a.jsonl".modle = "m"')
    live.refresh()
    assert (models(live), "Did you mean 'model'" in live.problem) == (["a"], True)
    write(folder / "evalsight.toml", 'files."a.jsonl".model = "m"')
    live.refresh()
    assert (models(live), live.problem) == (["m"], "")


def test_a_deleted_cache_is_rebuilt(folder, tmp_path):
    live = opened(folder)
    shutil.rmtree(tmp_path / "cache")
    live.refresh()
    assert len(live.opened[0].sql("FROM replies")) == 2


def test_an_upload_never_replaces_a_file_nor_doubles_one(folder):
    live, before = opened(folder), (folder / "a.jsonl").read_bytes()
    for content in (RUN, RUN, RUN * 2, RUN * 2):
        live.upload([("a.jsonl", io.BytesIO(content))])
    stored = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert stored == {"a.jsonl": before, "uploads/a.jsonl": RUN, "uploads/again/a.jsonl": RUN * 2}
    assert len(models(live)) == 3


def test_real_results_never_join_simulated_ones(folder, tmp_path):
    write(folder / "evalsight.toml", "simulated = true")
    live = opened(folder)
    first = live.upload([zipped({"x/real.jsonl": RUN, "__MACOSX/x/._real.jsonl": b"?"})])
    second = live.upload([("more.jsonl", io.BytesIO(RUN))])
    assert (models(live), live.opened[0].config.simulated) == (["more", "real"], False)
    assert first.folder == second.folder
    assert first.folder.is_relative_to(tmp_path / "data")


def test_uploads_do_not_follow_a_link_out_of_the_results(folder, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (folder / "uploads").symlink_to(tmp_path / "elsewhere")
    live = opened(folder)
    live.upload([("b.jsonl", io.BytesIO(RUN))])
    assert (sorted(models(live)), list((tmp_path / "elsewhere").iterdir())) == (["a", "b"], [])


def link():
    member = zipfile.ZipInfo("link.jsonl")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (zipped({"ok.jsonl": RUN, "../../out.jsonl": RUN}), "leaves its folder"),
        (zipped({"ok.jsonl": RUN, "..\\out.jsonl": RUN}), "leaves its folder"),
        (("../out.jsonl", io.BytesIO(RUN)), "leaves its folder"),
        (zipped({link(): b"../a.jsonl"}), "links"),
        (zipped({"big.jsonl": b"0" * 2000}), "at most"),
        (zipped(dict.fromkeys("abcdef", b"")), "at most"),
        (("r.zip", io.BytesIO(b"no zip")), "cannot be unpacked"),
        (zipped({"ok.jsonl": RUN, "evalsight.toml": b"fils = 1"}), "Did you mean 'files'"),
    ],
)
def test_a_bad_upload_leaves_nothing_behind(folder, tmp_path, monkeypatch, upload, cause):
    monkeypatch.setattr(uploads, "MOST_BYTES", 1000)
    monkeypatch.setattr(uploads, "MOST_FILES", 5)
    with pytest.raises(EvalsightError, match=cause):
        uploads.store([upload], folder / "uploads")
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "a.jsonl"]
