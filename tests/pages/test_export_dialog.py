from driving import serving, settle, visit
from making import results, write
from playwright.sync_api import expect


def test_closing_the_dialog_keeps_names_and_colours(page, tmp_path):
    for model in ("first", "second"):
        write(tmp_path / f"{model}.jsonl", results([1, 0, 1, 1], category=["a", "a", "b", "b"]))
    with serving(tmp_path) as address:
        visit(page, f"{address}categories")
        dialog = page.get_by_role("dialog")
        page.get_by_role("button", name="Export").first.click()
        dialog.get_by_role("tab", name="Names and order").click()
        dialog.get_by_placeholder("first").fill("Ours")
        page.keyboard.press("Enter")
        dialog.get_by_role("button", name="Save to").click()
        expect(dialog).to_contain_text("Saved in")
        page.keyboard.press("Escape")
        settle(page)
        page.get_by_role("button", name="Export").nth(1).click()
        expect(dialog.locator(".es-paper")).to_contain_text("Ours")
        visit(page, f"{address}publish")
        expect(page.get_by_placeholder("first")).to_have_value("Ours")
        expect(page.get_by_role("button", name="Save to")).to_be_disabled()
