"""Ten tabs at once share one study, and nothing else."""

import concurrent.futures
import re

import pytest
from driving import pick, serving
from making import results, write
from playwright.sync_api import expect

from evalsight.loaders import open_study
from evalsight.queries import accuracy

MODELS, GROUPS, SIZE = 10, "ab", 50


def right(model, group):
    return 3 + 4 * model + 2 * GROUPS.index(group)


@pytest.fixture
def folder(tmp_path):
    for model in range(MODELS):
        verdicts = [index < right(model, group) for group in GROUPS for index in range(SIZE)]
        write(tmp_path / f"model{model}.jsonl", results(verdicts, category=sorted(GROUPS * SIZE)))
    return tmp_path


def test_ten_threads_each_get_their_own_numbers(folder):
    study = open_study(folder)
    asked = [(model, group, rule) for rule in ("wrong", "exclude") for model in range(MODELS) for group in GROUPS] * 2

    def correct(model, group, rule):
        return accuracy(study, model=f"model{model}", where=f"category={group}", empty=rule).table["correct"].tolist()

    with concurrent.futures.ThreadPoolExecutor(10) as pool:
        assert list(pool.map(correct, *zip(*asked, strict=True))) == [
            [right(model, group)] for model, group, _ in asked
        ]


@pytest.mark.browser
def test_ten_tabs_each_keep_their_own_filters(folder, page):
    def shows(tab, model, groups):
        rate = 100 * sum(right(model, group) for group in groups) / (SIZE * len(groups))
        expect(tab.locator(".es-finding", has_text=re.compile(rf"model{model}\b.* {rate:.1f}%"))).to_be_visible()

    tabs = [page, *(page.context.new_page() for _ in range(MODELS - 1))]
    with serving(folder) as address:
        for model, tab in enumerate(tabs):
            tab.goto(f"{address}?model=model{model}&where=category={GROUPS[model % 2]}", wait_until="commit")
        for tab in tabs:
            tab.wait_for_selector(".es-finding", timeout=240_000)
        pick(tabs[0], "Category", "b")
        for model, tab in enumerate(tabs):
            shows(tab, model, GROUPS[model % 2] if model else GROUPS)
