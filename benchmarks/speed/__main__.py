"""Run the named parts, or all of them."""

import argparse
import compileall
import multiprocessing
import os
import tempfile
from pathlib import Path

from . import clicks, inspect_logs, loads, pairs, sweep

PARTS = {
    "load": loads.million,
    "inspect": inspect_logs.first_load,
    "compare": pairs.all_pairs,
    "clicks": clicks.million,
    "start": clicks.start,
    "ten-million": loads.ten_million,
    "ten-million-clicks": clicks.ten_million,
    "shapes": loads.shapes,
    "formats": loads.other_formats,
    "analyses": sweep.generated,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parser.add_argument("--results", metavar="PATH", help="time every analysis on these results instead")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - PARTS.keys():
    parser.error(f"no such part: {', '.join(unknown)}")
# As installing does, and as the libraries on the other side of each comparison have been.
for layer in ("dashboard", "pages", "figures", "queries", "loaders", "stats", "data"):
    compileall.compile_dir(Path(__file__).parents[2] / layer, quiet=1)
with tempfile.TemporaryDirectory() as cache:
    os.environ["EVALSIGHT_CACHE_DIR"] = cache
    if arguments.results:
        sweep.every_analysis(arguments.results)
    for part in arguments.parts or ([] if arguments.results else PARTS):
        print(f"\n{part}", flush=True)
        # Apart, since a new process inherits its parent's peak memory.
        apart = multiprocessing.get_context("fork").Process(target=PARTS[part])
        apart.start()
        apart.join()
        if apart.exitcode:
            raise SystemExit(apart.exitcode)
