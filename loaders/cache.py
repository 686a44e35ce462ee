"""The cache of parts and assembled studies. Every entry appears whole or not at all, and any of it may be deleted."""

import contextlib
import dataclasses
import functools
import hashlib
import itertools
import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec.structs import replace

from ..data.catalog import Catalog
from ..data.replies import ReplyFiles
from .arrow import from_stream
from .parts import PARQUET, SMALL, Part, gather_replies, read_part, write_part
from .source import Parsed

_KEPT_VERSIONS = 2  # of one entry: another process may still be showing the one before
_STALE_SECONDS = 7 * 86_400
_INDEXED_LAST = (".parquet", ".xlsx", ".ods", ".eval")  # unreadable until their last byte is written
UNOPENED = "Cannot be opened"  # as on a network drive; that can pass with no change to the file, so it is tried again
_DAMAGED = (OSError, ValueError, KeyError, TypeError, zlib.error, pa.ArrowException)

Tables = Mapping[str, pa.Table]


def cache_folder() -> Path:
    return Path(os.environ.get("EVALSIGHT_CACHE_DIR") or platformdirs.user_cache_dir("evalsight")).absolute()


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(errors="backslashreplace"), digest_size=8).hexdigest()


@functools.cache
def code_version() -> str:
    """Changes with the code that fills the cache, so that no entry outlives the reader that made it."""
    package = Path(__file__).parents[1]
    files = sorted(file for layer in ("loaders", "data") for file in (package / layer).rglob("*.py"))
    return digest([file.read_bytes() for file in files])


class Cache:
    """An entry has a name, for what it is of, and a version, for the state of the files it was made from."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / f"code-{code_version()}"

    def part_file(self, name: str, settings: str, version: str, small: bool) -> Path:
        return self.folder / f"parts/{name}/{settings}-{version}{SMALL if small else PARQUET}"

    def replies(self, name: str, parts: Sequence[Part]) -> ReplyFiles:
        """Where the study `name` finds the texts of these parts."""
        own = {number: str(part.file) for number, part in enumerate(parts) if not part.small}
        if not (small := {number: part for number, part in enumerate(parts) if part.small}):
            return ReplyFiles(own)
        version = digest([(number, str(part.file)) for number, part in small.items()])
        shared = self.folder / "replies" / name / f"{version}.parquet"
        publish(shared, lambda draft: gather_replies(small, draft))
        starts = itertools.accumulate((part.narrow.num_rows for part in small.values()), initial=0)
        return ReplyFiles(own, str(shared), dict(zip(small, starts, strict=False)))

    def table(self, name: str, version: str, make: Callable[[], pa.Table]) -> pa.Table:
        """Anything else that is slow to work out."""
        file = self.folder / "tables" / name / f"{version}.parquet"
        with contextlib.suppress(*_DAMAGED), pq.ParquetFile(file, page_checksum_verification=True) as stored:
            return stored.read()
        table = make()
        with contextlib.suppress(OSError):
            publish(file, lambda draft: pq.write_table(table, draft, write_page_checksum=True))
        return table

    def study(self, name: str, version: str, assemble: Callable[[], tuple[Catalog, Tables]]) -> tuple[Catalog, Tables]:
        folder = self.folder / "studies" / name / version
        with contextlib.suppress(*_DAMAGED):
            return _read_study(folder)
        catalog, tables = assemble()
        if any(file.message.startswith(UNOPENED) for file in catalog.files):
            return catalog, tables
        shutil.rmtree(folder, ignore_errors=True)
        with contextlib.suppress(OSError):  # it only saves time
            publish(folder, lambda draft: _write_study(catalog, tables, draft))
            self._forget_old_code()
        return catalog, tables

    def _forget_old_code(self) -> None:
        os.utime(self.folder)
        for folder in self.folder.parent.iterdir():
            if (
                re.fullmatch(r"code-[0-9a-f]{16}", folder.name)
                and folder.stat().st_mtime < time.time() - _STALE_SECONDS
            ):
                shutil.rmtree(folder, ignore_errors=True)


def stored_part(file: Path) -> Part | None:
    with contextlib.suppress(*_DAMAGED):
        part = read_part(file)
        return None if part.about.reports[0].message.startswith(UNOPENED) else part
    return None


def store_part(file: Path, parsed: Parsed) -> Part:
    """A source that is caught in mid-write keeps the rows that it last gave under the same settings."""
    if _is_unfinished(parsed) and (earlier := _earlier_part(file, parsed.reports[0].message)):
        return earlier
    publish(file, lambda draft: write_part(parsed, draft, file.suffix))
    return read_part(file)


def _is_unfinished(parsed: Parsed) -> bool:
    main = parsed.reports[0]
    cut = main.path.lower().endswith(_INDEXED_LAST) or re.search("being written|is empty|cut short", main.message)
    return main.status == "failed" and bool(cut)


def _earlier_part(file: Path, cause: str) -> Part | None:
    settings = file.name.partition("-")[0]
    with contextlib.suppress(*_DAMAGED):
        part = read_part(max(file.parent.glob(f"{settings}-*"), key=lambda each: each.stat().st_mtime_ns))
        if part.narrow.num_rows:
            main, *others = part.about.reports
            message = f"It cannot be read now, so the rows that were read before are shown. {cause} {main.message}"
            reports = [replace(main, status="warning", message=message.strip()), *others]
            return dataclasses.replace(part, about=replace(part.about, reports=reports))
    return None


def publish(entry: Path, write: Callable[[Path], None]) -> None:
    """Write a file or folder under a passing name, move it into place, and drop the entry's older versions."""
    folder = entry.parent
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    others = list(folder.iterdir())
    draft = folder / f"draft-{uuid.uuid4().hex}"
    try:
        write(draft)
        if not entry.is_dir():
            draft.replace(entry)
    finally:
        _remove(draft)
    with contextlib.suppress(OSError):  # another process is tidying too
        ages = {path: time.time() - path.stat().st_mtime for path in others if path != entry}
        versions = sorted((path for path in ages if not path.name.startswith("draft-")), key=ages.__getitem__)
        abandoned = [path for path in ages if path not in versions and ages[path] > 3600]
        for path in versions[_KEPT_VERSIONS - 1 :] + abandoned:
            _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


class _Manifest(msgspec.Struct):
    catalog: Catalog
    checksums: dict[str, int]  # by table
    part_stamps: list[tuple[int, int]]


def _part_stamps(catalog: Catalog) -> list[tuple[int, int]]:
    return [(each.st_size, each.st_mtime_ns) for each in map(os.stat, catalog.replies.paths)]


def _write_study(catalog: Catalog, tables: Tables, folder: Path) -> None:
    """In Arrow's own format, which needs no decoding."""
    folder.mkdir()
    checksums = {}
    for name, table in tables.items():
        file = folder / f"{name}.arrows"
        with pa.OSFile(str(file), "w") as stream, pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)
        checksums[name] = zlib.crc32(_content(file))
    manifest = msgspec.json.encode(_Manifest(catalog, checksums, _part_stamps(catalog)))
    (folder / "manifest.json.z").write_bytes(zlib.compress(manifest, 1))  # for its checksum


def _read_study(folder: Path) -> tuple[Catalog, Tables]:
    manifest = msgspec.json.decode(zlib.decompress((folder / "manifest.json.z").read_bytes()), type=_Manifest)
    if _part_stamps(manifest.catalog) != manifest.part_stamps:
        raise ValueError("a part has changed")
    tables = {}
    for name, checksum in manifest.checksums.items():
        if zlib.crc32(content := _content(folder / f"{name}.arrows")) != checksum:
            raise ValueError("a table is damaged")
        tables[name] = from_stream(content)
    return manifest.catalog, tables


def _content(file: Path) -> Any:
    with pa.OSFile(str(file)) as stream:
        return stream.read_buffer()
