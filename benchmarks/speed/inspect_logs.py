"""The first load of 100,000 samples in Inspect logs, beside Inspect's own reader."""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

from ..generate import Invented, kept
from .processes import EVALSIGHT, side_by_side

LOGS, SAMPLES = 10, 10_000
_REPLY = "REPLY-TO-REPLACE"
SAMPLES_DF = f"""
import sys
from inspect_ai.analysis import SampleMessages, SampleSummary, samples_df
assert len(samples_df(sys.argv[1], columns=SampleSummary + SampleMessages, quiet=True)) == {LOGS * SAMPLES}
"""


def _write_log(folder: Path, model: str, invented: Invented) -> None:
    """One sample that Inspect wrote with its mock model, written again under each id with another reply."""
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes

    output = ModelOutput.from_content(model, f"{_REPLY} 3")
    output.usage = ModelUsage(input_tokens=20, output_tokens=130, total_tokens=150)
    asked = Sample("How many boats are there?", target="3", metadata={"category": "count"})
    task, mock = inspect_ai.Task([asked], scorer=includes()), get_model(f"mockllm/{model}", custom_outputs=[output])
    with tempfile.TemporaryDirectory() as small:
        (log,) = inspect_ai.eval(task, mock, log_dir=small, display="none")
        with zipfile.ZipFile(log.location) as old:
            method = old.getinfo("header.json").compress_type
            members = {name: old.read(name) for name in old.namelist()}
    sample, (summary,) = json.loads(members["samples/1_epoch_1.json"]), json.loads(members["summaries.json"])
    own = [{"id": number, "uuid": f"{model}-{number}"} for number in range(SAMPLES)]
    with zipfile.ZipFile(folder / Path(log.location).name, "w", method) as new:
        for name in ("_journal/start.json", "header.json"):
            new.writestr(name, members[name])
        for each in own:
            text = json.dumps(sample | each, separators=(",", ":")).replace(_REPLY, invented.reply())
            new.writestr(f"samples/{each['id']}_epoch_1.json", text)
        new.writestr("summaries.json", json.dumps([summary | each for each in own]))


def first_load() -> None:
    invented = Invented(SAMPLES)
    folder = kept("inspect", lambda place: [_write_log(place, f"simulated-{log}", invented) for log in range(LOGS)])
    theirs, ours = [sys.executable, "-c", SAMPLES_DF, folder], [EVALSIGHT, "table", "accuracy", folder]
    side_by_side({"samples_df with messages": theirs, "evalsight": ours}, rounds=1)
