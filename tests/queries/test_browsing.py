import pytest
from making import results, write

from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.scope import Scope


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (ItemFilter(right=("a",), wrong=("b",)), ["q1"]),
        (ItemFilter(only="disagree"), ["q1"]),
        (ItemFilter(only="unscored"), ["q3"]),
        (ItemFilter(solved=(0, 0)), ["q2", "q3"]),
        (ItemFilter(search="F(X) [1"), ["q2"]),
        (ItemFilter(group=("y",)), ["q2", "q3"]),
        (ItemFilter(sort="hardest"), ["q2", "q3", "q1", "q0"]),
    ],
)
def test_filters(tmp_path, wanted, ids):
    write(tmp_path / "a.jsonl", results([1, 1, 0, 0], category=list("xxyy"), response=["", "", "f(x) [1]", ""]))
    write(tmp_path / "b.jsonl", results([1, 0, 0, None]))
    assert find_items(Scope(open_study(tmp_path), Selection(by="category")), wanted)["id"].tolist() == ids
