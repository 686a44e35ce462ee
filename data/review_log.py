"""The reviews file: one JSON object a line, only ever appended to. docs/reviews.md describes the format.

Every later release must read what this one writes. A new field may be added if older releases can pass over it;
anything else needs a higher FORMAT.
"""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Annotated, Literal

import msgspec

from .errors import EvalsightError

FILE_NAME = "evalsight-reviews.jsonl"
FORMAT = 1
_MARK = "evalsight_review"
_GIT_MARKER = re.compile(rb"(<{7}|={7}|>{7}|\|{7})")

Kind = Literal["verdict", "exclude", "tag", "untag", "note", "draw", "label", "undo"]
_VALUES: dict[str, tuple[str, ...]] = {
    "verdict": ("right", "wrong", ""),
    "exclude": ("yes", ""),
    "label": ("right", "wrong", "unsure"),
}


class Subject(msgspec.Struct, frozen=True, omit_defaults=True):
    """An item or, with `text`, one reply to it."""

    benchmark: str
    item: str
    reference: str | None = None  # its fingerprint
    file: str | None = None  # of results, from the folder of the reviews file
    others: tuple[str, ...] = ()  # for an item, the benchmark's other files, any of which may be opened alone
    model: str | None = None
    condition: str | None = None
    repeat: str | None = None
    rater: int | None = None
    text: str | None = None  # the reply's fingerprint


class Sample(msgspec.Struct, frozen=True):
    """Replies of one run that were drawn together."""

    id: str
    seed: int
    population: int


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    version: int = msgspec.field(name=_MARK)
    id: str
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    kind: Kind
    value: str = ""
    on: Subject | None = None
    metric: str | None = None
    sample: Sample | None = None

    def __post_init__(self) -> None:
        if self.value not in _VALUES.get(self.kind, (self.value,)) or (self.kind == "draw" and self.sample is None):
            raise ValueError(f"not a valid {self.kind}")
        if self.kind != "undo" and (self.on is None or (self.on.text is None) != (self.kind == "exclude")):
            raise ValueError(f"not what a {self.kind} is about")


class _Versioned(msgspec.Struct):
    version: int = msgspec.field(name=_MARK)


@dataclass(frozen=True)
class Log:
    records: tuple[Record, ...] = ()
    damaged: tuple[int, ...] = ()  # line numbers


def fingerprint(text: str) -> str:
    """Line endings and the white space around a text are no part of it, since git and editors change them."""
    return hashlib.sha256(text.replace("\r\n", "\n").strip().encode(errors="replace")).hexdigest()[:16]


def is_log(start: bytes) -> bool:
    """Whether a file that starts so holds reviews, whatever its name."""
    return f'{{"{_MARK}":'.encode() in start


def read_log(path: Path) -> Log:
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return Log()
    except OSError as error:
        raise EvalsightError(f"Cannot read the reviews in {path}: {error.strerror}.") from error
    records: list[Record] = []
    damaged: list[int] = []
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    for number, line in enumerate(lines, 1):
        if not line.strip() or _GIT_MARKER.match(line):
            continue
        try:
            if (version := msgspec.json.decode(line, type=_Versioned).version) > FORMAT:
                raise EvalsightError(
                    f"Line {number} of {path} is in format {version}, and this evalsight reads reviews up to format "
                    f"{FORMAT}. Upgrade evalsight."
                )
            records.append(msgspec.json.decode(line, type=Record))
        except (msgspec.DecodeError, UnicodeDecodeError):
            damaged.append(number)
    # A first write that was cut short still starts as a record does.
    if damaged and not records and not (is_log(content) or f'{{"{_MARK}":'.encode().startswith(lines[0])):
        raise EvalsightError(f"{path} holds something other than reviews. Name another file with --reviews.")
    return Log(tuple(records), tuple(damaged))


def why_unwritable(path: Path) -> str:
    """Empty if reviews can be saved there."""
    folder = next(each for each in path.parents if each.exists())
    if folder.is_dir() and os.access(folder, os.W_OK | os.X_OK) and (not path.exists() or os.access(path, os.W_OK)):
        return ""
    place = path if path.exists() and not os.access(path, os.W_OK) else folder
    return f"{place} is read-only, so no review can be saved. Start with --reviews FILE to keep them elsewhere."


@contextlib.contextmanager
def _locked(path: Path, file: IO[bytes]) -> Iterator[None]:
    """Appending is not atomic on network file systems or on Windows. Neither way leaves a lock file for git to see."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(f"{path}.lock"):
            yield
    else:
        import fcntl

        with contextlib.suppress(OSError):  # some clusters' file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def append(path: Path, records: list[Record]) -> None:
    """They are on the disk when this returns."""
    if problem := why_unwritable(path):
        raise EvalsightError(problem)
    lines = msgspec.json.Encoder().encode_lines(records)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file, _locked(path, file):
            if size := file.seek(0, os.SEEK_END):
                file.seek(size - 1)
                lines = lines if file.read(1) == b"\n" else b"\n" + lines  # a torn line must not take ours with it
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise EvalsightError(f"The review was not saved in {path}: {error.strerror or error}") from error
