"""Arrow does for whole columns what Python does cell by cell. Both must give the same."""

import csv
import random

import pyarrow as pa
import pytest
from making import write

from evalsight.loaders import values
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


@pytest.mark.parametrize("seed", range(60))
def test_plain_numbers_mean_what_they_do_cell_by_cell(monkeypatch, seed):
    chance = random.Random(seed)
    odd = [0, 1, -0.0, 1e-7, 1.5, -1, 1e22, 1e-300, float("nan"), float("inf"), None]
    numbers = [chance.random() for _ in range(chance.choice([0, 5, 40]))] + chance.sample(odd, 2)
    texts = [None if each is None else chance.choice([str(each), f"{each:.1f}", f"{each:.25f}"]) for each in numbers]
    columns = [
        pa.array(numbers, pa.float64()),
        pa.array([*texts, *chance.sample(["0.50", "0.5", "1.", "07", "1,5", "1e0", "1.000", None], 2)]),
        pa.array(chance.choices([True, False, None], k=3), pa.bool_()),
        pa.array(chance.choices([0, 1, 2, None], k=3), pa.int64()),
    ]

    def meanings():
        scores = [(repr(cells.to_pylist()), problem) for cells, problem in map(values.as_score, columns)]
        return scores, values.as_number(columns[1]).to_pylist(), values.is_numeric(columns[1])

    quickly = meanings()
    monkeypatch.setattr(values, "_is_plain", lambda _: False)
    assert quickly == meanings()
