"""Text files that are gzipped."""

import gzip
import zlib
from pathlib import Path

from ..source import BadFile

_MOST_BYTES = 2 << 30


def plain_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def contents(path: Path) -> tuple[bytes, list[str]]:
    """A file's bytes, unpacked; and the problems met."""
    if plain_name(path) == path:
        return path.read_bytes(), []
    pieces: list[bytes] = []
    size = 0
    try:
        with gzip.open(path) as file:
            while piece := file.read1(1 << 20):
                pieces.append(piece)
                if (size := size + len(piece)) > _MOST_BYTES:
                    raise BadFile(path, f"It unpacks to more than {_MOST_BYTES >> 30} GiB. Unpack it with gunzip.")
    except EOFError:
        return b"".join(pieces), ["its gzip stream is cut short; the file may still be being written"]
    except (gzip.BadGzipFile, zlib.error) as error:
        raise BadFile(path, f"Not a readable gzip file: {error}.") from error
    return b"".join(pieces), []
