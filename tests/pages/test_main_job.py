import re
from urllib.parse import parse_qs, urlsplit

import pypdf
import pytest
from driving import expect, pick, serving, settle, visit
from making import results, write

from evalsight.data.config import read_config
from evalsight.pages.menu import PAGES
from evalsight.queries import accuracy

pytestmark = pytest.mark.browser
OCCLUSION = "simulated-occlusion"


def test_filter_open_a_bar_reload_and_download(page, demo_address, demo):
    visit(page, f"{demo_address}categories?benchmark={OCCLUSION}")
    pick(page, "Models", "Sim-Cedar")
    pick(page, "Category", "shadow")
    row = accuracy(
        demo, model="Sim-Cedar", condition="base", benchmark=OCCLUSION, where={"category": "shadow"}
    ).table.iloc[0]
    expect(page.locator(".es-finding")).to_contain_text(f"{row['accuracy']:.1%} on shadow")

    page.get_by_role("button", name="Export").first.click()
    page.get_by_role("radio", name="Column").click()
    expect(page.get_by_role("dialog")).to_contain_text("234 ×")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    (sheet,) = pypdf.PdfReader(download.value.path()).pages
    assert "Sim-Cedar" in sheet.extract_text()
    assert sheet.mediabox.width == 234
    page.keyboard.press("Escape")
    settle(page)

    page.locator("g.mark-rect.role-mark path").first.click(position={"x": 5, "y": 25})
    expect(page.locator("h1")).to_have_text("Browse")
    for _ in range(2):
        expect(page.locator(".es-finding")).to_have_text(f"{row['n']} items.")
        expect(page.locator(".es-card").first).to_contain_text("shadow")
        settle(page)
        query = parse_qs(urlsplit(page.url).query)
        assert (query["model"], query["where"], query["group"]) == (["Sim-Cedar"], ["category=shadow"], ["shadow"])
        page.reload()


def test_choose_items_for_a_figure(page, demo_address):
    visit(page, f"{demo_address}browse?benchmark={OCCLUSION}&model=Sim-Elm&choosing=true")
    for count, card in enumerate((2, 0), 1):
        page.locator(".es-card").nth(card).click()
        expect(page.locator(".es-chosen")).to_have_count(count)
        settle(page)
    page.get_by_role("button", name="Figure of 2 items").click()
    expect(page.get_by_role("dialog")).to_contain_text("(sim003, sim001)")
    with page.expect_download() as download:
        page.get_by_role("button", name="PDF").click()
    assert len(pypdf.PdfReader(download.value.path()).pages[0].images) == 2


def test_a_name_holds_on_every_page_and_in_the_report_and_is_saved(page, tmp_path):
    write(tmp_path / "m.jsonl", [{"id": 1, "correct": True}, {"id": 2, "correct": False}])
    with serving(tmp_path) as address:
        visit(page, f"{address}publish")
        page.get_by_role("textbox", name="Name of m").fill("Ours")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Not saved")).to_be_visible()
        settle(page)
        with page.expect_download() as download:
            page.get_by_role("button", name=re.compile("Report$")).click()
        assert "Ours scores 50.0%" in download.value.path().read_text(encoding="utf-8")
        page.get_by_role("button", name="Save to").click()
        expect(page.get_by_text("Saved in")).to_be_visible()
        page.get_by_role("link", name="Overview").click()
        expect(page.locator(".es-finding").filter(has_text="Ours scores")).to_be_visible()
    assert read_config(tmp_path / "evalsight.toml").display.names == {"m": "Ours"}


def test_keys_step_through_items_and_filters_outlive_a_page(page, demo_address):
    visit(page, f"{demo_address}browse?benchmark={OCCLUSION}&model=Sim-Elm")
    page.locator(".es-card").first.click()
    expect(page.locator(".es-title")).to_contain_text("sim001")
    settle(page)
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("item=sim002"))
    expect(page.locator(".es-title")).to_contain_text("sim002")
    page.go_back()
    expect(page.locator(".es-title")).to_contain_text("sim001")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".es-finding").filter(has_text="Sim-Elm scores")).to_be_visible()
    expect(page).to_have_url(re.compile("model=Sim-Elm"))


@pytest.mark.parametrize("menu", PAGES, ids=lambda menu: menu.module)
def test_the_demo_fills_every_page(page, demo_address, demo, menu):
    benchmark = next(name for name in demo.benchmarks if menu.can_show(demo, name))
    benchmark = "simulated-quiz" if menu.module == "suspects" else benchmark
    foreign = []
    page.on(
        "request",
        lambda request: request.url.startswith((demo_address, "data:", "blob:")) or foreign.append(request.url),
    )
    visit(page, f"{demo_address}{'' if menu is PAGES[0] else menu.module}?benchmark={benchmark}")
    expect(page.locator("h1")).to_have_text(menu.title)
    expect(page.locator("[data-testid=stDataFrame]" if menu.module == "sql" else ".es-finding").first).to_be_visible()
    assert page.locator(".es-notice").all_inner_texts() == []
    assert foreign == []


def test_text_from_files_stays_text(page, tmp_path):
    nasty = "<b>x</b> **y** ![z](/z.png) :red[r] :smile: a -> b www.example.org"
    write(tmp_path / "m.jsonl", results([1, 0], category=nasty, response=f"{nasty} $x^2$", question=nasty))
    with serving(tmp_path) as address:
        for place in ("categories", "browse", "browse?item=q0", "browse?item=q0&maths=true"):
            visit(page, address + place)
            main = page.get_by_test_id("stMain")
            assert nasty in main.inner_text().replace("\u2060", "")
            expect(main.locator("b, strong, img, a[href*=example]")).to_have_count(0)
        expect(main.locator(".katex")).to_have_count(1)


def test_back_takes_one_step_for_each_click(page, demo_address):
    visit(page, f"{demo_address}categories?benchmark={OCCLUSION}&judge=all")
    page.get_by_role("link", name="Compare").click()
    expect(page).to_have_url(re.compile("compare.*judge=all"))
    settle(page)
    page.get_by_role("button", name="Open items").first.click()
    expect(page).to_have_url(re.compile("browse.*right="))
    for title in ("Compare", "Categories"):
        settle(page)
        page.go_back()
        expect(page.locator("h1")).to_have_text(title)
        expect(page).to_have_url(re.compile("judge=all"))
