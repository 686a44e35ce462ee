"""Write every figure and table into a folder or a zip, with captions and the commands that rebuild them.

Example: evalsight bundle results/ --venue neurips --font serif -o paper/results
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...data.errors import EvalsightError
from ...data.selection import Selection
from ...data.styling import Paper
from ...data.wording import count, listing
from ...figures.paper.bundle import INDEX, INDEX_TITLE, bundle, zipped
from ...figures.paper.contents import chapters
from ..flags import add_study, given, named_study
from ..terminal import progress_bar, tell


def arguments(parser: ArgumentParser, words: Sequence[str]) -> None:
    add_study(parser, Paper)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER|FILE.zip")


def run(arguments: Namespace) -> int:
    output: Path = arguments.output
    as_zip, paper = output.suffix.lower() == ".zip", given(Paper, arguments)
    if not as_zip:
        _check_folder(output, arguments.paths)
    study = named_study(arguments)
    with progress_bar() as progress, study.reviews.held():
        made = chapters(study, given(Selection, arguments), paper, progress, every_view=True)
        files = bundle(made, paper)
    earlier = [] if as_zip else _left_over(output, files)
    _write({output: zipped(files)} if as_zip else {output / path: content for path, content in files.items()})
    tell(*(f"Left out of {chapter.benchmark}: {reason}" for chapter in made for reason in chapter.left_out))
    if earlier:
        tell(f"Left from an earlier bundle, with its numbers: {listing(earlier)}.")
    print(f"Wrote {count(len(files), 'file')} to {output}; {INDEX} lists them.")
    return 0


def _check_folder(folder: Path, paths: Sequence[str]) -> None:
    """It may be new, empty, or an earlier bundle."""
    if any(folder.resolve().is_relative_to(Path(path).resolve()) for path in paths):
        raise EvalsightError(f"{folder} lies among the results, where its tables would be read as results too.")
    ours = (folder / INDEX).is_file() and (folder / INDEX).read_bytes().startswith(INDEX_TITLE.encode())
    if folder.exists() and not ours and any(not each.name.startswith(".") for each in folder.iterdir()):
        raise EvalsightError(f"{folder} holds other files. Name a new folder, such as {folder / 'evalsight'}.")


def _left_over(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """A paper may still include them, so they are not deleted."""
    found = (path for kind in ("figures", "tables") for path in folder.glob(f"*/{kind}/*.tex"))
    return sorted({path.relative_to(folder).as_posix() for path in found} - files.keys())


def _write(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
