"""Open the dashboard. With no PATH, it shows the simulated demo.

Example: evalsight serve results/ --port 8600
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...loaders.finding import existing
from ..flags import add_paths


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_paths(parser, required=False)
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="any other address than this machine's own needs a token")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> int:
    existing([Path(path) for path in arguments.paths])
    from ..server import serve

    serve(
        arguments.paths,
        arguments.host,
        arguments.port,
        open_browser=not arguments.no_browser,
        reviews=arguments.reviews,
    )
    return 0
