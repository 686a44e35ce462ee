"""Write the simulated study into a new or empty folder, to see what result files can look like.

Example: evalsight demo demo/
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ...data.demo import write_demo
from ...data.errors import EvalsightError


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")


def run(arguments: Namespace) -> int:
    folder: Path = arguments.folder
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise EvalsightError(f"{folder} already holds something. Name a new or empty folder.")
    write_demo(folder)
    print(f"Wrote the simulated study. Open it with: evalsight serve {folder}")
    return 0
