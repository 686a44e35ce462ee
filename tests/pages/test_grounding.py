import pytest
from driving import expect, settle, visit

from evalsight.queries import degradation

pytestmark = pytest.mark.browser
DEMO = "simulated-visual-evidence"


def test_the_page_brings_in_all_conditions_and_leads_to_an_item_across_them(page, demo_address, demo):
    visit(page, f"{demo_address}grounding?benchmark={DEMO}")
    expect(page.locator(".es-finding")).to_have_text(degradation(demo, benchmark=DEMO).finding)

    visit(page, f"{demo_address}grounding?benchmark={DEMO}&topic=no-image")
    finding = page.locator(".es-finding").inner_text()
    page.get_by_role("button", name="Browse those that all get right").click()
    expect(page.locator("h1")).to_have_text("Browse")
    settle(page)
    assert f"; {page.locator('.es-finding').inner_text().split()[0]} items are right in all" in finding

    visit(page, f"{demo_address}browse?benchmark={DEMO}&item=01a")
    expect(page.locator(".es-conditions .es-reply")).to_have_count(14)
    expect(page.locator(".es-conditions img[alt*='Reconstruction']")).to_have_count(6)
