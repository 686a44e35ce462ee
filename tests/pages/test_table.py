import re

import pandas as pd
import pytest
from driving import expect, serving, settle, visit
from making import results, write

from evalsight.data.display import Display
from evalsight.data.result import Column
from evalsight.pages.widgets.table import _order


@pytest.mark.parametrize(
    ("kind", "values", "upwards"),
    [
        ("p", [0.2, None, 1e-9, 1e-5], [2, 3, 0, 1]),
        ("points", [0.1, -0.3, float("inf"), 0.02], [1, 3, 0, 2]),
        ("text", ["10–13", "2–7", None, "1–2"], [3, 1, 0, 2]),
        ("text", ["0.5", "0.25", "-1", "10"], [2, 1, 0, 3]),
        ("name", ["b", "z", "C", "d"], [1, 0, 2, 3]),
    ],
)
def test_rows_sort_by_value_or_by_the_name_shown(kind, values, upwards):
    frame, column, display = pd.DataFrame({"x": values}), Column("x", "X", kind), Display(names={"z": "a"})
    assert _order(frame, column, display, False).tolist() == upwards
    defined = [place for place in upwards if values[place] is not None]
    assert _order(frame, column, display, True).tolist() == [*defined[::-1], *upwards[len(defined) :]]


@pytest.mark.browser
def test_sorting_covers_rows_out_of_sight_and_a_sorted_row_opens_its_own_items(page, tmp_path):
    for number in range(22):  # 231 pairs; the widest gap is in the last
        right = {20: 30, 21: 0}.get(number, 5 + number)
        write(tmp_path / f"m{number:02}.jsonl", results([True] * right + [False] * (30 - right)))
    with serving(tmp_path) as address:
        visit(page, f"{address}compare?pairs=all")
        rows = page.locator(".es-table tbody tr")
        expect(rows).to_have_count(200)
        for order in ("ascending", "descending"):
            page.get_by_role("button", name="Only A right").click()
            expect(page.locator(f"th[aria-sort={order}]")).to_have_text("Only A right")
            settle(page)
        expect(rows.first).to_contain_text(re.compile(r"m20.*m21.*\+100\.0"))
        page.get_by_role("button", name="Show more").click()
        expect(rows).to_have_count(231)
        settle(page)
        rows.first.press("Enter")
        expect(page.locator("h1")).to_have_text("Browse")
        expect(page).to_have_url(re.compile("m20.*m21"))
