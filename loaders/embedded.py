"""Pictures that a result file holds as base64 text."""

import binascii
import hashlib
from collections.abc import Sequence

from ...data.wording import count
from ..rows import column
from .columns import Columns, texts

_MOST_PICTURES = 16  # of one item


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
        name = f"{hashlib.sha256(content).hexdigest()[:32]}.png"  # whatever its format: it is opened by its content
        self.pictures.setdefault(name, content)
        return name

    def problems(self) -> list[str]:
        return [f"{count(self._damaged, 'picture')} in damaged base64 left out"] if self._damaged else []


def picture_columns(names: Sequence[Sequence[str | None]]) -> Columns:
    """From the names of each row's pictures."""
    return {
        column("picture", f"picture {index + 1}" if index else "picture"): texts(
            [each[index] if index < len(each) else None for each in names]
        )
        for index in range(min(max(map(len, names), default=0), _MOST_PICTURES))
    }
