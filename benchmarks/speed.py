"""First and second load of 1,000,000 responses, as whole processes, beside a pandas notebook."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .generate import write_runs

NOTEBOOK = """
import sys, pathlib, pandas as pd
files = sorted(pathlib.Path(sys.argv[1]).glob("*.jsonl"))
frame = pd.concat(pd.read_json(file, lines=True).assign(model=file.stem) for file in files)
print(frame.groupby(["model", "category"])["correct"].agg(["mean", "size"]))
"""


def measure(command: list[str], cache: str) -> tuple[float, float]:
    """Seconds, and peak memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"EVALSIGHT_CACHE_DIR": cache})
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    folder = str(write_runs(Path(tempfile.gettempdir()) / "evalsight-benchmarks" / "million", 20, 50_000))
    ours = [str(Path(sys.executable).with_name("evalsight")), "table", "accuracy", folder, "--by", "category"]
    commands = {"pandas notebook": [sys.executable, "-c", NOTEBOOK, folder], "first load": ours, "second load": ours}
    figures: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            for name, command in commands.items():
                figures[name].append(measure(command, cache))
    medians = {name: [statistics.median(each) for each in zip(*runs, strict=True)] for name, runs in figures.items()}
    for name, (seconds, memory) in medians.items():
        print(f"{name:16} {seconds:6.2f} s {memory:6.0f} MiB {medians['pandas notebook'][0] / seconds:5.1f}x")


if __name__ == "__main__":
    main()
