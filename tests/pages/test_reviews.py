import json
import re

import pytest
from driving import expect, serving, settle, visit
from making import results, tally, write

from evalsight.data.review_log import FILE_NAME
from evalsight.loaders import open_study
from evalsight.queries import audit

pytestmark = pytest.mark.browser


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "runs/alder.jsonl", results([False, False, False, True]))
    write(tmp_path / "runs/birch.jsonl", results([True, True, False, False]))
    return tmp_path / "runs"


def saved(folder):
    records = map(json.loads, (folder / FILE_NAME).read_text().splitlines())
    return [(each["kind"], each.get("value"), each.get("on", {}).get("model")) for each in records]


def open_bar(page, address):
    visit(page, address)
    expect(page.locator(".es-bar .es-key").first).to_be_visible()


def test_a_review_changes_the_accuracy_and_outlives_the_server(page, folder):
    with serving(folder) as address:
        visit(page, f"{address}?model=alder")
        expect(page.get_by_test_id("stMain")).to_contain_text("25.0%")
        open_bar(page, f"{address}browse?item=q0&model=alder")
        page.keyboard.press("r")
        expect(page.locator(".es-reply")).to_contain_text("You: right")
        page.keyboard.press("n")
        page.keyboard.type("<b>worth</b> a rerun")
        page.keyboard.press("Enter")
        expect(page.locator(".es-remark")).to_have_text("<b>worth</b> a rerun")
        page.get_by_role("link", name="Overview").click()
        expect(page.get_by_test_id("stMain")).to_contain_text("50.0%")
        expect(page.get_by_test_id("stMain")).to_contain_text("1 verdict overridden by review")
    assert saved(folder) == [("verdict", "right", "alder"), ("note", "<b>worth</b> a rerun", "alder")]
    with serving(folder) as address:
        visit(page, f"{address}browse?only=reviewed")
        page.locator(".es-card").click()
        expect(page.locator(".es-reply").first).to_contain_text("You: right")
        visit(page, f"{address}?model=alder&apply_reviews=none")
        expect(page.get_by_test_id("stMain")).to_contain_text("25.0%")


def test_quick_keys_tags_exclusion_and_undo(page, folder):
    with serving(folder) as address:
        open_bar(page, f"{address}browse?wrong=alder&item=q1")
        page.keyboard.type("rjwtwrong unit\n")
        expect(page.locator(".es-reply").last).to_contain_text("wrong unit")
        assert saved(folder) == [
            ("verdict", "right", "alder"),
            ("verdict", "wrong", "birch"),
            ("tag", "wrong unit", "birch"),
        ]

        page.keyboard.type("nnever mind")
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowRight")  # q1 has left the list of alder's errors, and the list goes on
        expect(page.locator(".es-title")).to_contain_text("Item q2")
        settle(page)
        expect(page.locator(".es-bar-who")).to_have_text("birch")
        page.keyboard.press("x")
        expect(page.locator(".es-chip", has_text="Excluded")).to_be_visible()
        assert tally(folder) == {"alder": (2, 3, 0), "birch": (1, 3, 0)}
        page.keyboard.press("u")
        expect(page.locator(".es-chip", has_text="Excluded")).to_have_count(0)

        page.get_by_role("combobox", name=re.compile("Models$")).click()
        page.keyboard.type("rwx")
        visit(page, f"{address}browse")
        assert [kind for kind, *_ in saved(folder)[3:]] == ["exclude", "undo"]
        page.get_by_role("button", name="wrong unit · 1").click()
        expect(page.locator(".es-card")).to_have_count(1)


def test_an_audit_is_blind_and_corrects_the_accuracy(page, folder):
    with serving(folder) as address:
        visit(page, f"{address}audit")
        page.get_by_role("button", name=re.compile(r"Draw \d+ replies")).click()
        for done in range(8):
            expect(page.get_by_test_id("stMain")).to_contain_text(f"{done} of 8 labelled")
            expect(page.locator(".es-bar .es-key").first).to_be_visible()
            settle(page)
            assert not re.search("alder|birch|es-badge", page.get_by_test_id("stMain").inner_html())
            page.keyboard.press("r")
        expect(page.locator(".es-finding")).to_contain_text("alder scores 25.0% as judged and 100.0% once corrected")
    assert audit(open_study(folder)).table["missed"].tolist() == [3, 2]


def test_a_review_appears_in_another_tab(page, folder):
    with serving(folder) as address:
        other = page.context.new_page()
        for each in (other, page):
            open_bar(each, f"{address}browse?item=q0&model=alder")
        page.keyboard.press("r")
        expect(other.locator(".es-reply")).to_contain_text("You: right")
        other.keyboard.press("u")
        expect(page.locator(".es-reply")).not_to_contain_text("You: right")


def test_a_place_that_cannot_be_written_is_told_before_any_review(page, folder):
    with serving(folder, "--reviews", folder / "alder.jsonl" / "reviews.jsonl") as address:
        open_bar(page, f"{address}browse?item=q0")
        expect(page.locator(".es-notice")).to_contain_text("no review can be saved")
        expect(page.get_by_role("button", name="Note")).to_be_disabled()
