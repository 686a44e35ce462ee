"""Result files, pictures or the cache are deleted while the dashboard is open."""

import shutil

import pytest
from driving import serving, settle, visit
from making import results, write
from playwright.sync_api import expect
from sweeping import NAMED, desk_of, draw, each_page, every_tab, home_of

from evalsight.loaders import open_study


@pytest.fixture(scope="module")
def gone(demo_folder, tmp_path_factory):
    """A study and its desk, in the moment before the dashboard notices that all its files and its cache are gone."""
    top = tmp_path_factory.mktemp("gone")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVALSIGHT_CACHE_DIR", str(top / "cache"))
        study = open_study(shutil.copytree(demo_folder, top / "results"))
        desk = desk_of(study)
        shutil.rmtree(top)
        yield study, desk


@each_page
def test_every_page_answers(gone, menu_page):
    study, desk = gone
    for tab in every_tab(study, menu_page, desk, benchmark=home_of(study, menu_page)):
        assert tab.sentences()
        assert all("deleted" in notice for notice in tab.notices() if "cannot be shown" in notice)


def test_an_item_without_its_pictures(demo_folder, tmp_path):
    study = open_study(shutil.copytree(demo_folder, tmp_path / "results"))
    for path in study.sql("SELECT DISTINCT path FROM pictures")["path"]:
        (tmp_path / path).unlink()
    query = "SELECT benchmark, min(id) FROM items SEMI JOIN pictures USING (item) GROUP BY ALL"
    for benchmark, item in study.sql(query).to_numpy():
        for address in ({}, {"item": item, "replay": "true"}):
            assert "was deleted or moved" in str(draw(study, NAMED["browse"], benchmark=benchmark, **address).elements)


@pytest.mark.browser
def test_the_open_page_follows_what_is_deleted_and_put_back(page, tmp_path, monkeypatch):
    monkeypatch.setenv("EVALSIGHT_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "results"
    for model in ("alder", "birch"):
        write(folder / f"{model}.jsonl", results([True, False], response=f"{model} says so"))
    with serving(folder) as address:
        visit(page, address + "browse?item=q0")
        shutil.rmtree(tmp_path / "cache")
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_text("Item q1")).to_be_visible()
        expect(page.get_by_text("birch says so")).to_be_visible()

        (folder / "birch.jsonl").unlink()
        expect(page.get_by_text("birch says so")).to_have_count(0)
        expect(page.get_by_text("alder says so")).to_be_visible()

        shutil.rmtree(folder)
        expect(page.get_by_text("Showing the results as they last loaded")).to_be_visible()
        write(folder / "cedar.jsonl", results([True, False], response="cedar says so"))
        expect(page.get_by_text("cedar says so")).to_be_visible()
        settle(page)
        expect(page.locator(".es-notice")).to_have_count(0)
