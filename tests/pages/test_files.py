import pytest
from driving import expect, pick, serving, settle, visit
from making import results, tally, write

from evalsight.loaders import open_study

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


def test_name_a_condition_and_give_it_a_role(page, tmp_path):
    for name in ("alder", "second"):
        write(tmp_path / f"{name}.jsonl", results([True, False]))
    with serving(tmp_path) as address:
        visit(page, f"{address}files?section=setup&file=second.jsonl")
        for label, name in {"Model name": "alder", "Condition name": "blur"}.items():
            page.get_by_role("textbox", name=label).fill(name)
            page.keyboard.press("Enter")
            settle(page)
        page.get_by_role("button", name="Save and read again").click()
        expect(page.get_by_text("Saved in")).to_be_visible()
        page.get_by_test_id("stMain").get_by_text("Conditions", exact=True).click()
        settle(page)
        page.get_by_role("combobox", name="Role").last.click()
        page.get_by_role("option", name="control").click()
        settle(page)
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("Saved in")).to_be_visible()
    runs = [(run.key, run.role, run.baseline) for run in open_study(tmp_path).runs]
    assert runs == [("alder", "baseline", None), ("alder@blur", "control", "base")]
