"""Every file and picture under the paths that the user gave."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from ..data.config import FILE_NAME
from ..data.errors import EvalsightError

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif")
_NOT_RESULTS = {"__pycache__", "node_modules", "site-packages", "__MACOSX"}


@dataclass(frozen=True)
class Found:
    root: Path  # the folder that was given; files given one by one share the folder that holds them all
    name: str  # as shown to the user
    stamp: tuple[int, int, int]  # changes whenever the file does


@dataclass
class Listing:
    files: dict[Path, Found] = field(default_factory=dict)
    pictures: dict[str, str] = field(default_factory=dict)  # path as found -> real path
    outside: int = 0  # pictures behind links that leave the given folders; they are never shown
    unreadable: dict[str, str] = field(default_factory=dict)  # name -> cause
    configs: list[Path] = field(default_factory=list)  # every evalsight.toml
    # What the settings attach to a result file. Both are among what was found, so neither can lie elsewhere.
    item_tables: dict[Path, Path] = field(default_factory=dict)
    picture_folders: dict[Path, Path] = field(default_factory=dict)


def head(path: Path, size: int = 1 << 16) -> bytes:
    """The first bytes, for telling formats apart. A file that cannot be opened is reported when it is read."""
    try:
        with path.open("rb", buffering=0) as file:
            return file.read(size)
    except OSError:
        return b""


def absolute(path: Path) -> Path:
    """Without following links, so that a linked file keeps the name it was given."""
    return Path(os.path.abspath(path.expanduser()))  # noqa: PTH100


def existing(paths: Sequence[Path]) -> list[Path]:
    given = list(dict.fromkeys(map(absolute, paths)))
    for path in given:
        if not path.exists():
            raise EvalsightError(f"There is no file or folder at {path}.")
    return given


def find(paths: Sequence[Path], cache: Path) -> Listing:
    given = existing(paths)
    folders = [path for path in given if path.is_dir()]
    singles = [path for path in given if path not in folders]
    top = Path(os.path.commonpath([*folders, *(path.parent for path in singles)]))
    allowed = tuple(os.path.join(folder.resolve(), "") for folder in folders)  # noqa: PTH118
    listing, seen = Listing(), {os.path.realpath(cache)}

    def name(path: str) -> str:
        return path[len(str(top)) :].lstrip(os.sep).encode(errors="replace").decode()

    def add(path: str, real: str, root: Path) -> None:
        if path.lower().endswith(PICTURE_SUFFIXES):
            if real.startswith(allowed):
                listing.pictures[path] = real
            else:
                listing.outside += 1
        elif path.endswith(os.sep + FILE_NAME):
            listing.configs.append(Path(path))
        elif real not in seen:
            seen.add(real)
            status = (file := Path(path)).stat()
            listing.files[file] = Found(root, name(path), (status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def walk(folder: str) -> Iterator[tuple[str, str]]:
        real = os.path.realpath(folder)
        if real in seen:
            return
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=attrgetter("name"))
        except OSError as error:
            listing.unreadable[name(folder)] = f"{error.strerror}."
            return
        # Links last, so that a file is known by its own name.
        for entry in sorted(entries, key=os.DirEntry.is_symlink):
            if entry.name.startswith((".", "~$")) or entry.name in _NOT_RESULTS:
                continue
            if entry.is_dir():
                yield from walk(entry.path)
            elif entry.is_file():
                yield entry.path, os.path.realpath(entry) if entry.is_symlink() else f"{real}{os.sep}{entry.name}"

    shared = Path(os.path.commonpath([path.parent for path in singles])) if singles else top
    sources = [(folder, walk(str(folder))) for folder in folders]
    for root, files in [*sources, (shared, ((str(path), os.path.realpath(path)) for path in singles))]:
        for path, real in files:
            try:
                add(path, real, root)
            except FileNotFoundError:  # a passing file of a program that is writing here
                continue
            except OSError as error:
                listing.unreadable[name(path)] = f"{error.strerror}."
    return listing
