import re

import pytest
from driving import settle, visit
from playwright.sync_api import expect

from evalsight.data.demo import quiz
from evalsight.queries import findings

pytestmark = pytest.mark.browser


def test_a_finding_opens_its_items(page, demo, demo_address):
    first = findings(demo, benchmark=quiz.FOLDER).table.iloc[0]
    visit(page, f"{demo_address}?benchmark={quiz.FOLDER}")
    expect(page.get_by_text(first["statement"])).to_be_visible()
    page.get_by_role("button", name="Open the items").first.click()
    expect(page.get_by_text(re.compile(rf"^{first['items']} items[;.]"))).to_be_visible()


def test_suspects_open_in_browse(page, demo_address):
    visit(page, f"{demo_address}suspects?benchmark={quiz.FOLDER}")
    page.get_by_role("button", name="Open them in Browse").click()
    expect(page.get_by_text(f"{len(quiz.WRONG_REFERENCES)} items")).to_be_visible()


def test_a_typed_query_runs_and_a_faulty_one_says_why(page, demo_address):
    visit(page, f"{demo_address}sql")
    for query, shown in (("FROM range(10001)", "Only the first 10,000 rows"), ("DROP VIEW runs", "Only queries that")):
        page.get_by_role("textbox", name="Query").fill(query)
        page.get_by_role("button", name=re.compile(r"Run$")).first.click()
        expect(page.get_by_text(shown)).to_be_visible()
        settle(page)
