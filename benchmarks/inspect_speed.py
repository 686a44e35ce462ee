"""Time the first load of a large Inspect log against Inspect's own samples_df. It needs inspect-ai."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SAMPLES = 100_000
CONTENDERS = {
    "evalsight": "from evalsight.loaders import open_study; assert open_study(path).runs[0].responses == size",
    "samples_df": "from inspect_ai.analysis import samples_df; assert len(samples_df(path, quiet=True)) == size",
}


def write_log(folder: Path) -> None:
    """One sample of Inspect's mock model, written again under each id."""
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import match

    output = ModelOutput.from_content("mock", "Counting them one by one from the left, the number of boats is 3")
    output.usage = ModelUsage(input_tokens=20, output_tokens=15, total_tokens=35)
    task = inspect_ai.Task(
        [Sample("How many boats are there?", target="3", metadata={"kind": "count"})], scorer=match()
    )
    with tempfile.TemporaryDirectory() as small:
        (log,) = inspect_ai.eval(
            task, get_model("mockllm/model", custom_outputs=[output]), log_dir=small, display="none"
        )
        with zipfile.ZipFile(log.location) as old:
            method = old.getinfo("header.json").compress_type
            members = {name: old.read(name) for name in old.namelist()}
    sample, (summary,) = json.loads(members["samples/1_epoch_1.json"]), json.loads(members["summaries.json"])
    own = [{"id": number, "uuid": f"sample{number}"} for number in range(SAMPLES)]
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / "large.eval", "w", method) as new:
        for name in ("_journal/start.json", "header.json"):
            new.writestr(name, members[name])
        for each in own:
            new.writestr(f"samples/{each['id']}_epoch_1.json", json.dumps(sample | each, separators=(",", ":")))
        new.writestr("summaries.json", json.dumps([summary | each for each in own]))


def cpu_seconds(code: str, folder: Path) -> float:
    """Of a whole process, with an empty cache."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as cache:
        program = f"path, size = {str(folder)!r}, {SAMPLES}; {code}"
        subprocess.run([sys.executable, "-c", program], check=True, env=os.environ | {"EVALSIGHT_CACHE_DIR": cache})
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    place = Path(tempfile.gettempdir()) / "evalsight-benchmarks" / "inspect"
    if not place.exists():
        write_log(place)
    for contender, command in CONTENDERS.items():
        print(f"{contender}: {cpu_seconds(command, place):.1f} s of CPU time", flush=True)
