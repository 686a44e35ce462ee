"""The bytes of a text file, which may be gzipped."""

import gzip
import zlib
from pathlib import Path

from .. import limits
from ..finding import head
from ..source import BadFile

_BLOCK = 1 << 20


def plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def plain_head(path: Path, size: int) -> bytes:
    """The first bytes, unpacked. A file that cannot be is reported when it is read."""
    if plain_name(path) == path:
        return head(path, size)
    try:
        return zlib.decompressobj(wbits=31).decompress(head(path, size), size)
    except zlib.error:
        return b""


def contents(path: Path) -> tuple[bytes, list[str]]:
    """A file's bytes, unpacked; and the problems met."""
    if plain_name(path) == path:
        limits.check_text(path, size := path.stat().st_size)
        if size > limits.LARGEST_RECORD:
            _measure(path)
        return path.read_bytes(), []
    try:
        size, whole = _measure(path)
        with gzip.open(path) as file:
            data = file.read(size)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise BadFile(path, f"Not a readable gzip file: {error}.") from error
    return data, [] if whole else ["its gzip stream is cut short; the file may still be being written"]


def _measure(path: Path) -> tuple[int, bool]:
    """Hold the file to the limits, keeping none of it. Gives its unpacked size, and whether its stream is whole."""
    by_line = plain_name(path).suffix.lower() != ".json"
    size, line, length = 0, 1, 0
    with path.open("rb") as raw, raw if plain_name(path) == path else gzip.open(raw) as file:
        try:
            while block := file.read1(_BLOCK):
                limits.check_text(path, size := size + len(block))
                limits.check_expansion(path, raw.tell(), size)
                end = max(block.rfind(b"\n"), block.rfind(b"\r"))
                line, length = line + block.count(b"\n"), len(block) - end - 1 + (length if end < 0 else 0)
                limits.check_record(path, f"Line {line}", length if by_line else 0)
        except EOFError:
            return size, False
    return size, True
