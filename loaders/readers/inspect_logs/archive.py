"""An .eval file: a zip of JSON documents, in deflate or Zstandard, which zipfile cannot unpack before Python 3.14."""

import itertools
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from ... import limits
from ...source import BadFile
from .log import Log, Sample, converted, decoded

_ZSTANDARD = 93
_BATCH, _BATCH_BYTES = 32, 1 << 24  # members that are unpacked in one call
_CHUNK = re.compile(r"(samples/.*_epoch_\d+)/(sample|metadata|attachments/\d+)\.json", re.S)
_WHOLE = re.compile(r"samples/.*_epoch_\d+\.json", re.S)


class Archive:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file, self._zstandard = path, file, pa.Codec("zstd")
        self.damaged: list[str] = []
        try:
            # Of members with one name, the last stands.
            self._members = {each.filename: each for each in zipfile.ZipFile(file).infolist()}
        except zipfile.BadZipFile as error:
            raise BadFile(path, "Not a whole zip archive; it may still be being written or copied.") from error
        sizes = {name: each.file_size for name, each in self._members.items()}
        limits.check_expansion(path, path.stat().st_size, sum(sizes.values()))
        for name, size in sizes.items():
            if name.startswith(("samples/", "header.json", "_journal/start.json")):
                limits.check_record(path, f"Its {name}", size)

    def header(self) -> Log:
        """A log that is still running has only its journal."""
        name = next((name for name in ("header.json", "_journal/start.json") if name in self._members), None)
        if name is None:
            raise BadFile(self._path, "Not an Inspect log: it has neither header.json nor _journal/start.json.")
        try:
            return decoded(self._read(name), Log)
        except ValueError as error:
            raise BadFile(self._path, f"Its {name} cannot be read: {error}.") from error

    def samples(self) -> Iterator[Sample]:
        whole: list[str] = []
        chunked: dict[str, dict[str, str]] = defaultdict(dict)
        for name in self._members:
            if _WHOLE.fullmatch(name):
                whole.append(name)
            elif match := _CHUNK.fullmatch(name):
                chunked[match[1]][match[2]] = name
        for start in range(0, len(whole), _BATCH):
            names = whole[start : start + _BATCH]
            try:
                batch = [decoded(data, Sample) for data in self._read_together(names)]
            except (OSError, ValueError):
                batch = []
            yield from batch or self._one_by_one(names, lambda name: decoded(self._read(name), Sample))
        yield from self._one_by_one(chunked, lambda name: self._joined(chunked[name]))

    def _one_by_one(self, names: Iterable[str], read: Callable[[str], Sample]) -> Iterator[Sample]:
        for name in names:
            try:
                yield read(name)
            except (ValueError, KeyError) as error:
                self.damaged.append(f"{name} ({error})")

    def _joined(self, chunks: dict[str, str]) -> Sample:
        """A very large sample is a folder, whose attachments are numbered."""
        content: dict[str, Any] = {key: decoded(self._read(name), object) for key, name in chunks.items()}
        attachments = {
            str(number): text
            for key in content
            if key.startswith("attachments/")
            for number, text in enumerate(content[key], int(key.rpartition("/")[2]))
        }
        return converted(content["sample"] | {"metadata": content.get("metadata"), "attachments": attachments}, Sample)

    def _read_together(self, names: Sequence[str]) -> list[bytes]:
        """Zstandard frames can stand end to end, and starting to unpack costs more than a small sample does."""
        members = [self._members[name] for name in names]
        ends = list(itertools.accumulate(each.file_size for each in members))
        if ends[-1] > _BATCH_BYTES or any(each.compress_type != _ZSTANDARD for each in members):
            return []
        data = self._zstandard.decompress(b"".join(map(self._packed, members)), ends[-1], asbytes=True)
        return [_checked(each, data[end - each.file_size : end]) for each, end in zip(members, ends, strict=True)]

    def _read(self, name: str) -> bytes:
        """Never unpacks more than the size that the directory declares."""
        member = self._members[name]
        try:
            data = self._packed(member)
            if member.compress_type == _ZSTANDARD:
                data = self._zstandard.decompress(data, member.file_size, asbytes=True)
            elif member.compress_type == zipfile.ZIP_DEFLATED:
                data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.file_size + 1)
            elif member.compress_type != zipfile.ZIP_STORED:
                raise ValueError(f"zip method {member.compress_type} is neither deflate nor Zstandard")
        except (OSError, zlib.error) as error:
            raise ValueError("damaged") from error
        return _checked(member, data)

    def _packed(self, member: zipfile.ZipInfo) -> bytes:
        self._file.seek(member.header_offset + 26)
        lengths = self._file.read(4)  # of the name and the extra field, which come before the data
        self._file.read(int.from_bytes(lengths[:2], "little") + int.from_bytes(lengths[2:], "little"))
        return self._file.read(min(member.compress_size, 2 * member.file_size + 1024))


def _checked(member: zipfile.ZipInfo, data: bytes) -> bytes:
    if len(data) != member.file_size or zlib.crc32(data) != member.CRC:
        raise ValueError("damaged")
    return data
