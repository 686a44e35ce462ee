"""The reviews of a study: which files hold them, and what they say at one moment."""

import contextlib
import os
import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import platformdirs

from .errors import EvalsightError
from .review_log import FILE_NAME, FORMAT, Record, append, read_log
from .wording import count, listing

_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Snapshot:
    version: tuple[object, ...] = ()  # changes whenever a file does
    standing: tuple[tuple[Path, Record], ...] = ()  # oldest first, without those undone; each with its file
    latest: datetime = datetime.min.replace(tzinfo=UTC)
    damage: tuple[str, ...] = ()
    problem: str = ""  # why they cannot be read


class Reviews:
    """The files are read again when they have changed, so that tabs and processes see each other's reviews."""

    def __init__(
        self,
        found: Sequence[Path] = (),
        roots: Sequence[Path] = (),
        *,
        named: Path | None = None,
        instead: Path | None = None,
    ) -> None:
        """`roots` are the folders that were opened.

        `named` is the user's own choice, and the only file read. `instead` takes what would be written to the others.
        """
        self.roots, self.named = tuple(roots), named
        self.elsewhere = named or instead
        beside = [*found, *(root / FILE_NAME for root in roots), *filter(None, [instead])]
        self.files = (named,) if named else tuple(dict.fromkeys(beside))
        self._last = Snapshot()
        self._thread = threading.local()

    def home(self, source: Path) -> Path:
        """Where reviews of this result file go: the nearest file that exists, or a new one in the opened folder."""
        if self.elsewhere:
            return self.elsewhere
        root = next((root for root in sorted(self.roots) if source.is_relative_to(root)), self.roots[0])
        nearer = (folder / FILE_NAME for folder in source.parents if folder.is_relative_to(root))
        return next((file for file in nearer if file in self.files and file.exists()), root / FILE_NAME)

    def version(self) -> tuple[object, ...]:
        stamps: list[object] = []
        for file in self.files:
            with contextlib.suppress(OSError):
                status = file.stat()
                stamps.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return tuple(stamps)

    @property
    def now(self) -> Snapshot:
        return getattr(self._thread, "held", None) or self._fresh()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Within this, the thread sees no new review: the queries behind one Result must all read the same rows."""
        outer = getattr(self._thread, "held", None)
        self._thread.held = self.now
        try:
            yield
        finally:
            self._thread.held = outer

    def add(self, file: Path, *entries: dict[str, Any]) -> None:
        """Each entry holds the fields of a Record, from `kind` on."""
        known = self._fresh()
        if known.problem:
            raise EvalsightError(known.problem)
        # Later than all that is known, even if the clock of whoever wrote that was ahead.
        start = max(datetime.now(UTC), known.latest + _TICK)
        append(file, [Record(FORMAT, new_id(), start + i * _TICK, **entry) for i, entry in enumerate(entries)])

    def _fresh(self) -> Snapshot:
        last, version = self._last, self.version()
        if version != last.version:
            try:
                last = _read(self.files, version)
            except EvalsightError as error:
                last = Snapshot(version, problem=str(error))
            self._last = last
        return last


def data_folder() -> Path:
    """For the user's own data, where it cannot lie beside the results."""
    return Path(os.environ.get("EVALSIGHT_DATA_DIR") or platformdirs.user_data_dir("evalsight")).absolute()


def new_id() -> str:
    return secrets.token_hex(8)


def relative(source: Path, file: Path) -> str | None:
    """A result file as the reviews file names it. None across the drives of Windows."""
    with contextlib.suppress(ValueError):
        return Path(os.path.relpath(source, file.parent)).as_posix().encode(errors="replace").decode()
    return None


def _read(files: Sequence[Path], version: tuple[object, ...]) -> Snapshot:
    """Time orders records, not their place in a file, so a merge may keep lines in any order, and twice."""
    logs = {file: read_log(file) for file in files}
    unique = {record.id: (file, record) for file, log in logs.items() for record in log.records}
    ordered = sorted(unique.values(), key=lambda pair: (pair[1].time, pair[1].id))
    undone = {record.value for _, record in ordered if record.kind == "undo"}
    return Snapshot(
        version,
        tuple(pair for pair in ordered if pair[1].kind != "undo" and pair[1].id not in undone),
        ordered[-1][1].time if ordered else Snapshot.latest,
        tuple(
            f"{count(len(log.damaged), 'line')} of {file.name} could not be read (line {listing(log.damaged)})."
            for file, log in logs.items()
            if log.damaged
        ),
    )
