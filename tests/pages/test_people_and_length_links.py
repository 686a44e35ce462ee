import pytest
from driving import expect, settle, visit

from evalsight.queries import human_bins, length_bands, surprises

pytestmark = pytest.mark.browser
BASE = {"benchmark": "simulated-occlusion", "condition": "base"}


def test_a_surprising_cell_opens_its_items_with_peoples_answers(page, demo_address, demo):
    cells = surprises(demo, **BASE).table
    visit(page, f"{demo_address}humans?ask=surprises")
    page.locator("g.mark-rect.role-mark").last.locator("path").nth(6).click()  # easy for people, all models wrong
    size = int(cells.loc[6, "items"])
    expect(page.locator(".es-card")).to_have_count(size)
    settle(page)
    page.locator(".es-card").first.click()
    expect(page.locator(".es-reply").first).to_contain_text("Rater")
    assert "simulated-rater" not in page.content()


@pytest.mark.parametrize(
    ("place", "analysis", "options"),
    [
        ("humans?ask=bins", human_bins, {}),
        ("length?ask=bands&model=Sim-Elm", length_bands, {"bins": 3, "model": "Sim-Elm"}),
    ],
)
def test_a_point_opens_its_items(page, demo_address, demo, place, analysis, options):
    size = analysis(demo, **BASE, **options).table.loc[0, "n"]
    visit(page, demo_address + place)
    page.locator("g.mark-symbol.role-mark path").first.click()
    expect(page.locator("h1")).to_have_text("Browse")
    expect(page.locator(".es-finding")).to_contain_text(f"{size} items")
