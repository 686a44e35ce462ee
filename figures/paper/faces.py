"""The font files of exported figures.

Liberation Sans is built into the exporter. STIX (like Times) and DejaVu Sans (for signs) come with Matplotlib, which is
never imported. Other scripts are drawn with the machine's own fonts.
"""

import filecmp
import functools
import shutil
import tempfile
from pathlib import Path

from ...loaders.cache import cache_folder, publish
from ..fonts import matplotlib_fonts

_SHIPPED = ("STIXGeneral*.ttf", "DejaVuSans.ttf", "DejaVuSans-Bold.ttf")


@functools.cache
def _files() -> list[Path]:
    return sorted(path for pattern in _SHIPPED for path in (matplotlib_fonts() / "ttf").glob(pattern))


def font_folder() -> Path:
    """The exporter takes whole folders, and Matplotlib's also holds a font that draws every character as a box.

    The copies are checked on each use: the cache may be deleted at any time, and text without its font vanishes.
    """
    try:
        return _filled(cache_folder())
    except OSError:
        return _filled(Path(_spare().name))


def _filled(cache: Path) -> Path:
    for file in _files():
        copy = cache / "fonts" / file.stem / file.name  # `publish` wants a folder for each entry
        if not (copy.exists() and filecmp.cmp(file, copy)):
            publish(copy, functools.partial(_copy, file))
    return cache / "fonts"


def _copy(file: Path, to: Path) -> None:
    shutil.copyfile(file, to)


@functools.cache
def _spare() -> tempfile.TemporaryDirectory[str]:
    """For a cache that cannot be written."""
    return tempfile.TemporaryDirectory(prefix="evalsight-fonts-", ignore_cleanup_errors=True)
