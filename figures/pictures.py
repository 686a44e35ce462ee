"""Items' pictures, as data addresses that a page can show. Only what decodes as a picture is ever sent."""

import base64
import contextlib
import functools
import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from ..data.errors import EvalsightError

_IN_BROWSERS = ("PNG", "JPEG", "WEBP", "GIF")
_FORMATS = (*_IN_BROWSERS, "BMP", "TIFF", "AVIF")
_THUMBNAIL = (420, 315)  # twice a card's size, for dense screens
MOST_PIXELS, LARGEST_FILE = 120_000_000, 512 << 20
_TOO_MANY = f"This picture has more than {MOST_PIXELS // 10**6} million pixels, the most that can be shown."
# A page travels to the browser in messages of at most 200 MB, and one can hold four pictures, in base64.
_MOST_SENT, _REDUCED = 32 << 20, (4096, 4096)


@dataclass(frozen=True)
class Shown:
    address: str
    width: int
    height: int


@contextlib.contextmanager
def opened(path: str) -> Iterator[Image.Image]:
    """The picture, not yet decoded. One past a limit is refused from its header."""
    try:
        if os.path.realpath(path) != path:  # it was replaced by a link after loading
            raise EvalsightError("This picture has moved.")
        if Path(path).stat().st_size > LARGEST_FILE:
            raise EvalsightError(f"This picture's file is over {LARGEST_FILE >> 20} MiB, the most that can be shown.")
        with Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise EvalsightError(_TOO_MANY)
            yield picture
    except EvalsightError:
        raise
    except FileNotFoundError as error:
        raise EvalsightError("This picture was deleted or moved.") from error
    except PermissionError as error:
        raise EvalsightError("This picture may not be read.") from error
    except Image.DecompressionBombError as error:
        raise EvalsightError(_TOO_MANY) from error
    except Exception as error:  # each of Pillow's decoders fails in ways of its own
        raise EvalsightError("This picture is damaged, or is not a picture.") from error


def data_address(data: bytes, kind: str) -> str:
    return f"data:image/{kind.lower()};base64,{base64.b64encode(data).decode()}"


def encoded(picture: Image.Image, kind: str = "PNG") -> Shown:
    out = io.BytesIO()
    picture.save(out, kind, **({"quality": 85} if kind == "JPEG" else {"compress_level": 1}))
    return Shown(data_address(out.getvalue(), kind), *picture.size)


def upright(picture: Image.Image) -> Image.Image:
    """In RGB at full size, as a model is given it. No copy is made that is not needed."""
    ImageOps.exif_transpose(picture, in_place=True)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def flattened(picture: Image.Image, within: tuple[int, int]) -> Image.Image:
    """Upright, on white and no larger than `within`. It is shrunk first, in place, so no copy has the full size."""
    if picture.mode in ("1", "P"):  # Pillow would shrink these by dropping pixels, and thin lines with them
        picture = picture.convert("L" if picture.mode == "1" else "RGBA")
    picture.thumbnail(within, Image.Resampling.LANCZOS)
    small = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")


def full_size(path: str) -> Shown:
    """Every pixel as it is in the file, so that a faint shadow survives; reduced only if too large to send."""
    with opened(path) as picture:
        picture.load()
        turn = picture.getexif().get(ExifTags.Base.Orientation, 1)
        if picture.format in _IN_BROWSERS and turn == 1 and Path(path).stat().st_size <= _MOST_SENT:
            return Shown(data_address(Path(path).read_bytes(), picture.format), *picture.size)
        width, height = picture.size[:: -1 if turn in (5, 6, 7, 8) else 1]
        if width * height <= _REDUCED[0] * _REDUCED[1]:
            exact = encoded(ImageOps.exif_transpose(picture).convert("RGBA"))
            if len(exact.address) * 3 // 4 <= _MOST_SENT:
                return exact
        return Shown(encoded(flattened(picture, _REDUCED), "JPEG").address, width, height)


@functools.lru_cache(1024)
def thumbnail(path: str, version: str) -> str:
    """`version` is the study's, so that a reloaded study shows changed pictures."""
    with opened(path) as picture:
        return encoded(flattened(picture, _THUMBNAIL), "JPEG").address
