import pytest
from driving import expect, pick, serving, settle, visit
from making import results, tally, write

pytestmark = pytest.mark.browser


def test_upload_a_folder_map_it_and_see_later_results_arrive(page, tmp_path):
    (tmp_path / "open").mkdir()
    write(tmp_path / "mine/day 1/m.csv", "nr,said,mark\n1,a,good\n2,b,good\n3,c,poor\n")
    with serving(tmp_path / "open") as address:
        visit(page, address)
        page.locator("input[type=file][webkitdirectory]").set_input_files(tmp_path / "mine")
        page.get_by_role("button", name="Add to the results").click()
        page.get_by_role("link", name="uploads/mine/day 1/m.csv").click()
        settle(page)
        for label, column in {"Id": "nr", "Reply": "said", "Verdict or score": "mark"}.items():
            pick(page, label, column)
        for label, score in {"good": "1", "poor": "0"}.items():
            page.get_by_role("spinbutton", name=label).fill(score)
            page.keyboard.press("Enter")
            settle(page)
        page.get_by_role("button", name="Save and read again").click()
        expect(page.locator(".es-finding")).to_contain_text("1 run of")
        assert tally(tmp_path / "open") == {"m": (2, 3, 0)}

        write(tmp_path / "open/late.jsonl", results([True]))
        expect(page.locator(".es-finding")).to_contain_text("2 runs of")
        write(tmp_path / "open/evalsight.toml", "fils = 1")
        expect(page.locator(".es-notice")).to_contain_text("Did you mean 'files'")
        expect(page.locator(".es-finding")).to_contain_text("2 runs of")
