"""Pictures that a result file holds in itself, as base64 text or as bytes."""

import binascii
import hashlib
from collections.abc import Sequence

import pyarrow as pa

from ..data.wording import count
from .arrow import Cells
from .rows import column

MOST_PICTURES = 16  # of one item


class Embedded:
    """Each picture once, named by its content, so that items with the same picture are one cluster."""

    def __init__(self) -> None:
        self.pictures: dict[str, bytes] = {}
        self._damaged = 0

    def add(self, text: str) -> str | None:
        """Takes base64, bare or in a data address, and gives the picture's name."""
        try:
            content = binascii.a2b_base64(text.partition(",")[2] if text.startswith("data:") else text)
        except ValueError:
            content = b""
        if not content:
            self._damaged += 1
            return None
        return self.add_bytes(content)

    def add_bytes(self, content: bytes) -> str:
        name = f"{hashlib.sha256(content).hexdigest()[:32]}.png"  # whatever its format: it is opened by its content
        self.pictures.setdefault(name, content)
        return name

    def problems(self) -> list[str]:
        return [f"{count(self._damaged, 'picture')} in damaged base64 left out"] if self._damaged else []


def picture_columns(names: Sequence[Sequence[str | None]]) -> dict[str, Cells]:
    """From the names of each row's pictures."""
    return {
        column("picture", f"picture {index + 1}" if index else "picture"): pa.array(
            [each[index] if index < len(each) else None for each in names], pa.string()
        )
        for index in range(min(max(map(len, names), default=0), MOST_PICTURES))
    }
