"""Open the dashboard. With no PATH, it shows the simulated demo.

Example: evalsight serve results/ --port 8600
"""

import gc
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...loaders.finding import existing
from ..flags import add_paths
from ..live import LiveStudy


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_paths(parser, required=False)
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="any other address than this machine's own needs a token")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> int:
    existing([Path(path) for path in arguments.paths])
    gc.disable()  # until the imports are over; see `import_ahead`
    try:
        live = LiveStudy(arguments.paths, arguments.reviews)
        from ..server import serve  # DuckDB loads the study meanwhile

        serve(live, arguments.host, arguments.port, open_browser=not arguments.no_browser)
    finally:
        gc.enable()
    return 0
