from driving import settle, visit
from playwright.sync_api import expect

from evalsight.data.demo.episodes import FOLDER


def test_an_episode_replays_and_keeps_its_step_in_the_url(page, demo_address):
    visit(page, f"{demo_address.rstrip('/')}/browse?benchmark={FOLDER}&item=kettle2-4&replay=Sim-Cedar&step=2")
    expect(page.get_by_text("Step 2 of")).to_be_visible()
    page.get_by_role("button", name="Forward").click()
    settle(page)
    expect(page.get_by_text("Step 3 of")).to_be_visible()
    assert "step=3" in page.url
    expect(page.locator("[data-testid=stGraphVizChart] svg")).to_have_count(2)
