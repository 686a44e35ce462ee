"""What the commands show in a terminal. Only the answer goes to standard output."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..data.display import Display
from ..data.result import Table
from ..data.study import Study
from ..data.wording import count, listing
from ..figures.tables import cells, heading, is_numeric, shown_columns, to_csv, to_json
from ..loaders import open_study

FORMATS = ("text", "csv", "json")
_PATIENCE = 0.5  # seconds before a progress bar appears
_BAR = 30
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None] | None]:
    """It appears if the work takes a while. None where no one is watching."""
    due = time.monotonic() + _PATIENCE

    def show(share: float, name: str) -> None:
        if time.monotonic() > due:
            bar = f"{'█' * round(share * _BAR):░<{_BAR}} {share:4.0%} {printable(name)[-40:]}"
            print(f"\r\033[K{bar}", end="", file=sys.stderr)

    interactive = sys.stderr.isatty()
    yield show if interactive else None
    if interactive:
        print("\r\033[K", end="", file=sys.stderr)


def load(paths: Sequence[str], warn: bool = True, reviews: str | None = None) -> Study:
    """With a progress bar, and a word on the files that did not load cleanly."""
    with progress_bar() as progress:
        study = open_study(*paths, reviews=reviews, progress=progress)
    for status, verdict in (("failed", "could not be read"), ("warning", "loaded with a warning")):
        if warn and (names := [printable(file.file) for file in study.catalog.files if file.status == status]):
            print(
                f"{count(len(names), 'file')} {verdict}: {listing(names, 3)}. See `evalsight check`.", file=sys.stderr
            )
    return study


def tell(*lines: str) -> None:
    """Beside the answer, not in it."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def printable(text: str) -> str:
    """Text from a result file cannot move the cursor or recolour the terminal."""
    return _CONTROLS.sub(" ", text)


def print_table(
    table: Table, form: str, display: Display, above: Iterable[str] = (), below: Iterable[str] = ()
) -> None:
    if form != "text":
        sys.stdout.write(to_json(table.frame) if form == "json" else to_csv(table.frame))
        return
    from rich.cells import cell_len

    columns: list[list[str]] = []
    for column in shown_columns(table):
        given = [heading(column), *cells(table, column, display)]
        texts = {text: printable(text) for text in set(given)}
        width = max(map(cell_len, texts.values()))
        rule = "─" * min(width, 60)
        spaces = {key: (" " * (width - cell_len(text)), text) for key, text in (texts | {rule: rule}).items()}
        padded = {key: space + text if is_numeric(column) else text + space for key, (space, text) in spaces.items()}
        columns.append([padded[text] for text in (given[0], rule, *given[1:])])
    rows = "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    print("\n\n".join(filter(None, ["\n".join(map(printable, above)), rows, "\n".join(map(printable, below))])))
