"""The time and memory of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

EVALSIGHT = str(Path(sys.executable).with_name("evalsight"))
Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(command: Command, cache: str | None = None) -> Cost:
    """Memory is the peak of the process, or of the sum with its workers where that is larger."""
    environment = os.environ | ({"EVALSIGHT_CACHE_DIR": cache} if cache else {})
    start, together = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if round((time.perf_counter() - start) * 100) % 10 == 0:
            together = max(together, resident(process))
        time.sleep(0.01)
    seconds, (_, status, usage) = time.perf_counter() - start, ended
    if status:
        raise SystemExit(f"failed: {command}")
    return Cost(seconds, max(usage.ru_maxrss / 2**10, together / 2**20))


def resident(process: psutil.Process) -> int:
    """Bytes, with its workers."""
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def side_by_side(commands: dict[str, Command], rounds: int = 3) -> dict[str, Cost]:
    """Print medians, and each speed against the first's. A round runs them in turn, and starts with an empty cache."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as cache:
            for name, command in commands.items():
                costs[name].append(measure(command, cache))
    medians = {name: Cost(*map(statistics.median, zip(*each, strict=True))) for name, each in costs.items()}
    first = next(iter(medians.values()))
    for name, (seconds, mebibytes) in medians.items():
        print(f"  {name:32}{seconds:8.2f} s{mebibytes:7.0f} MiB{first.seconds / seconds:7.2f}x", flush=True)
    return medians
