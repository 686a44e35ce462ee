"""The same simulated responses, saved in the other ways that people save them."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from .generate import ITEMS, Invented, Record, kept, write_lines


def _with_items(records: Iterable[Record]) -> list[Record]:
    """Every row also holds its item's long question and reference, and an empty field."""
    asked = Invented(0)
    return [each | {"question": asked.reply(), "reference": asked.reply()[:200], "error": None} for each in records]


def _lmms_eval(path: Path, records: Iterable[Record]) -> None:
    path.mkdir()
    rows = (
        {
            "doc_id": number,
            "doc": {"question": f"What is thing {number}?", "category": each["category"], "level": each["level"]},
            "target": f"kind {number % 40}",
            "resps": [[each["response"]]],
            "filtered_resps": [each["response"]],
            "exact_match": float(each["correct"]),
            "input": f"What is thing {number}?\nAnswer in one word.",
        }
        for number, each in enumerate(records)
    )
    write_lines(path / "20260101_000000_samples_simulated.jsonl", rows)


WRITERS: dict[str, Callable[[Path, Iterable[Record]], object]] = {
    "CSV": lambda path, records: pd.DataFrame(_quoted(records)).to_csv(path.with_suffix(".csv"), index=False),
    "JSON list": lambda path, records: path.with_suffix(".json").write_text(json.dumps(list(records), indent=2)),
    "Parquet": lambda path, records: pd.DataFrame(records).to_parquet(path.with_suffix(".parquet")),
    "long questions": lambda path, records: write_lines(path.with_suffix(".jsonl"), _with_items(records)),
    "lmms-eval": _lmms_eval,
}


def _quoted(records: Iterable[Record]) -> list[Record]:
    return [each | {"response": each["response"].replace(". ", ', "so"\n')} for each in records]


def saved_as(form: str, runs: int = 20) -> Path:
    def write(folder: Path) -> None:
        invented = Invented(ITEMS)
        for run in range(runs):
            WRITERS[form](folder / f"simulated-{run:03}", invented.responses(0.7 + 0.4 * run / runs))

    return kept(f"{form.lower().replace(' ', '-')}-{runs}", write)
