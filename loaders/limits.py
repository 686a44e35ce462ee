"""How large and how tightly packed a file may be. Each limit is checked before the memory is spent."""

from pathlib import Path

from .source import BadFile

LARGEST_TEXT = 4 << 30  # bytes of a file that is read whole, unpacked
LARGEST_RECORD = 512 << 20  # a line of JSON Lines, CSV or TSV; a sample of an .eval archive
MOST_CELLS = 30_000_000  # of a sheet, from its first filled cell to its last
MOST_EXPANSION = 500  # times a packed file's own size, once past ALWAYS_UNPACKED
ALWAYS_UNPACKED = 256 << 20


def check_expansion(path: Path, packed: int, unpacked: int) -> None:
    if unpacked > max(ALWAYS_UNPACKED, MOST_EXPANSION * packed):
        cause = (
            f"It unpacks to over {ALWAYS_UNPACKED >> 20} MiB and {MOST_EXPANSION} times its size, which is the limit"
        )
        raise BadFile(path, f"{cause}. Results never pack so tightly, so it may be damaged.")


def check_text(path: Path, size: int) -> None:
    if size > LARGEST_TEXT:
        raise BadFile(
            path, f"It holds over {LARGEST_TEXT >> 30} GiB of text, which is the limit. Split it into shards."
        )


def check_record(path: Path, place: str, size: int) -> None:
    if size > LARGEST_RECORD:
        raise BadFile(path, f"{place} is over {LARGEST_RECORD >> 20} MiB, which is the limit for one record.")
