import base64
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from evalsight.loaders import open_study


def picture(red, kind="PNG"):
    Image.new("RGB", (8, 8), (red, 0, 0)).save(file := io.BytesIO(), kind)
    return file.getvalue()


def reds(study):
    found = study.sql("SELECT id, path FROM pictures JOIN items USING (item) ORDER BY id, position")
    return [(item, round(Image.open(path).getpixel((0, 0))[0], -1)) for item, path in found.itertuples(index=False)]


@pytest.mark.parametrize("prefix", ["", "data:image/jpeg;base64,"])
def test_base64_in_a_result_file(tmp_path, prefix):
    texts = [prefix + base64.b64encode(picture(red, "JPEG")).decode() for red in (100, 100, 200)]
    rows = [{"id": f"q{n}", "image_b64": text, "response": "x", "correct": True} for n, text in enumerate(texts)]
    (tmp_path / "alder.json").write_text(json.dumps(rows))
    study = open_study(tmp_path)
    assert reds(study) == [("q0", 100), ("q1", 100), ("q2", 200)]
    assert study.runs[0].clustered


def test_a_hugging_face_item_table(tmp_path):
    first, second, third = ({"bytes": picture(red), "path": "a.png"} for red in (10, 20, 30))
    items = {"id": ["a", "b"], "question": ["A?", "B?"], "image_1": [first, second], "image_2": [None, third]}
    pq.write_table(pa.table(items | {"tensor": [b"\x00\x01", b"\x02"]}), tmp_path / "test-00000-of-00001.parquet")
    (tmp_path / "alder.csv").write_text("id,response,correct\na,x,1\nb,y,0\n")
    study = open_study(tmp_path)
    assert reds(study) == [("a", 10), ("b", 20), ("b", 30)]
    assert not study.facets(study.runs[0].benchmark)


def test_a_list_of_pictures_as_polars_writes_it(tmp_path):
    pictures = pa.array([[picture(10)], [picture(20), picture(30)]], pa.large_list(pa.large_binary()))
    pq.write_table(pa.table({"id": ["a", "b"], "correct": [True, False], "photos": pictures}), tmp_path / "m.parquet")
    assert reds(open_study(tmp_path)) == [("a", 10), ("b", 20), ("b", 30)]
