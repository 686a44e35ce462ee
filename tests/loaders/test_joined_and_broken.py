"""Text files that were joined end to end, or written without quoting."""

import pytest
from making import reports, tally, write

from evalsight.loaders.frames import delimited


@pytest.fixture(autouse=True, params=[0, 1 << 18], ids=["as a large file", "as a small file"])
def _either_way(request, monkeypatch):
    monkeypatch.setattr(delimited, "_LARGE", request.param)


@pytest.mark.parametrize(
    "second",
    [
        "id,tokens,correct\n3,1,0\n",
        "\ufeffid,tokens,correct\n3,1,0\n",
        '\ufeff"id","tokens","correct"\n3,1,0\n',
        "ID,Tokens,Correct\n3,1,0\n",
        "id,correct,tokens\n3,0,1\n",
        "correct,id\n0,3\n",
        "id,correct,tokens\n3,0,1\nid,tokens,correct\n",
    ],
)
def test_a_second_header_is_no_row_and_orders_the_rows_after_it(tmp_path, second):
    write(tmp_path / "m.csv", "id,tokens,correct\n1,1,1\n2,1,0\n" + second)
    assert tally(tmp_path) == {"m": (1, 3, 0)}


STRAY_QUOTES = 'id,response,correct\n1,"The sign,0\n2,x,0\n3,about 12",1\n4,y,1\n'


def test_quotation_marks_in_plain_tsv_swallow_no_rows(tmp_path):
    write(tmp_path / "m.tsv", STRAY_QUOTES.replace(",", "\t"))
    assert tally(tmp_path) == {"m": (2, 4, 0)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (STRAY_QUOTES, "Line 2: a quoted cell runs over lines"),
        ("id,response,correct\n1,a,0\n2,first\n\nsecond,1\n3,b,1\n", "Line 3: a row seems to be broken"),
    ],
)
def test_rows_in_doubt_are_named(tmp_path, text, said):
    assert said in reports(write(tmp_path / "m.csv", text))["m.csv"].message


def test_a_quoted_line_break_raises_no_doubt(tmp_path):
    write(tmp_path / "m.csv", 'id,response,correct\n1,"first, and\nsecond",0\n2,x,1\n')
    assert (reports(tmp_path)["m.csv"].status, tally(tmp_path)) == ("loaded", {"m": (1, 2, 0)})
