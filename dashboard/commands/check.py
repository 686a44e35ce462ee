"""Say what became of every file. The exit status is 1 if one failed.

Example: evalsight check results/
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from ...queries.files import files_finding, files_table
from ..flags import add_paths
from ..terminal import FORMATS, load, print_table, tell


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_paths(parser)
    parser.add_argument("--format", choices=FORMATS, default="text")


def run(arguments: Namespace) -> int:
    study = load(arguments.paths, warn=False, reviews=arguments.reviews)
    print_table(files_table(study), arguments.format, study.display, below=[files_finding(study)])
    reviews = study.reviews.now
    tell(*reviews.damage, *filter(None, [reviews.problem]))
    return int(bool(reviews.problem) or any(file.status == "failed" for file in study.catalog.files))
