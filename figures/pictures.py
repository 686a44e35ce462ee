"""Items' pictures, as data addresses that a page can show. Only what decodes as a picture is ever sent."""

import base64
import contextlib
import functools
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from ..data.errors import EvalsightError

_IN_BROWSERS = ("PNG", "JPEG", "WEBP", "GIF")
_FORMATS = (*_IN_BROWSERS, "BMP", "TIFF", "AVIF")
_THUMBNAIL = (420, 315)  # twice a card's size, for dense screens


@dataclass(frozen=True)
class Shown:
    address: str
    width: int
    height: int


@contextlib.contextmanager
def opened(path: str) -> Iterator[Image.Image]:
    try:
        if str(Path(path).resolve()) != path:  # it was replaced by a link after loading
            raise EvalsightError("This picture has moved.")
        with Image.open(path, formats=_FORMATS) as picture:
            yield picture
    except FileNotFoundError as error:
        raise EvalsightError("This picture was deleted or moved.") from error
    except Image.DecompressionBombError as error:
        raise EvalsightError("This picture has too many pixels to show.") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise EvalsightError("This picture is damaged, or is not a picture.") from error


def data_address(data: bytes, kind: str) -> str:
    return f"data:image/{kind.lower()};base64,{base64.b64encode(data).decode()}"


def encoded(picture: Image.Image, kind: str = "PNG") -> Shown:
    out = io.BytesIO()
    picture.save(out, kind, **({"quality": 85} if kind == "JPEG" else {"compress_level": 1}))
    return Shown(data_address(out.getvalue(), kind), *picture.size)


def full_size(path: str) -> Shown:
    """Every pixel as it is in the file: a faint shadow must survive."""
    with opened(path) as picture:
        picture.load()
        if picture.format in _IN_BROWSERS and picture.getexif().get(ExifTags.Base.Orientation, 1) == 1:
            return Shown(data_address(Path(path).read_bytes(), picture.format), *picture.size)
        return encoded(ImageOps.exif_transpose(picture).convert("RGBA"))


@functools.lru_cache(1024)
def thumbnail(path: str, version: str) -> str:
    """`version` is the study's, so that a reloaded study shows changed pictures."""
    with opened(path) as picture:
        picture.thumbnail(_THUMBNAIL)
        small = ImageOps.exif_transpose(picture).convert("RGBA")
        return encoded(
            Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB"), "JPEG"
        ).address
