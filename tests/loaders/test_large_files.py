"""Arrow reads large files, and Python small ones. Both must give the same Frame."""

import csv
import random

import pytest
from making import write

from evalsight.loaders.frames import delimited, json_files, read_frame


def contents(frame):
    return frame.size, list(frame.problems), [(k, each.type, each.to_pylist()) for k, each in frame.columns.items()]


@pytest.mark.parametrize("row", [100, 333, 999])
@pytest.mark.parametrize(
    ("surprise", "by_arrow"),
    [
        ({"error": "2024-01-01"}, True),
        ({"score": 0.5}, True),
        ({"tokens": 7}, True),
        ({"tokens": ["a"]}, True),
        ({"judges": {"b": False}}, True),
        ({"score": "yes"}, False),
        ({"judges": None, "id": 7}, False),
        ({"box": [1, 2]}, False),
    ],
)
def test_a_late_surprise_in_json_lines(tmp_path, monkeypatch, row, surprise, by_arrow):
    records = [{"id": f"q{n}", "score": n % 2, "tokens": None, "judges": {"a": n % 3 == 0}} for n in range(1000)]
    records[row] |= surprise
    path = write(tmp_path / "a.jsonl", records)
    expected = contents(read_frame(path))
    monkeypatch.setattr(json_files, "_SAMPLE_BYTES", 1000)
    monkeypatch.setattr(json_files, "_BLOCK", 4096)
    assert contents(read_frame(path)) == expected
    assert (json_files._regular_lines(path) is not None) == by_arrow


@pytest.mark.parametrize("seed", range(30))
def test_delimited_text(tmp_path, seed):
    chance, header = random.Random(seed), ["id", "response", "correct"]
    cells = chance.sample(["", " ", " a", "b ", "1.10", "yes", 'so, "c"', "d\ne", "é"], 4)
    rows = [header if chance.random() < 0.03 else chance.choices(cells, k=3) for _ in range(30)]
    with (path := tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    expected = contents(read_frame(path))
    assert contents(delimited._regular(path.read_bytes())) == expected
