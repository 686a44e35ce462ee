"""evalsight.toml: the settings that a user keeps beside the results."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from .display import Display
from .errors import EvalsightError

FILE_NAME = "evalsight.toml"


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    simulated: bool = False
    display: Display = Display()


def config_path(paths: Sequence[Path]) -> Path:
    """The first evalsight.toml in or beside the paths; where there is none, the place for a new one."""
    places = [(path if path.is_dir() else path.parent) / FILE_NAME for path in paths]
    return next((place for place in places if place.is_file()), places[0])


def read_config(path: Path) -> Config:
    if not path.is_file():
        return Config()
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Config)
    except (ValueError, OSError) as error:
        raise EvalsightError(f"{path}: {error}") from error
