"""First and cached loads, as whole processes."""

import sys
from pathlib import Path

from .. import formats, generate
from .processes import EVALSIGHT, Command, side_by_side

NOTEBOOK = """
import sys, pathlib, pandas as pd
files = sorted(pathlib.Path(sys.argv[1]).rglob("*.{suffix}"))
frame = pd.concat({read}.assign(run=str(file)) for file in files)
print(frame.groupby(["run", {category}])["{score}"].agg(["mean", "size"]))
"""
JSONL = {"suffix": "jsonl", "read": "pd.read_json(file, lines=True)", "category": '"category"', "score": "correct"}
# How the notebook differs for each format.
NOTEBOOKS = {
    "CSV": {"suffix": "csv", "read": "pd.read_csv(file)"},
    "JSON list": {"suffix": "json", "read": "pd.read_json(file)"},
    "Parquet": {"suffix": "parquet", "read": "pd.read_parquet(file)"},
    "lmms-eval": {"category": 'frame["doc"].str.get("category")', "score": "exact_match"},
    "episodes": {"score": "SR"},
}


def _table(folder: Path) -> Command:
    return [EVALSIGHT, "table", "accuracy", folder, "--by", "category"]


def _beside_notebook(folder: Path, rounds: int, form: str = "") -> None:
    notebook = [sys.executable, "-c", NOTEBOOK.format_map(JSONL | NOTEBOOKS.get(form, {})), folder]
    side_by_side({"pandas notebook": notebook, "first load": _table(folder), "cached": _table(folder)}, rounds)


def million() -> None:
    _beside_notebook(generate.plain(), rounds=5)


def shapes() -> None:
    for name, folder in (("100,000 pictures", generate.pictured()), ("5,000 small files", generate.scattered())):
        print(f" {name}")
        _beside_notebook(folder, rounds=1)


def other_formats() -> None:
    for form in (*formats.WRITERS, "episodes"):
        print(f" {form}")
        _beside_notebook(generate.episodes() if form == "episodes" else formats.saved_as(form), rounds=1, form=form)
    print(" item table and judges")
    side_by_side(dict.fromkeys(("first load", "cached"), _table(generate.varied())), rounds=1)


def ten_million() -> None:
    one, ten = _table(generate.plain()), _table(generate.plain(runs=200))
    costs = side_by_side({"1,000,000": one, "10,000,000": ten, "10,000,000, cached": ten}, rounds=1)
    print(f"  ten times the responses take {costs['10,000,000'].seconds / costs['1,000,000'].seconds:.1f}x as long")
