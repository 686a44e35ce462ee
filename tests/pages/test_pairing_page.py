from playwright.sync_api import expect

from evalsight.queries import compare


def test_a_cell_of_the_pairing_opens_its_items(page, demo, demo_address):
    row = compare(demo, benchmark="simulated-occlusion", pair=["Sim-Cedar", "Sim-Cedar@unmasked"]).table.iloc[0]
    page.goto(f"{demo_address}compare?a=Sim-Cedar&b=Sim-Cedar@unmasked")
    expect(page.locator(".es-finding").first).to_contain_text("above Sim-Cedar on", timeout=60_000)
    page.locator(".st-key-cell-only_b button").click()
    page.wait_for_url("**/browse?*")
    expect(page.locator(".es-finding").first).to_contain_text(f"{row['only_b']} ", timeout=60_000)
