"""Small result files for tests."""

import json

from evalsight.loaders import open_study
from evalsight.queries import accuracy


def write(path, rows):
    """Rows as JSON Lines or JSON, by the suffix; text and bytes as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(rows, str | bytes):
        rows = "".join(json.dumps(row) + "\n" for row in rows) if path.suffix == ".jsonl" else json.dumps(rows)
    path.write_bytes(rows if isinstance(rows, bytes) else rows.encode())
    return path


def results(verdicts, **columns):
    """A row for each verdict. A column is a list, or a value for all rows."""
    return [
        {"id": f"q{i}", "response": f"reply {i}", "correct": verdict}
        | {name: each[i] if isinstance(each, list) else each for name, each in columns.items()}
        for i, verdict in enumerate(verdicts)
    ]


def tally(*paths, keys=("model",), **selection):
    """{model: (correct, n, unscored)}, or by other keys."""
    table = accuracy(open_study(*paths), **selection).table
    return {
        tuple(row[key] for key in keys) if len(keys) > 1 else row[keys[0]]: (row["correct"], row["n"], row["unscored"])
        for row in table.to_dict("records")
    }


def reports(*paths):
    return {file.file: file for file in open_study(*paths).catalog.files}
