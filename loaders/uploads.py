"""Storing what the browser uploads. It is the user's data: it never replaces a file, and never lies in the cache."""

import filecmp
import functools
import itertools
import os
import re
import shutil
import stat
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..data.config import FILE_NAME, read_config
from ..data.errors import EvalsightError
from ..data.reviews import data_folder

MOST_BYTES = 4 << 30  # of one upload, unpacked
MOST_FILES = 100_000
FOLDER = "uploads"

Upload = tuple[str, IO[bytes]]  # the name that the browser gave, and the content


@dataclass(frozen=True)
class Stored:
    folder: Path
    added: int
    known: int  # were there already, with the same content


def new_folder() -> Path:
    """A place of its own, for uploads that cannot lie beside the open results."""
    return _unused(data_folder(), time.strftime("%Y-%m-%d-%H%M")) / FOLDER


def _unused(parent: Path, name: str) -> Path:
    places = (parent / (name if number == 1 else f"{name}-{number}") for number in itertools.count(1))
    return next(place for place in places if not os.path.lexists(place))


def store(uploads: Sequence[Upload], folder: Path) -> Stored:
    """Zips are unpacked. If a name is taken by other content, the whole upload goes into a new subfolder."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Hidden, so that nothing is loaded before it is whole.
        with tempfile.TemporaryDirectory(prefix=".upload-", dir=folder.parent) as draft:
            return _moved(Path(draft), _unpacked(uploads, Path(draft)), folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        advice = "Zip the files again without a password, or upload their folder."
        raise EvalsightError(f"Nothing was added, since a zip cannot be unpacked: {error}. {advice}") from error
    except OSError as error:
        raise EvalsightError(f"Cannot store the upload in {folder}: {error.strerror or error}.") from error


def _unpacked(uploads: Sequence[Upload], draft: Path) -> list[Path]:
    with ExitStack() as stack:
        members = [member for name, content in uploads for member in _members(name, content, stack)]
        size = sum(size for _, size, _ in members)
        if len(members) > MOST_FILES or size > MOST_BYTES:
            limit = f"One upload can unpack to at most {MOST_FILES:,} files and {MOST_BYTES >> 30} GiB"
            raise EvalsightError(f"Nothing was added. {limit}. Give the folder to `evalsight serve` instead.")
        if size > shutil.disk_usage(draft).free:
            raise EvalsightError(f"Nothing was added: the disk lacks room for {size / 2**20:,.0f} MiB. Free some.")
        names: list[Path] = []
        for name, _, opened in members:
            if (draft / name).exists():  # results of several models are often named alike
                name = (_unused(draft, "same-name") / name).relative_to(draft)
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with opened() as content, (draft / name).open("xb") as file:
                shutil.copyfileobj(content, file)  # zipfile stops at the size that the archive states
            names.append(name)
    if not names:
        raise EvalsightError("Nothing was added: the upload holds only hidden files, links or empty folders.")
    for name in (name for name in names if name.name == FILE_NAME):
        try:
            read_config(draft / name)
        except EvalsightError as error:
            raise EvalsightError(f"Nothing was added. {str(error).replace(f'{draft}{os.sep}', '')}") from error
    return names


def _members(name: str, content: IO[bytes], stack: ExitStack) -> Iterator[tuple[Path, int, Callable[[], IO[bytes]]]]:
    """Each file's place, size and opener. A zip's files go under its name, unless they share a folder already."""
    if (path := _safe(name)) is None:
        return
    size = content.seek(0, os.SEEK_END)
    content.seek(0)
    if path.suffix.lower() != ".zip":
        yield path, size, lambda: content
        return
    archive = stack.enter_context(zipfile.ZipFile(content))
    files = [each for each in archive.infolist() if not each.is_dir() and not stat.S_ISLNK(each.external_attr >> 16)]
    inner = [(place, each) for each in files if (place := _safe(each.filename))]
    wrapped = len({place.parts[0] for place, _ in inner}) == 1 and all(len(place.parts) > 1 for place, _ in inner)
    for place, each in inner:
        yield (
            (path.parent if wrapped else path.with_suffix("")) / place,
            each.file_size,
            functools.partial(archive.open, each),
        )


def _safe(name: str) -> Path | None:
    """A path that stays inside its folder; None for a hidden file, which would never be loaded."""
    steps = [step for step in re.split(r"[/\\]", name) if step not in ("", ".")]
    if ".." in steps or re.match(r"[/\\]|[A-Za-z]:", name):
        raise EvalsightError(f"Nothing was added: the path {name!r} leaves its folder. Zip the folder itself again.")
    if not steps or any(step.startswith(".") or step == "__MACOSX" for step in steps):
        return None
    return Path(*(re.sub(r"[\x00-\x1f:]", "_", step) for step in steps))


def _moved(draft: Path, names: Sequence[Path], folder: Path) -> Stored:
    def same(place: Path, name: Path) -> bool:
        return (place / name).is_file() and filecmp.cmp(draft / name, place / name, shallow=False)

    def blocked(name: Path) -> bool:
        above = [folder / parent for parent in name.parents]
        return os.path.lexists(folder / name) or any(each.is_symlink() or each.is_file() for each in above)

    new = [name for name in names if not same(folder, name)]
    if any(map(blocked, new)):
        again = next(
            (place for place in sorted(folder.glob("again*")) if all(same(place, name) for name in names)), None
        )
        folder, new = (again, []) if again else (_unused(folder, "again"), list(names))
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).rename(folder / name)
    return Stored(folder, len(new), len(names) - len(new))
