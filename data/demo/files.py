"""Saving the demo's files. A new user waits for this, so it takes the quickest encoders."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from PIL import Image


def _placed(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_json(path: Path, value: object) -> None:
    _placed(path).write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=1))


def write_lines(path: Path, rows: Iterable[object]) -> None:
    _placed(path).write_bytes(msgspec.json.Encoder().encode_lines(rows))


def save_picture(picture: Image.Image, path: Path) -> None:
    """JPEG takes a quarter of the time, so PNG is only for names that a benchmark's layout fixes."""
    picture.save(_placed(path), compress_level=1, quality=95, subsampling=0)
